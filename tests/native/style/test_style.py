import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import safetensors.numpy
from images import CLASSES, image, painted, psnr, regions, worst

import surreal_native as sn
from surreal_native.style.covariances import factor

DATA = Path(__file__).parents[2] / "data"
TWO = {1: "skin", 2: "iris"}


@pytest.fixture(scope="module")
def examples():
    labels = [regions(120, 160, seed, 2) for seed in range(4)]
    labels[3][labels[3] == 2] = 0  # the last has no iris
    return [painted(label_map, seed, 10 + 10 * seed) for seed, label_map in enumerate(labels)], labels


@pytest.fixture(scope="module")
def exact(examples):
    return sn.Style.fit(*examples, TWO, rank=None, names=list("abcd"), groups=["one", "one", "two", "two"])


def result(style, weights=None):
    return sn.Stylizer(style, TWO, weights=weights)(*image())


def test_one_images_weight_gives_that_images_style(examples, exact):
    alone = result(sn.Style.fit(examples[0][1:2], examples[1][1:2], TWO, rank=None))
    for weights in ("b", {"b": 3}, [0, 1e300, 0, 0], np.array([0, 1, 0, 0]), {"skin": "b", "iris": {"b": 1}}):
        assert np.array_equal(result(exact, weights), alone)


def test_a_group_stands_for_its_images(exact):
    assert np.array_equal(result(exact, "one"), result(exact, [1, 1, 0, 0]))
    assert np.array_equal(result(exact, {"one": 2, "c": 3}), result(exact, [1, 1, 3, 0]))


def test_a_class_that_the_chosen_images_lack_comes_from_the_others(exact):
    assert np.array_equal(result(exact, "d"), result(exact, {"skin": "d"}))


def test_pixels_are_counted(examples, exact):
    assert exact.pixels["iris"].tolist() == [int((labels == 2).sum()) for labels in examples[1]]
    assert exact.pixels["*"].tolist() == [120 * 160] * 4


def test_cp_comes_closer_as_the_rank_grows(examples, exact):
    scores = [psnr(result(sn.Style.fit(*examples, TWO, rank=rank)), result(exact)) for rank in (2, 10, "adaptive")]
    assert scores == sorted(scores)
    assert scores[-1] > 50


def test_cp_finds_the_rank_of_a_stack_of_many_images():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(8, 8)))[0]
    stack = np.einsum("nr,ir,jr->nij", rng.uniform(0.1, 9, (300, 8)) * np.arange(1, 9), axes, axes).astype(np.float32)
    factors = factor(stack, 8, 5e-3)
    assert np.einsum("nr,ir,jr->nij", factors.z, factors.y, factors.x) == pytest.approx(stack, abs=0.01)


def test_cp_of_one_image_is_exact_and_repeatable(examples):
    first, again, plain = (
        sn.Style.fit(examples[0][:1], examples[1][:1], TWO, rank=r) for r in ("adaptive",) * 2 + (None,)
    )
    assert np.array_equal(result(first), result(again))
    assert worst(result(first), result(plain)) <= 1


def test_flat_and_repeated_style_images_can_be_fitted(examples):
    flat = np.full((64, 64, 3), (200, 90, 60), np.uint8)
    for frames in ([flat], [flat, examples[0][0], examples[0][0]]):
        factored, plain = (sn.Stylizer(sn.Style.fit(frames, rank=rank))(image()[0]) for rank in ("adaptive", None))
        assert psnr(factored, plain) > 50


def test_a_class_with_too_few_pixels_is_reported_and_left_out(examples):
    labels = examples[1][0].copy()
    labels[:10, :10] = 9
    with pytest.warns(sn.SurrealWarning, match=r"tool \(100\), lens \(0\)"):
        style = sn.Style.fit(examples[0][:1], [labels], {1: "skin", 9: "tool", 8: "lens"}, rank=None)
    assert style.classes == ("skin",)


@pytest.mark.parametrize("rank", [None, 3, "adaptive"])
def test_a_saved_style_comes_back_whole(examples, tmp_path, rank):
    style = sn.Style.fit(*examples, TWO, rank=rank, names=list("abçd"), groups="xxyy", credit="© us")
    style.save(tmp_path / "clinic é.style")
    loaded = sn.Style.load(tmp_path / "clinic é.style")
    for name in ("codec", "rank", "classes", "images", "groups", "credit"):
        assert getattr(loaded, name) == getattr(style, name)
    assert np.array_equal(result(loaded, "x"), result(style, "x"))
    assert [path.name for path in tmp_path.iterdir()] == ["clinic é.style"]


def test_a_style_of_format_version_1_opens():
    known, style = np.load(DATA / "live_definition.npz"), sn.Style.load(DATA / "version1.style")
    assert (style.classes, style.groups, style.credit) == (("iris",), {"g": ("a", "b")}, "none")
    expected = cv2.imread(str(DATA / "version1.png"), cv2.IMREAD_COLOR_RGB)
    assert worst(sn.Stylizer(style, {1: "iris"})(known["frame"], known["labels"]), expected) <= 1


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"version": 3}, "upgrade"),
        ({"version": 2}, "damaged"),
        ({"codec_sha256": "0"}, "fit it again"),
        ({"classes": ["iris", "more"]}, "damaged"),
        ({"images": ["a"]}, "damaged"),
        ({"rank": None}, "damaged"),
        ({"groups": []}, "damaged"),
    ],
)
def test_a_style_that_cannot_be_used_is_refused(tmp_path, changes, says):
    with safetensors.safe_open(DATA / "version1.style", "numpy") as file:
        metadata = json.dumps(json.loads(file.metadata()["surreal_style"]) | changes)
    tensors = safetensors.numpy.load_file(DATA / "version1.style")
    safetensors.numpy.save_file(tensors, tmp_path / "x.style", {"surreal_style": metadata})
    with pytest.raises(sn.InputError, match=says):
        sn.Style.load(tmp_path / "x.style")


def test_cut_off_and_foreign_files_are_refused(tmp_path):
    whole = (DATA / "version1.style").read_bytes()
    for content in (b"", whole[:-100], (DATA / "version1.png").read_bytes(), safetensors.numpy.save({"a": np.ones(2)})):
        (tmp_path / "x.style").write_bytes(content)
        with pytest.raises(sn.InputError, match="not a SurReal style"):
            sn.Style.load(tmp_path / "x.style")


def test_mistakes_in_fitting_are_named(examples):
    frames, labels = examples
    for arguments, options, says in [
        (([], [], TWO), {}, "at least one"),
        ((frames, labels[:3], TWO), {}, "label map 3"),
        ((frames, [labels[0], labels[1].T], TWO), {}, "style image 1"),
        ((frames, labels), {}, "go together"),
        ((frames,), {"rank": 0}, "rank"),
        ((frames,), {"codec": "vgg"}, "codec"),
        ((frames,), {"names": list("aabc")}, "different name"),
    ]:
        with pytest.raises(sn.InputError, match=says):
            sn.Style.fit(*arguments, **options)


def test_the_bundled_style(cataract):
    assert cataract.classes == tuple(CLASSES.values())
    sizes = {group: len(images) for group, images in cataract.groups.items()}
    assert sizes == {"case5013": 2, "case5014": 3, "case5316": 5, "case_53153": 5}
    assert "CC BY 4.0" in cataract.credit


def test_the_bundled_style_is_that_of_the_real_frames(cataract, real_data):
    frames, labels = (
        [cv2.imread(str(real_data / "cataract1k" / folder / f"{name}.png"), mode) for name in cataract.images]
        for folder, mode in (("frames", cv2.IMREAD_COLOR_RGB), ("labels", cv2.IMREAD_GRAYSCALE))
    )
    plain = sn.Style.fit(frames, labels, CLASSES, rank=None)
    assert psnr(*(sn.Stylizer(style, CLASSES)(frames[0], labels[0]) for style in (cataract, plain))) > 50
