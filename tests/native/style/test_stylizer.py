from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from images import CLASSES, hard_cases, image, painted, psnr, worst

import surreal_native as sn


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_matches_the_codecs_definition(depth, backend):
    known = np.load(Path(__file__).parents[2] / "data" / "live_definition.npz")
    classes = {1: "a", 2: "b", 3: "c"}
    style = sn.Style.fit([known["style_frame"]], [known["style_labels"]], classes, rank=None, backend=backend)
    stylizer = sn.Stylizer(style, classes, {"b": 0.6, "c": 0}, depth, backend=backend)
    assert worst(stylizer(known["frame"], known["labels"]), known[f"depth{depth}"]) <= 1
    assert worst(known["frame"], known[f"depth{depth}"]) > 50


@pytest.mark.parametrize("seed", range(12))
def test_native_matches_python_on_random_videos(cataract, native, seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 150), rng.integers(1, 700)
    settings = {"alpha": {"iris": rng.random()}, "depth": int(rng.integers(1, 5)), "smoothing": rng.random()}
    ours, reference = (sn.Stylizer(cataract, CLASSES, **settings, backend=name) for name in (native, "python"))
    for step in range(3):
        frame, labels = image(height, width, 10 * seed + step, texture=rng.choice([0, 2, 20, 200]))
        assert psnr(ours(frame, labels), reference(frame, labels)) > 58


@pytest.mark.parametrize("case", hard_cases())
def test_native_matches_python_on_hard_frames(cataract, native, case):
    frame, labels = hard_cases()[case]
    ours, reference = (sn.Stylizer(cataract, CLASSES, backend=name)(frame, labels) for name in (native, "python"))
    assert psnr(ours, reference) > 52
    assert worst(ours, frame) > 20


@pytest.mark.parametrize("name", CLASSES.values())
def test_native_matches_python_when_two_cells_are_all_there_is_to_whiten(cataract, native, name):
    frame, labels = np.zeros((30, 7, 3), np.uint8), np.ones((30, 7), int)
    frame[15, 3] = 255
    assert psnr(*(sn.Stylizer(cataract, {1: name}, backend=b)(frame, labels) for b in (native, "python"))) > 48


def test_native_matches_python_on_real_frames(cataract, native, real_data):
    frame = cv2.imread(str(real_data / "cataract1k/frames/case5316_08.png"), cv2.IMREAD_COLOR_RGB)
    labels = cv2.imread(str(real_data / "cataract1k/labels/case5316_08.png"), cv2.IMREAD_GRAYSCALE)
    assert psnr(*(sn.Stylizer(cataract, CLASSES, backend=name)(frame, labels) for name in (native, "python"))) > 60


def test_a_region_takes_its_styles_colour(backend):
    labels = np.ones((96, 128), np.uint8)
    wanted, frame = painted(labels, 1, texture=10), painted(labels, 2, texture=10)
    result = sn.Stylizer(sn.Style.fit([wanted]), backend=backend)(frame)
    assert np.abs(frame.mean((0, 1)) - wanted.mean((0, 1))).max() > 40
    assert np.abs(result.mean((0, 1)) - wanted.mean((0, 1))).max() < 8


def test_strength_zero_and_unstyled_pixels_come_back_bit_for_bit(cataract, backend):
    frame, labels = image(77, 101)
    assert np.array_equal(sn.Stylizer(cataract, CLASSES, 0, backend=backend)(frame, labels), frame)
    result = sn.Stylizer(cataract, {1: "skin", 2: "sclera"}, {"skin": 0}, backend=backend)(frame, labels)
    assert np.array_equal(result[labels != 2], frame[labels != 2])
    assert worst(result[labels == 2], frame[labels == 2]) > 20


def test_a_one_pixel_label_is_stylized(cataract, backend):
    frame, labels = np.full((40, 40, 3), 30, np.uint8), np.zeros((40, 40), int)
    labels[21, 13] = 2
    changed = (sn.Stylizer(cataract, CLASSES, backend=backend)(frame, labels) != frame).any(2)
    assert np.array_equal(changed, labels == 2)


def test_a_class_that_the_style_lacks_stays_unchanged_and_is_named_once(cataract, backend):
    frame, labels = image()
    with pytest.warns(sn.SurrealWarning, match="liver") as caught:
        stylizer = sn.Stylizer(cataract, {1: "liver", 2: "sclera"}, backend=backend)
        stylizer.weights = None
        result = stylizer(frame, labels)
    assert len(caught) == 1
    assert np.array_equal(result, sn.Stylizer(cataract, {2: "sclera"}, backend=backend)(frame, labels))


def test_with_no_matching_class_the_whole_image_style_is_used(cataract):
    frame, labels = image()
    with pytest.warns(sn.SurrealWarning, match="whole-image"):
        result = sn.Stylizer(cataract, dict.fromkeys(range(7), "liver"))(frame, labels)
    assert np.array_equal(result, sn.Stylizer(cataract)(frame, labels))
    assert np.array_equal(result[labels == 0], frame[labels == 0])
    assert worst(result, frame) > 20


@pytest.mark.parametrize("change", ["style", "weights", "depth", "classes", "size", "reset"])
def test_the_first_frame_after_a_change_equals_a_fresh_stylizers(cataract, backend, change):
    settings = {"style": cataract, "classes": CLASSES}
    stylizer = sn.Stylizer(**settings, backend=backend)
    stylizer(*image(seed=1, texture=60))
    frame, labels = image(width=127 if change == "size" else 128)
    if change == "reset":
        stylizer.reset()
    elif change != "size":
        other = sn.Style.fit(*zip(image(400, 500, 3)), CLASSES, rank=None)
        settings[change] = {"style": other, "weights": "case5316", "depth": 2, "classes": {1: "iris"}}[change]
        setattr(stylizer, change, settings[change])
    assert np.array_equal(stylizer(frame, labels), sn.Stylizer(**settings, backend=backend)(frame, labels))


def test_smoothing_remembers_and_zero_does_not(cataract, backend):
    fresh = sn.Stylizer(cataract, CLASSES, backend=backend)(*image())
    for smoothing, same in ((0, True), (0.9, False)):
        stylizer = sn.Stylizer(cataract, CLASSES, smoothing=smoothing, backend=backend)
        stylizer(*image(seed=1, texture=60))
        assert np.array_equal(stylizer(*image()), fresh) == same


def test_a_class_seen_for_the_first_time_is_right_at_once(cataract, backend):
    frame, labels = image()
    stylizer = sn.Stylizer(cataract, {3: "iris"}, backend=backend)
    stylizer(frame, np.zeros_like(labels))
    assert np.array_equal(stylizer(frame, labels), sn.Stylizer(cataract, {3: "iris"}, backend=backend)(frame, labels))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", ">u2", "i2", "i4", "u4", "i8", "u8"])
def test_any_integer_labels_and_any_strides(cataract, backend, dtype):
    frame, labels = image(33, 49)
    stylizer = sn.Stylizer(cataract, CLASSES, smoothing=0, backend=backend)
    strided = np.dstack([frame, frame])[::-1].copy()[::-1, :, :3]
    strided.flags.writeable = False
    assert np.array_equal(stylizer(strided, np.asfortranarray(labels.astype(dtype))), stylizer(frame, labels))


def test_negative_and_huge_ids(cataract, backend):
    frame, labels = image()
    ids = np.array([7, -5, 2**40, 0, 65536, -(2**63), 2**63 - 1])
    renamed = {ids[value]: name for value, name in CLASSES.items()}
    expected = sn.Stylizer(cataract, CLASSES, backend=backend)(frame, labels)
    assert np.array_equal(sn.Stylizer(cataract, renamed, backend=backend)(frame, ids[labels]), expected)


def test_threads_may_share_a_stylizer(cataract):
    stylizer = sn.Stylizer(cataract, CLASSES, smoothing=0)
    jobs = [image(40 + 9 * seed, 90, seed) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda job: stylizer(*job), jobs))
    assert all(np.array_equal(result, stylizer(*job)) for result, job in zip(results, jobs))


@pytest.mark.parametrize(
    ("name", "value", "says"),
    [
        ("alpha", 1.5, "^alpha must be from 0 to 1, got 1.5$"),
        ("alpha", float("nan"), "from 0 to 1"),
        ("alpha", {"irsi": 1}, "irsi"),
        ("depth", 5, "1 to 4"),
        ("smoothing", -1, "from 0 to 1"),
        ("weights", [1, 2], "15 images"),
        ("weights", [-1] + [1] * 14, "weight"),
        ("weights", [0] * 15, "above 0"),
        ("weights", {"case1": 1}, "case5013"),
        ("weights", {"liver": "case5013"}, "liver"),
        ("classes", {"iris": 3}, "label values"),
        ("style", "nowhere.style", "no style"),
    ],
)
def test_a_refused_setting_changes_nothing(cataract, name, value, says):
    stylizer = sn.Stylizer(cataract, CLASSES, smoothing=0)
    before = stylizer(*image())
    with pytest.raises(sn.InputError, match=says):
        setattr(stylizer, name, value)
    assert np.array_equal(stylizer(*image()), before)


def test_wrong_arrays_are_refused(cataract):
    frame, labels = image()
    stylizer = sn.Stylizer(cataract, CLASSES)
    for arguments in [
        (frame / 255, labels),
        (frame[..., 0], labels),
        (frame[:0], labels[:0]),
        (frame, labels.T),
        (frame, labels * 1.0),
        (frame,),
        (np.broadcast_to(np.uint8(0), (9000, 9000, 3)), labels),
    ]:
        with pytest.raises(sn.InputError):
            stylizer(*arguments)


def test_a_stereo_pair_shares_its_statistics(cataract, backend):
    left, labels = image(128, 512)[0], np.ones((128, 512), np.uint8)
    right, right_labels = left.copy(), labels.copy()
    right[:, -100:], right_labels[:, -20:] = 255, 5  # only the right view has this, and an instrument
    views = sn.Stylizer(cataract, CLASSES, backend=backend).pair(left, labels, right, right_labels)
    assert np.array_equal(views[0], sn.Stylizer(cataract, CLASSES, backend=backend)(left, labels))
    assert worst(views[0][:, :200], views[1][:, :200]) <= 1
    assert worst(views[0][:, :200], sn.Stylizer(cataract, CLASSES, backend=backend)(right, right_labels)[:, :200]) > 10
    assert views[1][:, -10:].mean() < 220
