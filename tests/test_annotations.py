"""Masks, polygons, class tables and layouts, as people have them."""

import base64
import io
import json
import unicodedata
import zlib

import cv2
import numpy as np
import pytest
from pictures import picture
from PIL import Image
from pycocotools import mask as coco_mask

import surreal_native as sn
from sofa_plugin.annotations.examples import Examples
from sofa_plugin.media.video import VideoWriter

FRAME = picture(40, 60)[0]
LABELS = np.zeros((40, 60), np.uint8)
LABELS[5:35, 5:45], LABELS[15:25, 15:30] = 1, 2
NAMES = np.array(["", "iris", "pupil"])[LABELS]
COLOURS = np.array([[0, 0, 0], [200, 30, 0], [0, 90, 255]], np.uint8)
TABLE, BY_COLOUR = "1=iris,2=pupil", "#c81e00=iris,0 90 255=pupil"


def save(path, picture, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(path, **options)
    return path


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def read(path, *tables, masks=None, **options):
    """Each frame's class at each pixel."""
    examples = Examples([path], [masks] if masks else [], [str(table) for table in tables], **options)
    names = np.array(["", *examples.classes.values()])
    return [names[example.labels] for example in examples]


@pytest.fixture
def data(tmp_path):
    save(tmp_path / "frames/a.png", FRAME), save(tmp_path / "masks/a.png", LABELS)
    return tmp_path


def with_palette(indices, colours):
    image = Image.fromarray(indices)
    image.putpalette(np.ravel(colours).astype(np.uint8).tobytes())
    return image


def rgba(colours, alpha):
    return np.dstack([colours, np.broadcast_to(np.uint8(alpha), LABELS.shape)])


MASKS = {
    "RGB": (Image.fromarray(LABELS).convert("RGB"), TABLE),
    "RGBA": (Image.fromarray(LABELS).convert("RGBA"), TABLE),
    "grey and alpha": (Image.fromarray(LABELS).convert("LA"), TABLE),
    "16 bits": (LABELS.astype(np.uint16), TABLE),
    "16 bits, scaled": (LABELS * np.uint16(257), TABLE),
    "grey palette in another order": (with_palette(2 - LABELS, [[2] * 3, [1] * 3, [0] * 3]), TABLE),
    "palette by index": (with_palette(LABELS, COLOURS), TABLE),
    "black palette": (with_palette(LABELS, np.zeros(9)), TABLE),
    "palette by colour": (with_palette(2 - LABELS, COLOURS[::-1]), BY_COLOUR),
    "colours": (COLOURS[LABELS], BY_COLOUR),
    "colours on clear white": (
        rgba(COLOURS[LABELS] + np.uint8(255) * (LABELS == 0)[..., None], 128 * (LABELS > 0)),
        BY_COLOUR,
    ),
    "unused alpha": (rgba(COLOURS[LABELS], 0), BY_COLOUR),
}


@pytest.mark.parametrize("kind", MASKS)
def test_a_mask_in_any_form(data, kind):
    save(data / "masks/a.png", MASKS[kind][0])
    assert np.array_equal(read(data, MASKS[kind][1]), [NAMES])


@pytest.mark.parametrize("table", ["1=pupil", "255=pupil", "#ffffff=pupil"])
@pytest.mark.parametrize("mode", ["1", "L", "RGB", "RGBA", "P", "ones"])
def test_a_black_and_white_mask_in_any_form(data, mode, table):
    save(
        data / "masks/a.png",
        (LABELS == 2).view(np.uint8) if mode == "ones" else Image.fromarray(LABELS == 2).convert(mode),
    )
    assert np.array_equal(read(data, table)[0] == "pupil", LABELS == 2)


@pytest.mark.parametrize(
    "content",
    [
        "value,class\n1,iris\n2,pupil\n",
        "1,iris\n2,pupil",
        "iris\t1\npupil\t2",
        "\ufeffID;Name;Notes\r\n;;\r\n0;Background;\r\n 1 ; IRIS ;blue, mostly\r\n\r\n2,0;Pupil;3 mm\r\n",
        'sep=,\nOur classes, 2026\n\nClass Name,Label\n"Iris",1.0\nPupil,2\n,\n',
        "Index,Source,Class\n1,Cornea,iris\n2,Lens,pupil\n3,Red reflex,pupil",
        "classId,className,Color\n1,iris,#C81E00\n2,pupil,005aff",
        "name,r,g,b\niris,1,1,1\npupil,2,2,2",
        "1,200,30,0,iris\n2,0,90,255,pupil",
        {"1": "iris", "2": "Pupil"},
        {"iris": 1, "pupil": [2, 2, 2]},
        ["_background_", "iris", "pupil"],
        {"classes": [{"id": 1, "name": "iris", "color": [9, 8, 7]}, {"id": 2, "name": "pupil"}]},
        {"iris": {"value": 1}, "pupil": {"value": 2}},
    ],
)
def test_a_class_table_in_any_form(data, content):
    table = write(data / ("classes.csv" if isinstance(content, str) else "Classes.JSON"), content)
    assert np.array_equal(read(data, table), [NAMES])
    assert np.array_equal(read(data), [NAMES])  # it is found by itself


def test_several_classes_can_become_one_and_later_tables_count_more(data):
    assert np.array_equal(read(data, TABLE, "Pupil=iris")[0] == "iris", LABELS > 0)
    assert np.array_equal(read(data, TABLE, "1=ignore")[0] != "", LABELS == 2)


def test_pictures_in_any_form_under_any_name(tmp_path):
    folder, turned = tmp_path / "ma clinique é", Image.Exif()
    turned[0x0112] = 6
    save(folder / "Images/1 é.PNG", rgba(FRAME, 255))
    save(folder / "Images/2.png", np.rot90(FRAME), exif=turned)
    cv2.imwrite(str(folder / "Images/3.png"), FRAME[..., ::-1] * np.uint16(257))
    save(folder / "Images/10.TIF", FRAME[..., 1])
    for name in (unicodedata.normalize("NFD", "1 É_mask.png"), "3.png.PNG", "label_10.bmp", "other.png"):
        save(folder / "Labels" / name, LABELS)
    save(folder / "Labels/2.png", np.rot90(LABELS), exif=turned)
    for stray in ("Images/Thumbs.db", "Images/._2.png", "Labels/.DS_Store", "Labels/notes.txt"):
        write(folder / stray, "x")
    write(folder / "Labels/settings.json", {"a": 1})
    assert np.array_equal(read(folder, TABLE), [NAMES] * 4)
    pictures = [example.shot.picture for example in Examples([folder], tables=[TABLE])]
    assert np.array_equal(pictures, [FRAME, FRAME, FRAME, FRAME[..., [1, 1, 1]]])


def test_masks_beside_their_frames_or_beside_their_folder(data, tmp_path):
    save(tmp_path / "mixed/a.png", FRAME), save(tmp_path / "mixed/a_mask.png", LABELS)
    other = save(tmp_path / "drawn.png", LABELS)
    for path, masks in ((tmp_path / "mixed", None), (data / "frames", None), (data / "frames/a.png", other)):
        assert np.array_equal(read(path, TABLE, masks=masks), [NAMES])
    assert not Examples([data / "frames"], use_masks=False).labelled


def corners(top, bottom, left, right):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


IRIS, PUPIL = corners(5, 34, 5, 44), corners(15, 24, 15, 29)  # PIL's polygons include their outline


def test_labelme(tmp_path):
    patch = io.BytesIO()
    Image.fromarray(np.ones((10, 15), np.uint8)).save(patch, "png")
    save(tmp_path / "a.jpg", FRAME)
    for pupil in [
        {"points": PUPIL},
        {"points": PUPIL[2::-2], "shape_type": "rectangle"},
        {"points": PUPIL[::2], "shape_type": "mask", "mask": base64.b64encode(patch.getvalue()).decode()},
    ]:
        shapes = [
            pupil | {"label": "Pupil"},
            {"label": "iris", "points": IRIS},
            {"label": "iris", "points": [[1, 1]], "shape_type": "point"},
        ]
        write(tmp_path / "a.json", {"shapes": shapes, "imageWidth": 60, "imageHeight": 40})
        assert np.array_equal(read(tmp_path), [NAMES])
    shapes = [{"label": "iris", "points": [[30, 20], [36, 28]], "shape_type": "circle"}]
    write(tmp_path / "a.json", {"shapes": shapes, "imageWidth": 60, "imageHeight": 40})
    assert (read(tmp_path)[0] == "iris").sum() == pytest.approx(np.pi * 10.5**2, rel=0.03)


def test_coco(tmp_path):
    runs = coco_mask.encode(np.asfortranarray(LABELS == 2))
    flat = (LABELS == 2).ravel("F")
    counts = np.diff([0, *np.flatnonzero(np.diff(flat)) + 1, flat.size]).tolist()
    save(tmp_path / "a.png", FRAME)
    for pupil in [
        [np.ravel(corners(15, 25, 15, 30)).tolist()],
        runs | {"counts": runs["counts"].decode()},
        runs | {"counts": counts},
    ]:
        outlines = {7: pupil, 0: [np.ravel(corners(5, 35, 5, 45)).tolist()]}
        content = {
            "images": [{"id": 3, "file_name": "C:\\data\\a.png", "width": 60, "height": 40}],
            "categories": [{"id": 0, "name": "iris"}, {"id": 7, "name": "lens"}],
            "annotations": [{"image_id": 3, "category_id": k, "segmentation": x} for k, x in outlines.items()],
        }
        write(tmp_path / "_annotations.coco.json", content)
        assert np.array_equal(read(tmp_path, "lens=pupil"), [NAMES])


def test_cadis_has_the_pupil_at_0(tmp_path):
    values = np.arange(40, dtype=np.uint8).clip(0, 35)[:, None].repeat(60, 1)
    for video in ("Video01", "Video12"):
        save(tmp_path / video / "Images/Video1_frame000090.png", FRAME)
        save(tmp_path / video / "Labels/Video1_frame000090.png", values)
    write(tmp_path / "classes.csv", "Index,Class\n0,Pupil")
    expected = ["pupil", "skin", "", "speculum", "iris", "skin", "sclera", *["instrument"] * 33]
    assert [names[:, 0].tolist() for names in read(tmp_path)] == [expected] * 2
    assert read(tmp_path / "Video01", "Surgical Tape=drape")[0][1, 0] == "drape"


def test_cataract_1k_has_its_instruments_in_front(tmp_path):
    case = tmp_path / "Annotations/Images-and-Supervisely-Annotations/case_5013"
    rings = {"Slit Knife": corners(0, 39, 20, 59), "Pupil": PUPIL, "Cornea": IRIS}
    shapes = [{"classTitle": name, "points": {"exterior": ring, "interior": []}} for name, ring in rings.items()]
    shapes[0]["points"]["interior"] = [corners(0, 1, 50, 59)]
    save(case / "img/case5013_01.png", FRAME)
    write(case / "ann/case5013_01.png.json", {"size": {"height": 40, "width": 60}, "objects": shapes})
    expected = np.where(np.arange(60) < 20, NAMES, "instrument")
    expected[:2, 50:] = ""
    assert np.array_equal(read(tmp_path), [expected])


def test_a_videos_masks_are_named_by_frame(tmp_path):
    video = VideoWriter(tmp_path / "v.mp4", 60, 40, 10)
    for number in range(12):
        video.write(np.full_like(FRAME, 20 * number))
    video.close()
    save(tmp_path / "m/v2_frame0010.png", LABELS), save(tmp_path / "m/3.png", LABELS)
    examples = Examples([tmp_path / "v.mp4"], [tmp_path / "m"], [TABLE], skipping="in videos")
    assert [round(example.shot.picture.mean() / 20) for example in examples] == [3, 10]
    save(tmp_path / "m/12.png", LABELS)
    with pytest.raises(sn.InputError, match="frame 12"):
        read(tmp_path / "v.mp4", TABLE, masks=tmp_path / "m", skipping="in videos")


def resaved(colours):
    return cv2.imdecode(cv2.imencode(".jpg", colours)[1], cv2.IMREAD_UNCHANGED)


@pytest.mark.parametrize(
    ("spoil", "table", "says"),
    [
        (lambda d: save(d / "masks/a.png", LABELS[:30]), TABLE, r"a\.png is for 60×30 .* 60×40"),
        (lambda d: save(d / "frames/b.png", FRAME), TABLE, r"b\.png has no mask"),
        (lambda d: save(d / "masks/a.png", COLOURS[LABELS]), "#c81e00=iris", r"a\.png has the unknown colour #005aff"),
        (lambda d: None, "1=iris", r"a\.png has the unknown value 2"),
        (lambda d: save(d / "masks/a.png", LABELS, format="jpeg"), TABLE, r"a\.png is a JPEG"),
        (lambda d: save(d / "masks/a.png", resaved(COLOURS[LABELS])), BY_COLOUR, r"a\.png .* smeared"),
        (lambda d: save(d / "masks/a.png", resaved(LABELS * 9)), "9=iris,18=pupil", r"a\.png .* smeared"),
        (
            lambda d: save(d / "masks/a.png", with_palette(LABELS, COLOURS)),
            "1=pupil,2=iris,#c81e00=iris,#005afe=pupil",
            "unknown colour #005aff",
        ),
        (lambda d: write(d / "masks/a.png", "x"), TABLE, r"a\.png is not a mask"),
        (lambda d: save(d / "masks/a_mask.png", LABELS), TABLE, "both annotate"),
        (lambda d: write(d / "masks/a.json", '{"shapes": ['), TABLE, r"a\.json holds annotations that cannot"),
        (lambda d: write(d / "masks/a.json", {"shapes": []}), TABLE, "lacks 'imageWidth'"),
        (lambda d: (d / "masks").rename(d / ".drawn"), TABLE, "no masks"),
        (lambda d: None, "1=iris,1=pupil", "1 to both iris and pupil"),
        (lambda d: None, "nowhere.csv", "no class table"),
        (lambda d: write(d / "t.csv", "value,class\n1,iris\n2,3\n"), "t.csv", "needs a value"),
        (lambda d: write(d / "t.csv", "value,class\nn/a,iris\n"), "t.csv", "'n/a' is no value"),
        (lambda d: (d / "t.csv").write_bytes("1,paupière".encode("cp1252")), "t.csv", "UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_file(data, monkeypatch, spoil, table, says):
    monkeypatch.chdir(data)
    spoil(data)
    with pytest.raises(sn.InputError, match=says):
        read(data, table)


def test_frames_without_a_mask_can_be_left_out(data):
    save(data / "frames/b.png", FRAME)
    assert len(read(data, TABLE, skipping="always")) == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "ID,Class,Pixel value\n1,background,0\n2,iris,1\n3,pupil,2"),
        ("t.csv", "Value,Class name,Target name\n1,ring,iris\n2,hole,pupil"),
        ("t.json", {"iris": [1, 4, 5], "pupil": 2}),
        ("t.json", {"iris": [1, 4, 5], "pupil": [2, 3]}),
    ],
)
def test_the_column_that_is_meant_counts(data, name, content):
    assert np.array_equal(read(data, write(data / name, content))[0], NAMES)


def test_a_later_table_renames_the_classes_of_an_earlier_one(data):
    assert {*read(data, "cadis", "sclera=white", "skin=lid")[0].flat} == {"pupil", "lid", ""}
    write(data / "classes.csv", "1,iris\n2,pupil")
    assert {*read(data, "2=ignore")[0].flat} == {"iris", ""}
    with pytest.warns(sn.SurrealWarning, match="renames irs"):
        read(data, "irs=skin")


def test_a_palettes_transparent_entry_has_no_class(data):
    mask = with_palette(np.where(LABELS, LABELS, 9).astype(np.uint8), np.arange(30))
    save(data / "masks/a.png", mask, transparency=9)
    assert np.array_equal(read(data, TABLE)[0], NAMES)


def test_masks_are_not_taken_for_frames_nor_passed_over(data):
    write(data / "classes.csv", "1,iris\n2,pupil")
    save(data / "frames/x.overlays.png", FRAME), save(data / "one/a.jpg", FRAME), save(data / "one/a.png", LABELS)
    assert np.array_equal(read(data / "frames"), [NAMES]) and np.array_equal(read(data / "one", TABLE), [NAMES])


def test_pictures_that_are_left_out_are_named(tmp_path):
    for name in ("logo", "a/1", "a/2", "b/1", "b/2"):
        save(tmp_path / f"stray/{name}.png", FRAME)
    with pytest.warns(sn.SurrealWarning, match="logo.png"):
        assert len(Examples([tmp_path / "stray"]).picks) == 4
    for name in ("1/frames", "1/masks", "2/frames", "2/drawn"):
        save(tmp_path / f"set/{name}/a.png", LABELS)
    with pytest.warns(sn.SurrealWarning, match="2/drawn and 1 more"):
        read(tmp_path / "set", TABLE)


def test_a_video_takes_only_its_own_masks(tmp_path):
    for name in ("op1", "op11", "op3"):
        video = VideoWriter(tmp_path / f"{name}.mp4", 60, 40, 10)
        for _ in range(4):
            video.write(FRAME)
        video.close()
    save(tmp_path / "masks/op1_000002.png", LABELS), save(tmp_path / "masks/op11_000003.png", LABELS)
    examples = Examples([tmp_path / "op1.mp4"], [tmp_path / "masks"], [TABLE], skipping="in videos")
    assert [pick.number for pick in examples.picks] == [2]
    (tmp_path / "masks/op11_000003.png").unlink()
    with pytest.raises(sn.InputError, match=r"named for 'op1', not for op3\.mp4"):
        Examples([tmp_path / "op3.mp4"], [tmp_path / "masks"], [TABLE], skipping="in videos")


def test_coco_tells_frames_of_one_name_by_their_folders(tmp_path):
    for folder in "abc":
        save(tmp_path / f"{folder}/f.png", FRAME)
    images = [{"id": n, "file_name": f"{x}/f.png", "width": 60, "height": 40} for n, x in enumerate("ab")]
    shapes = [{"image_id": n, "category_id": n, "segmentation": [[0, 0, 60, 0, 60, 40, 0, 40]]} for n in range(2)]
    categories = [{"id": 0, "name": "iris"}, {"id": 1, "name": "pupil"}]
    file = write(tmp_path / "all.json", {"images": images, "annotations": shapes, "categories": categories})
    assert [names[9, 9] for names in read(tmp_path, masks=file, skipping="always")] == ["iris", "pupil"]


def test_shapes_keep_their_gaps_numbers_and_kinds(tmp_path):
    def box(label, *sides):
        return {"label": label, "points": corners(*sides)}

    save(tmp_path / "a.png", FRAME), save(tmp_path / "b.png", FRAME)
    shapes = [box("1", 0, 39, 0, 59), box("instrument", 5, 35, 5, 45), box("_background_", 15, 25, 15, 30)]
    write(tmp_path / "a.json", {"imageWidth": 60, "imageHeight": 40, "shapes": shapes})
    patch = io.BytesIO()
    Image.new("1", (15, 10), 1).save(patch, "png")
    bitmap = {"origin": [15, 15], "data": base64.b64encode(zlib.compress(patch.getvalue())).decode()}
    objects = [
        {"classTitle": "iris", "geometryType": "rectangle", "points": {"exterior": [[5, 5], [44, 34]]}},
        {"classTitle": "pupil", "geometryType": "bitmap", "bitmap": bitmap},
    ]
    write(tmp_path / "b.json", {"size": {"width": 60, "height": 40}, "objects": objects})
    first, second = read(tmp_path, "1=skin")
    assert [first[n, n] for n in (2, 8, 20)] == ["skin", "instrument", ""] and np.array_equal(second, NAMES)
