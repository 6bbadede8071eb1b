"""What is particular to the CUDA kernels. The other tests of tests/native run on them too."""

import emulation
import numpy as np
import pytest
from images import CLASSES, hard_cases, image, psnr

import surreal_native as sn
from surreal_native import self_test

LARGE = 357, 371  # smaller frames take two halves for each number


@pytest.mark.parametrize("case", [name for name in hard_cases() if name != "1x1"])
def test_half_precision_holds_on_hard_frames(cataract, gpu, case):
    frame, labels = hard_cases(*LARGE)[case]
    assert psnr(*(sn.Stylizer(cataract, CLASSES, backend=name)(frame, labels) for name in (gpu, "python"))) > 50


@pytest.mark.parametrize("name", ["sclera", "instrument"])
def test_a_glint_on_black_is_the_hardest(cataract, gpu, name):
    frame, labels = hard_cases(*LARGE)["one glint"]
    assert psnr(*(sn.Stylizer(cataract, {1: name}, backend=b)(frame, labels) for b in (gpu, "python"))) > 50


def test_the_most_classes_that_there_can_be(cataract, gpu):
    frame = image(40, 50)[0]
    labels = np.random.default_rng(0).integers(0, 257, (40, 50))
    classes = {value: f"part {value}" for value in range(1, 256)}
    with pytest.warns(sn.SurrealWarning, match="whole-image"):
        stylizers = [sn.Stylizer(cataract, classes, {"part 99": 0.5}, 2, backend=name) for name in (gpu, "cpu")]
    assert psnr(*(stylizer(frame, labels) for stylizer in stylizers)) > 50


def test_a_graph_follows_every_change(cataract, gpu):
    ours, reference = (sn.Stylizer(cataract, {1: "skin"}, backend=name) for name in (gpu, "cpu"))
    changes = [{"classes": CLASSES}, {"alpha": 0.5}, {"smoothing": 0.2}, {"depth": 2}, {"weights": "case5316"}, {}]
    for step, change in enumerate(changes):
        for name, value in change.items():
            setattr(ours, name, value)
            setattr(reference, name, value)
        for seed in range(3):
            views = *image(20, 30 if change else 50, step + seed, 20 + 30 * seed), *image(20, 30 if change else 50)
            assert psnr(np.array(ours.pair(*views)), np.array(reference.pair(*views))) > 55


@pytest.mark.parametrize("radius", [64, 65, 200])
def test_windows_wider_than_a_blocks_helpers(gpu, radius):
    guide = image(2 * radius + 9, 700)[0][..., 0]
    ours, reference = (sn.guided_filter(guide, guide[::-1], radius, 1e-4, backend=name) for name in (gpu, "python"))
    assert np.abs(ours - reference).max() < 1e-5


def test_a_long_weak_edge_hangs_on_one_strong_pixel(gpu):
    frame = np.full((40, 3000, 3), 100, np.uint8)
    frame[20:] = 112
    assert sn.visibility(frame, backend=gpu).sharpness == 0
    frame[20:, -60:] += np.arange(60, dtype=np.uint8)[:, None] // 4
    ours, reference = (sn.visibility(frame, np.indices((40, 3000))[1] < 99, backend=b) for b in (gpu, "python"))
    assert ours.sharpness == reference.sharpness == 1


@pytest.mark.long
@pytest.mark.parametrize("size", [(45, 277), LARGE])
def test_results_do_not_depend_on_the_order_of_threads(size):
    with emulation.in_use() as controls:
        for check in self_test.checks(*size, "cpu"):
            controls.reverse = 0
            forward = check.run("cuda")
            controls.reverse = 1
            assert np.array_equal(check.run("cuda"), forward), check.name
