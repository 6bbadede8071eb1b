import json
import shutil

import cv2
import numpy as np
import pytest
from commands import assert_one_line, result_of, table
from pycocotools import mask as rle
from pycocotools.coco import COCO
from scipy import ndimage

import sofa_plugin
from sofa_plugin import Camera, DataSet
from sofa_plugin.config.streams import IN_DATASETS
from sofa_plugin.datasets import yolo
from sofa_plugin.datasets.coco import run_lengths
from sofa_plugin.datasets.layout import Layout, name_of
from sofa_plugin.datasets.sample import Sample
from sofa_plugin.datasets.table import Table
from sofa_plugin.io.streams import encode_stream
from surreal_native import InputError

# The warning is pycocotools'.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")]
PUPIL, IMPLANT, IRIS, TOOL, BACKGROUND = 0, 3, 4, 9, 255


def filled(points, shape):
    """As Ultralytics fills a polygon."""
    return cv2.fillPoly(np.zeros(shape, np.uint8), [np.asarray(points).astype(np.int32)], 1) > 0


def test_masks_show_the_ring_cut_in_two_and_the_pupil_is_not_the_background(ring_set):
    frames = DataSet(ring_set)
    assert len(frames) == 12
    for frame in frames:
        mask, instances = frame["mask"], frame["instances"]
        assert set(np.unique(mask)) == {PUPIL, IMPLANT, IRIS, TOOL, BACKGROUND}
        assert ndimage.label(mask == IRIS)[1] == 2
        assert np.array_equal(mask == BACKGROUND, np.isinf(frame["depth"]))
        assert np.array_equal(mask == BACKGROUND, instances == 0)
        where = np.rint(Camera.from_json(frame["camera"]).project([[-1.2, 0, 0], [1.2, 0, 0.1], [1.8, 0, 0.1]]))
        assert [mask[int(y), int(x)] for x, y in where] == [PUPIL, IMPLANT, IRIS]
        for thing in frame["objects"]:
            own = instances == thing["id"]
            assert np.array_equal(own, mask == thing["value"])
            assert (thing["box"], thing["area"]) == (list(cv2.boundingRect(own.view(np.uint8))), own.sum())


@pytest.mark.parametrize("split", ["train", "val"])
def test_pycocotools_reads_our_masks(ring_set, split):
    coco, frames = COCO(ring_set / "coco" / f"{split}.json"), DataSet(ring_set, split)
    assert min(coco.cats) == 1
    for image, frame in zip(coco.imgs.values(), frames, strict=True):
        assert cv2.imread(ring_set / "images" / split / image["file_name"]).shape == (
            image["height"],
            image["width"],
            3,
        )
        mask = np.full_like(frame["mask"], BACKGROUND)
        for annotation in coco.imgToAnns[image["id"]]:
            own = coco.annToMask(annotation)
            as_torchvision = rle.decode(rle.frPyObjects(annotation["segmentation"], image["height"], image["width"]))
            assert np.array_equal(as_torchvision, own) and annotation["iscrowd"] == 0
            mask[own > 0] = coco.cats[annotation["category_id"]]["value"]
            assert (annotation["bbox"], annotation["area"]) == (list(cv2.boundingRect(own.copy())), own.sum())
        assert np.array_equal(mask, frame["mask"])


def test_yolos_polygons_are_our_masks(ring_set):
    description = (ring_set / "yolo.yaml").read_text().splitlines()
    assert description[:4] == ['"train": images/train', '"val": images/val', "names:", '  0: "Pupil"']
    for frame in DataSet(ring_set):
        lines = (ring_set / "labels" / frame["split"] / f"{name_of(frame)}.txt").read_text().splitlines()
        assert len(lines) == sum(ndimage.label(frame["mask"] == x)[1] for x in (PUPIL, IRIS, TOOL, IMPLANT)) > 4
        theirs = np.full_like(frame["mask"], BACKGROUND)
        for index, *numbers in map(str.split, lines):
            inside = filled(np.array(numbers, np.float32).reshape(-1, 2) * theirs.shape[::-1], theirs.shape)
            assert (theirs[inside] == BACKGROUND).all()
            theirs[inside] = [PUPIL, IRIS, TOOL, IMPLANT][int(index)]
        assert np.array_equal(theirs, frame["mask"])


@pytest.mark.parametrize("seed", range(20))
def test_any_mask_comes_back_exactly_from_yolo_and_from_coco(seed):
    rng = np.random.default_rng(seed)
    mask = ndimage.gaussian_filter(rng.normal(size=(60, 70)), rng.uniform(1.5, 4)) > rng.uniform(-0.06, 0.03)
    thing = {"id": 1, "class": "a", "box": cv2.boundingRect(mask.view(np.uint8))}
    lines = yolo.label_file(Sample({"instances": mask.astype(np.uint16)}, {"objects": [thing]}), ["a"]).splitlines()
    parts = [filled(np.array(line.split()[1:], np.float32).reshape(-1, 2) * (70, 60), mask.shape) for line in lines]
    assert np.array_equal(np.sum(parts, 0), mask)
    lengths = run_lengths(rle.encode(np.asfortranarray(mask.view(np.uint8)))["counts"].decode())
    assert np.array_equal(np.repeat(np.arange(len(lengths)) % 2, lengths), mask.T.ravel())


@pytest.mark.parametrize(
    ("splits", "train", "val"),
    [
        (["train"], "images/train", "images/train"),
        (["train", "test"], "images/train", "images/train"),
        (["training", "validation"], "images/training", "images/validation"),
        (["test"], "null", "null"),
    ],
)
def test_yolos_description_has_both_keys_that_ultralytics_needs(splits, train, val):
    entries = dict(line.split()[:2] for line in yolo.description([], splits).splitlines()[:-1])
    assert (entries['"train":'], entries['"val":']) == (train, val)


def test_a_whole_ring_and_a_speck_are_exact():
    radius = np.hypot(*np.indices((50, 50)) - 24.3)
    for mask in ((radius > 10) & (radius < 20), radius < 0.5, np.eye(5, dtype=bool)):
        assert len(yolo.polygon(mask)) >= 3
        assert np.array_equal(filled(yolo.polygon(mask), mask.shape), mask)


def test_flow_is_stored_as_kittis(tmp_path):
    flow, record = (
        np.array([[[1.5, -2], [np.nan, np.nan], [600, 0]]], np.float32),
        {"split": "a", "seed": 0, "frame": 0},
    )
    (path := Layout(tmp_path, False).image("flow", record)).parent.mkdir(parents=True)
    path.write_bytes(encode_stream(IN_DATASETS["flow"], flow, jpeg=False))
    assert cv2.imread(path, cv2.IMREAD_UNCHANGED)[0, 0, ::-1].tolist() == [2**15 + 96, 2**15 - 128, 1]
    np.testing.assert_array_equal(Layout(tmp_path, False).read("flow", record), [[[1.5, -2], *[[np.nan] * 2] * 2]])


def test_splits_share_no_patient_and_frames_vary_as_asked(ring_set):
    rows = table(ring_set / "frames.csv")
    assert [(row["split"], row["seed"]) for row in rows[::3]] == [
        ("train", "0"),
        ("train", "1"),
        ("val", "2"),
        ("train", "3"),
    ]
    assert {row["alpha"] for row in rows} == {"0.3", "0.8"}
    lights = [float(row["degrade.light"]) for row in rows]
    assert len(set(lights)) == 12 and min(lights) >= 0.6 and max(lights) <= 1
    brightness = [cv2.imread(ring_set / row["image"]).mean() for row in rows]
    assert np.corrcoef(lights, brightness)[0, 1] > 0.6


def test_the_report_in_a_browser(ring_set, tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    alone, requests, messages = shutil.copy(ring_set / "report.html", tmp_path), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        ).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.goto(f"file://{alone}")
        assert page.inner_text("h1") == "12 labelled frames"
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [400] * 24
        assert not page.locator(".mask").first.is_visible()
        page.get_by_label("Show classes").check()
        assert page.locator(".mask").first.is_visible()
        share = np.mean([frame["mask"] == TOOL for frame in DataSet(ring_set)])
        assert page.locator("#classes tr").nth(3).inner_text().split() == ["<b>Tool</b>", "9", f"{share:.2%}", "12"]
        assert page.locator("#splits tr").last.inner_text().split() == ["Frames", "9", "3"]
        assert page.locator(".histogram").count() == 6
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert ([url for url in requests if not url.startswith("data:")], messages) == ([f"file://{alone}"], [])


@pytest.fixture(scope="module")
def operation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("operation")
    entries = {"count": 21, "patients": 1, "size": (480, 360), "annotations": "cataract-1k", "stereo": 22, "seed": 4}
    entries["arguments"] = {"spot": 60, "drift": 3}  # the lamp moves with the microscope, so its light has to be even
    sofa_plugin.make_dataset(folder, **entries, save=["flow", "depth"], settings={"optics": {"blur": 0.7, "grain": 0}})
    return list(DataSet(folder))


def test_the_operation_has_every_phase_with_its_instruments_and_their_tips(operation):
    table = Table.load("cataract-1k")
    assert [frame["phase"] for frame in operation] == [name for name in table.phases.values() for _ in range(3)]
    assert {thing["class"] for frame in operation for thing in frame["objects"]} == table.classes.keys()
    seen = [(frame, tool) for frame in operation for tool in frame["instruments"] if tool["visible"]]
    assert len(seen) > 15
    for frame in operation:
        for x, y in (tool["pixel"] for tool in frame["instruments"] if not tool["visible"]):
            assert not (0 <= x < 479 and 0 <= y < 359) or frame["mask"][round(y), round(x)] < 4
    for frame, tool in seen:
        (own,) = [thing["id"] for thing in frame["objects"] if tool["name"] in thing["label"].lower()]
        assert np.hypot(*(np.argwhere(frame["instances"] == own)[:, ::-1] - tool["pixel"]).T).min() < 6


@pytest.mark.parametrize(("other", "hidden"), [("next", "flow_occlusion"), ("right", "occlusion")])
def test_warping_gives_the_other_view_where_both_see_the_surface(operation, other, hidden):
    warped, still = [], []
    for frame in operation:
        shift = frame["flow"] if other == "next" else np.dstack([-frame["disparity"], 0 * frame["disparity"]])
        there = np.nan_to_num(shift) + np.indices((360, 480), np.float32)[::-1].transpose(1, 2, 0)
        moved = ~frame[hidden] & (np.hypot(*shift.transpose(2, 0, 1)) > 0.7)
        warped.append(cv2.absdiff(cv2.remap(frame[other], there, None, cv2.INTER_LINEAR), frame["image"])[moved])
        still.append(cv2.absdiff(frame[other], frame["image"])[moved])
        assert frame[hidden].mean() < 0.1
    warped, still = np.concatenate(warped), np.concatenate(still)
    assert len(warped) > 20_000 and np.median(warped) <= 2 and warped.mean() < still.mean() / 2


def test_options_change_a_recipe(surreal, ring_recipe, tmp_path):
    options = [
        "--jpeg",
        "--save",
        "raw",
        "--export",
        "masks",
        "--count",
        4,
        "--seed",
        7,
        "--vary",
        "reach=1,2",
        "--alpha",
        1,
    ]
    result = result_of(surreal("dataset", ring_recipe, *options, "--workers", 1, "--json"))
    folder = tmp_path / "out/dataset"
    names = {"images", "raw", "masks", "instances", "runs", "dataset.json", "frames.csv", "report.html"}
    assert {path.name for path in folder.iterdir()} == names
    assert [path.read_bytes()[:2] for path in folder.glob("images/*/*.jpg")] == [b"\xff\xd8"] * 4
    assert DataSet(folder)[0]["seed"] == 7 and DataSet(folder)[0]["varied"].keys() == {"degrade.light", "reach"}
    used = sum(path.stat().st_blocks * 512 for path in folder.glob("*/*/*"))
    assert result["frames"] == 4 and used <= result["bytes_needed"] <= 2 * used


def test_a_scene_without_a_seed_is_one_patient_unless_it_is_randomized(surreal, tmp_path):
    done = surreal(
        "dataset", "square.scn", "--randomize", "off", "--count", 40, "--size", "32x24", "--workers", 1, "--json"
    )
    assert result_of(done)["patients"] == {"train": 1} and "one patient" in done.stderr
    assert set(np.diff([frame["frame"] for frame in DataSet(tmp_path / "out/dataset", streams=[])])) == {6}
    assert [thing["class"] for thing in DataSet(tmp_path / "out/dataset")[0]["objects"]] == ["/iris"]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--annotations", "cadis"], "'/Eye/Lens', of the class Pupil, matches no label"),
        (["--vary", "degrade.haze=0..3"], "haze must be from 0 to 1"),
        (["--vary", "bad_seed=5,0"], "ValueError: no such patient"),
        (["--annotations", "phases.toml"], "names the phase 'Incision'; the scene has none"),
        (["--annotations", "clear.toml"], "the class a is transparent"),
        (["--phases", "incision"], "there is no phase 'incision'"),
        (["--set", "bad_seed=0"], "ValueError: no such patient"),
        (["--count", "400000", "--patients", "100000", "--size", "2500x2500"], "GB free: try --jpeg"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(surreal, ring_recipe, tmp_path, options, says):
    (tmp_path / "phases.toml").write_text('classes.a = { value = 1, labels = "iris", phases = "Incision" }')
    (tmp_path / "clear.toml").write_text('classes.a = { value = 1, labels = "implant" }')
    assert_one_line(surreal("dataset", ring_recipe, *options), says)
    assert not (tmp_path / "out").exists()


def test_a_damaged_data_set_reads_nothing_outside_its_folder(ring_set, tmp_path):
    folder = shutil.copytree(ring_set, tmp_path / "copy")
    run = folder / "runs/000000.jsonl"
    run.write_text(json.dumps(json.loads(run.read_text().splitlines()[0]) | {"split": "../.."}))
    with pytest.raises(InputError, match="is no split"):
        DataSet(folder)[0]
    with pytest.raises(InputError, match="there is no split 'test'; there are train, val"):
        DataSet(folder, "test")
