"""Masks, polygons, class tables and layouts, as people have them."""

import base64
import io
import json
import unicodedata
import zlib
from contextlib import closing

import cv2
import numpy as np
import pytest
from commands import assert_one_line, result_of
from images import image
from PIL import Image
from pycocotools import mask as coco_mask

import surreal_native as sn
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.processing.examples import Examples

FRAME = image(40, 60)[0]
LABELS = np.zeros((40, 60), np.uint8)
LABELS[5:35, 5:45], LABELS[15:25, 15:30] = 1, 2
NAMES = np.array(["", "iris", "pupil"])[LABELS]
COLOURS = np.array([[0, 0, 0], [200, 30, 0], [0, 90, 255]], np.uint8)
TABLE, BY_COLOUR = "1=iris,2=pupil", "#c81e00=iris,0 90 255=pupil"


def save(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(path, **options)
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
        "Index,Class ID,Class Name\n1,1,iris\n2,2,pupil",
        "0 background\n2 pupil\n1 iris",
        "1: iris\n2: pupil",
        "Pixel,Structure,Comment\n1,iris,blue\n2,pupil,dark",
        "Value,Gewebe,Comment on the label\n1,iris,blue\n2,pupil,dark",
        "Wert,Name,Notes\n1,iris,blue\n2,pupil,dark",
        "Value,Description\n1,iris\n2,pupil",
        "Number of frames,ID,Name,Pixel count\n2,1,iris,700\n1,2,pupil,90",
        ",id,Category,Name\n0,1,tissue,iris\n1,2,tissue,pupil",
        "__ignore__\n_background_\niris\npupil\n",
        "# label:color_rgb:parts:actions\nbackground:0,0,0::\niris:200,30,0::\npupil:0,90,255::\n",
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


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("Index,Class ID,Class Name\n0,1,iris\n1,2,pupil", "'Index' and 'Class ID' could each be the value"),
        ("ID,Name,Mask\n1,iris,2\n2,pupil,1", "'ID' and 'Mask'"),
        ("Index,Wert,Name\n0,1,iris\n1,2,pupil", "'Index' and 'Wert'"),
        ("ID,Label,Name\n2,1,iris\n3,2,pupil", "'ID' and 'Label'"),
        (
            "Value,Category,Structure\n1,tissue,iris\n2,tissue,pupil",
            "'Category' and 'Structure' could each be the name",
        ),
        ("Value,Colour,Gewebe,Bemerkung\n1,#c81e00,iris,blau", "'Gewebe' and 'Bemerkung'"),
        ("Wert,Gewebe,Bemerkung\n1,iris,blau\n2,pupil,dunkel", "'1, iris, blau' has several names"),
        ("1,10,iris\n2,20,pupil", "several numbers"),
        ("iris\npupil", "value 0 or 1"),
        ([{"id": 7, "trainId": 1, "name": "iris"}], "'id' and 'trainId'"),
    ],
)
def test_ambiguous_columns_are_named(data, content, says):
    table = write(data / ("t.csv" if isinstance(content, str) else "t.json"), content)
    with pytest.raises(sn.InputError, match=f"{table.name} is ambiguous: .*{says}"):
        read(data, table)


@pytest.mark.parametrize(
    "content",
    ["name,Colour (BGR)\niris,0 30 200\npupil,255 90 0", "iris:200,30,0::\r\npupil:0,90,255:edge,centre:\r\n"],
)
def test_a_table_of_colours(data, content):
    save(data / "masks/a.png", COLOURS[LABELS])
    assert np.array_equal(read(data, write(data / "t.txt", content)), [NAMES])


def test_several_classes_can_become_one_and_later_tables_count_more(data):
    assert np.array_equal(read(data, TABLE, "Pupil=iris")[0] == "iris", LABELS > 0)
    assert np.array_equal(read(data, TABLE, "1=ignore")[0] != "", LABELS == 2)


def test_images_in_any_form_under_any_name(tmp_path):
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
    images = [example.frame.image for example in Examples([folder], tables=[TABLE])]
    assert np.array_equal(images, [FRAME, FRAME, FRAME, FRAME[..., [1, 1, 1]]])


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


@pytest.fixture
def clip(tmp_path):
    """Twelve frames, whose grey tells their number."""
    with closing(VideoWriter(tmp_path / "v.mp4", 60, 40, 10)) as video:
        for number in range(12):
            video.write(np.full_like(FRAME, 20 * number))
    return tmp_path / "v.mp4"


def annotated_frames(clip, numbers, first):
    for number in numbers:
        save(clip.parent / f"m/frame_{number:04d}.png", LABELS)
    examples = Examples([clip], [clip.parent / "m"], [TABLE], skipping="in videos", first_frame=first)
    return [round(example.frame.image.mean() / 20) for example in examples]


@pytest.mark.parametrize(
    ("numbers", "first", "frames"),
    [
        (range(12), None, range(12)),
        (range(1, 13), None, range(12)),
        ([0, 7], None, [0, 7]),
        ([4, 12], None, [3, 11]),
        ([3, 10], 0, [3, 10]),
        ([1, 2, 3], 1, [0, 1, 2]),
    ],
)
def test_a_videos_masks_are_numbered_from_0_or_from_1(clip, numbers, first, frames):
    assert annotated_frames(clip, numbers, first) == list(frames)


@pytest.mark.parametrize(
    ("numbers", "first", "says"),
    [
        ([1, 2, 3], None, "from 0 or, as ffmpeg does, from 1"),
        ([3, 10], None, "--first-frame"),
        ([0, 12], None, "frame 12, but its video ends at 11"),
        ([5, 13], None, "frame 13, but its video ends at 12"),
        ([0, 5], 1, "does not count from 1"),
    ],
)
def test_a_videos_masks_are_not_placed_by_guessing(clip, numbers, first, says):
    with pytest.raises(sn.InputError, match=says):
        annotated_frames(clip, numbers, first)


def test_fit_is_told_the_first_frames_number(surreal, clip, tmp_path):
    save(tmp_path / "m/3.png", np.ones_like(LABELS))
    command = ("style", "fit", clip, "--masks", "m", "--classes", TABLE, "--json")
    assert_one_line(surreal(*command), "--first-frame")
    style = sn.Style.load(tmp_path / result_of(surreal(*command, "--first-frame", 1))["style"])
    third = sn.Style.fit([np.full_like(FRAME, 40)], [np.ones_like(LABELS)], {1: "iris"}, backend="cpu")
    assert np.array_equal(*(sn.Stylizer(one, backend="cpu")(FRAME) for one in (style, third)))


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
        (lambda d: write(d / "t.txt", "iris:9,0,0::\npupil:0,9::"), "t.txt", "the line 'pupil:0,9::'"),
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


def test_images_that_are_left_out_are_named(tmp_path):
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
    examples = Examples([tmp_path / "op1.mp4"], [tmp_path / "masks"], [TABLE], skipping="in videos", first_frame=0)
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


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("frame", "mask", "first"),
    [
        ("img_{:03d}.png", "mask_{:03d}.png", 0),
        ("Image{}.png", "Label{:04d}.png", 0),
        ("op2_{}_rgb.png", "op2_{}_seg.png", 0),
        ("op2_frame_{}.png", "op2_mask_{}.gif", 0),
        ("eye {}.png", "mask {}.png", 0),
        ("{:06d}.png", "mask_{:06d}.png", 1),
    ],
)
def test_a_mask_finds_its_frame_under_another_name(tmp_path, frame, mask, first, together):
    folders = ("", "") if together else ("images", "masks")
    for number in range(3):
        save(tmp_path / folders[0] / frame.format(number), FRAME)
        save(tmp_path / folders[1] / mask.format(number + first), np.roll(LABELS, number))
    save(tmp_path / "own.overlays.png", FRAME)
    assert np.array_equal(read(tmp_path, TABLE), [np.roll(NAMES, number) for number in range(3)])


def test_a_mask_is_never_a_photograph_nor_shared_by_two(tmp_path):
    save(tmp_path / "ann_1.png", FRAME), save(tmp_path / "bob_1.png", FRAME)
    assert len(Examples([tmp_path]).picks) == 2
    save(tmp_path / "mask_1.png", LABELS)
    (tmp_path / "ann_1.png").rename(tmp_path / "eve_1.png")
    with pytest.raises(sn.InputError, match="how the frames bob_1, eve_1 pair"):
        read(tmp_path, TABLE)


@pytest.mark.parametrize(
    ("table", "content"),
    [
        ("labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\niris:200,30,0::\npupil:0,90,255::\n"),
        ("class_names.txt", "_background_\niris\npupil"),
        ("classes.csv", "1,iris\n2,pupil"),
    ],
)
def test_pascal_vocs_layout(tmp_path, table, content):
    root, palette = tmp_path / "VOCdevkit/VOC2012", np.zeros((256, 3))
    palette[:3], palette[255] = COLOURS, (224, 224, 192)
    outlined = np.where(np.arange(60) == 3, np.uint8(255), LABELS)
    save(root / "JPEGImages/a.jpg", FRAME), save(root / "JPEGImages/not_segmented.jpg", FRAME)
    save(root / "SegmentationClass/a.png", with_palette(outlined, palette))
    save(root / "SegmentationObject/a.png", LABELS + 4)
    write(root / "Annotations/a.xml", "<annotation/>"), write(root / table, content)
    for path in (tmp_path, root, root / "JPEGImages"):
        assert np.array_equal(read(path, skipping="in videos"), [NAMES])


def coco_file(*segmentations):
    return {
        "images": [{"id": 0, "file_name": "images/a.png", "width": "60", "height": 40.0}],
        "categories": [{"id": number, "name": name} for number, name in enumerate(["iris", "pupil", "eye"])],
        "annotations": [{"image_id": 0, "category_id": k, "segmentation": x} for k, x in enumerate(segmentations)],
    }


OUTLINES = [np.ravel(corners(5, 35, 5, 45)).tolist()], [np.ravel(corners(15, 25, 15, 30)).tolist()]


def test_a_coco_file_beside_its_images(tmp_path):
    save(tmp_path / "export/images/a.png", FRAME), write(tmp_path / "export/labels/a.txt", "0 0.5 0.5 1 1")
    write(tmp_path / "export/result.json", coco_file(*OUTLINES))
    for path in (tmp_path, tmp_path / "export", tmp_path / "export/images"):
        assert np.array_equal(read(path), [NAMES])


@pytest.mark.parametrize("empty", [[], [[]], None, {}])
def test_a_coco_object_without_a_segmentation_is_left_out(tmp_path, empty):
    frame, file = save(tmp_path / "a.png", FRAME), write(tmp_path / "all.json", coco_file(*OUTLINES, empty))
    with pytest.warns(sn.SurrealWarning, match="1 of 3 objects"):
        assert np.array_equal(read(frame, masks=file), [NAMES])
    with pytest.raises(sn.InputError, match="boxes but no outlines"):
        read(frame, masks=write(file, coco_file(empty)))


@pytest.mark.parametrize("suffix", ["_annotation", "_L", "_gtFine_labelIds", " copy"])
def test_a_mask_under_any_suffix_is_no_photograph(tmp_path, suffix):
    for name in ("f0", "f1"):
        save(tmp_path / f"{name}.png", FRAME), save(tmp_path / f"{name}{suffix}.png", LABELS)
    assert np.array_equal(read(tmp_path, TABLE), [NAMES] * 2)
