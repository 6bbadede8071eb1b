import cv2
import numpy as np
import pytest
from images import CLASSES, image, worst

import surreal_native as sn

GREY = np.full((120, 160, 3), 100, np.uint8)


def blurred(frame, sigma):
    return cv2.GaussianBlur(frame.astype(float), (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)


def test_the_defaults_change_nothing(backend):
    frame = image(33, 47, texture=99)[0]
    assert np.array_equal(sn.Optics()(frame, backend=backend), frame)
    assert np.array_equal(sn.Degradation()(frame, backend=backend), frame)


def test_blur_and_defocus_are_gaussian(backend):
    frame = image()[0]
    for stage in (sn.Optics(blur=2), sn.Degradation(defocus=2)):
        assert worst(stage(frame, backend=backend), blurred(frame, 2)) < 1


@pytest.mark.parametrize("blur", [0, 1.3])
def test_sharpening_is_an_unsharp_mask_that_grows_with_the_image(backend, blur):
    step = np.full((800, 60, 3), 80, np.uint8)
    step[:, 30:] = 160
    soft = blurred(step, blur) if blur else step.astype(float)
    expected = soft + 1.5 * (soft - blurred(step, np.hypot(blur, 800 / 400)))
    assert expected.max() > 170
    assert worst(sn.Optics(blur, sharpen=1.5)(step, backend=backend), expected) < 1


def test_depth_of_field_blurs_both_sides_of_the_focus(backend):
    frame = image(90, 128)[0]
    depth = np.repeat([50, 100, 200, np.inf], 32)[None].repeat(90, 0)
    result = sn.Optics(aperture=4)(frame, depth=depth, focus=100, backend=backend)
    assert np.array_equal(result[:, 32:64], frame[:, 32:64])
    for left, sigma in ((0, 4), (64, 2), (96, 4)):
        assert worst(result[:, left : left + 32], blurred(frame, sigma)[:, left : left + 32]) < 1


def test_glare_spreads_only_from_highlights(backend):
    frame = GREY.copy()
    assert np.array_equal(sn.Optics(glare=2)(frame, backend=backend), GREY)
    frame[48:72, 72:96] = 255
    row = sn.Optics(glare=2)(frame, backend=backend)[60, 96:, 0]
    assert row[0] > 130 and row[-1] == 100 and (np.diff(row.astype(int)) <= 0).all()


def test_light_vignette_and_haze_have_known_values(backend):
    assert np.unique(sn.Degradation(light=0.5)(GREY, backend=backend)) == [50]
    assert np.unique(sn.Degradation(haze=0.25)(GREY, backend=backend)) == [125]
    assert sn.Optics(vignette=0.4)(GREY, backend=backend)[[0, 60], [0, 80], 0].tolist() == [61, 100]
    assert sn.Degradation(uneven=0.8)(GREY, backend=backend)[[0, 60, -1], [0, 80, -1], 0].tolist() == [20, 60, 100]


def test_a_gain_applies_to_its_class(backend):
    labels = image(120, 160)[1]
    result = sn.Optics(gain={"iris": 1.5, "pupil": 0})(GREY, label_map=labels, classes=CLASSES, backend=backend)
    assert np.array_equal(result[..., 0], np.array([100, 100, 100, 150, 0, 100, 100])[labels])


def test_grain_is_seeded_and_white(backend):
    grain, again, other = (sn.Optics(grain=8)(GREY, seed=seed, backend=backend) - 100.0 for seed in (1, 1, 2))
    noise = sn.Degradation(noise=8)(GREY, seed=1, backend=backend) - 100.0
    assert np.array_equal(grain, again)
    assert (grain.mean(), grain.std()) == pytest.approx((0, 8), abs=0.1)
    for unrelated in (other, noise, np.roll(grain, 1, 0), np.roll(grain, 1, 1), np.roll(grain, 1, 2)):
        assert abs((grain * unrelated).mean()) < 1


@pytest.mark.parametrize("seed", range(8))
def test_native_matches_python(native, seed):
    rng = np.random.default_rng(seed)
    frame, labels = image(rng.integers(1, 150), rng.integers(1, 200), seed, 80)
    depth = rng.choice([0, np.nan, np.inf, *rng.uniform(50, 200, 9)], labels.shape)
    optics = sn.Optics(*rng.random(5) * [3, 20, 2, 1, 9], gain={"iris": 1.7})
    view = {"depth": depth, "focus": 100, "label_map": labels, "classes": CLASSES, "seed": seed}
    assert worst(*(optics(frame, **view, backend=name) for name in (native, "python"))) <= 1
    degrade = sn.Degradation(*rng.random(5) * [2, 1, 1, 4, 9])
    assert worst(*(degrade(frame, seed=seed, backend=name) for name in (native, "python"))) <= 1


def test_mistakes_are_named():
    for call, says in [
        (lambda: sn.Optics(blur=-1), "blur"),
        (lambda: sn.Optics(gain={"irs": 2})(GREY, label_map=GREY[..., 0], classes=CLASSES), "irs"),
        (lambda: sn.Degradation(haze=float("nan")), "haze"),
        (lambda: sn.Optics(aperture=1)(GREY), "depth"),
        (lambda: sn.Optics(gain={"iris": 2})(GREY), "label map"),
    ]:
        with pytest.raises(sn.InputError, match=says):
            call()


def test_compression_keeps_colours_and_loses_faint_detail(backend):
    flat = np.full((48, 64, 3), (200, 90, 40), np.uint8)
    grainy, stored = (sn.Optics(grain=2, compression=x)(flat, backend=backend).astype(float) for x in (0, 40))
    assert stored.mean((0, 1)) == pytest.approx(flat[0, 0], abs=2)
    assert stored.std((0, 1)).max() < 0.5 * grainy.std((0, 1)).min()
