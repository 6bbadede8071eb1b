import math
from dataclasses import astuple

import cv2
import numpy as np
import pytest
from images import image

import surreal_native as sn


def grey(values):
    return np.repeat(np.asarray(values, np.uint8)[..., None], 3, 2)


@pytest.mark.parametrize("width", [1, 2, 4, 8])
@pytest.mark.parametrize("turned", [False, True])
def test_sharpness_is_one_over_the_width_of_an_edge(backend, width, turned):
    ramp = np.tile(np.interp(np.arange(64), [20, 20 + width], [40, 200]), (48, 1))
    assert sn.luo_visibility(grey(ramp.T if turned else ramp), backend=backend).sharpness == pytest.approx(1 / width)


def test_edges_far_from_an_axis_do_not_count(backend):
    y, x = np.indices((64, 64))
    band = np.clip((x - y) * 40, 0, 200)
    upright, slanted = (
        sn.luo_visibility(grey(v), backend=backend).sharpness for v in (np.clip((x - 30) * 40, 0, 200), band)
    )
    assert (upright, slanted) == (pytest.approx(1 / 5), 0)


def test_sharpness_falls_as_blur_grows(backend):
    frame = image(240, 320, texture=5)[0]
    values = [sn.luo_visibility(cv2.GaussianBlur(frame, (0, 0), s), backend=backend).sharpness for s in (0.3, 1, 2, 3)]
    assert values == sorted(set(values), reverse=True)


def test_naturalness_has_tmqis_formula(backend):
    from scipy import stats

    block = np.full(121, 100)
    block[:60] = 140
    beta, gauss = stats.beta(4.4, 10.1).pdf, stats.norm(115.94, 27.99).pdf
    expected = gauss(block.mean()) / gauss(115.94) * beta(block.std() / 64.29) / beta(3.4 / 12.5)
    frame = grey(np.tile(block.reshape(11, 11), (3, 4)))
    assert sn.luo_visibility(frame, backend=backend).naturalness == pytest.approx(expected)


def test_contrast_and_score_of_a_step(backend):
    # Only the two columns at the step have a gradient. They see ω = 100; their outer neighbours see themselves.
    found = sn.luo_visibility(grey(np.tile([50] * 10 + [150] * 10, (30, 1))), backend=backend)
    assert found.contrast == pytest.approx((50 / 150 + 50 / 250) / 20)
    assert found.score == pytest.approx(0.5 + 0.4 * found.naturalness**0.7 + 0.1 * math.log(1 + 255 * found.contrast))


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (50, 70)])
@pytest.mark.parametrize("value", [0, 116, 255])
def test_flat_frames_score_zero(backend, shape, value):
    assert astuple(sn.luo_visibility(grey(np.full(shape, value)), backend=backend)) == (0, 0, 0, 0)


@pytest.mark.parametrize("seed", range(20))
def test_native_matches_python(native, seed):
    rng = np.random.default_rng(seed)
    frame = image(rng.integers(1, 200), rng.integers(1, 300), seed, rng.choice([0, 10, 30, 300]))[0][:, ::-1]
    expected = astuple(sn.luo_visibility(frame, backend="python"))
    assert astuple(sn.luo_visibility(frame, backend=native)) == pytest.approx(expected, rel=1e-5, abs=1e-8)


def test_native_matches_python_on_real_frames(real_data):
    for path in sorted((real_data / "cataract1k/frames").glob("*.png"))[::3]:
        frame = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        assert astuple(sn.luo_visibility(frame)) == pytest.approx(
            astuple(sn.luo_visibility(frame, backend="python")), rel=1e-5
        )


def test_a_mask_is_scored_by_its_own_pixels(backend):
    # Borders at multiples of both block sizes, with nothing near them, so each half scores as it would alone.
    sharp, soft = (
        grey(np.tile(np.interp(np.arange(352), [99, 99 + w, 200, 200 + w], [90, 170, 170, 90]), (40, 1)))
        for w in (1, 4)
    )
    labels = np.repeat([[7, 9]], 352, 1).repeat(40, 0)
    for value, half in ((7, sharp), (9, soft)):
        found = sn.luo_visibility(np.hstack([sharp, soft]), labels == value, backend=backend)
        assert astuple(found) == pytest.approx(astuple(sn.luo_visibility(half, backend=backend)), rel=1e-5)
    assert astuple(sn.luo_visibility(sharp, np.zeros((40, 352), bool), backend=backend)) == (0, 0, 0, 0)


@pytest.mark.parametrize("seed", range(6))
def test_native_matches_python_within_a_mask(native, seed):
    frame, labels = image(150 + seed, 211, seed, 30)
    ours, reference = (sn.luo_visibility(frame, labels == seed, backend=name) for name in (native, "python"))
    assert astuple(ours) == pytest.approx(astuple(reference), rel=1e-5, abs=1e-8)
