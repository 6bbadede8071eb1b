"""Every array function, with arrays of any size and layout, and with arrays and numbers that are wrong."""

from dataclasses import astuple
from functools import partial

import numpy as np
import pytest
from images import CLASSES, image, psnr

import surreal_native as sn

OPTICS = sn.Optics(1.2, 20, 0.5, 0.3, 2, {"iris": 1.3})
# Each takes a frame, a label map and a back end. With it, the decibels to which the back ends agree.
CALLS = {
    "stylize": (lambda frame, labels, **how: sn.Stylizer("cataract", CLASSES, **how)(frame, labels), 50),
    "guided": (lambda frame, labels, **how: 255 * sn.guided_filter(frame, frame, 3, 1e-3, **how), 80),
    "subsampled": (lambda frame, labels, **how: 255 * sn.guided_filter(frame, frame, 9, 1e-3, subsample=3, **how), 80),
    "visibility": (lambda frame, labels, **how: 255 * np.array(astuple(sn.visibility(frame, labels, **how))[:-1]), 60),
    "luo": (lambda frame, labels, **how: 255 * np.array(astuple(sn.luo_visibility(frame, labels, **how))), 80),
    "smoke": (lambda frame, labels, **how: sn.Degradation(smoke=0.7, fog=0.3)(frame, **how), 50),
    "restore": (lambda frame, labels, **how: sn.restore(frame, **how), 48),
    "stereo": (lambda frame, labels, **how: sn.disparity(frame, frame, 5, -2, **how), 60),
    "optics": (
        lambda frame, labels, **how: OPTICS(frame, depth=labels, focus=3, label_map=labels, classes=CLASSES, **how),
        48,
    ),
    "degrade": (lambda frame, labels, **how: sn.Degradation(0.5, 0.4, 0.2, 2, 3)(frame, **how), 48),
}
WITH_LABELS = ["stylize", "visibility", "optics"]


@pytest.mark.parametrize("name", CALLS)
def test_native_matches_python_at_random_sizes(name, native):
    (call, decibels), rng = CALLS[name], np.random.default_rng(len(name))
    for seed in range(2 if native == "cuda" else 12):
        frame, labels = image(*np.exp(rng.uniform(0, 5, 2)).astype(int), seed)
        frame, labels = frame // 2, labels + 1
        assert psnr(call(frame, labels, backend=native), call(frame, labels, backend="python")) >= decibels, frame.shape


def layouts(array):
    frozen = array.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)
    wide = np.repeat(array, 2, 1)[:, ::2]
    return (
        frozen,
        unaligned,
        wide,
        np.asfortranarray(array),
        np.flip(np.flip(array).copy()),
        array.astype(array.dtype.newbyteorder()),
    )


@pytest.mark.parametrize("name", CALLS)
def test_the_layout_makes_no_difference_and_the_input_stays(name):
    (frame, labels), call = image(21, 35), CALLS[name][0]
    frame, labels = frame // 2, labels.astype(np.int32) + 1
    expected = call(frame, labels)
    for own, own_labels in zip(layouts(frame), layouts(labels)):
        assert np.array_equal(call(own, own_labels), expected)
        assert np.array_equal(own, frame) and np.array_equal(own_labels, labels)


FRAME, LABELS = image(12, 16)
WRONG = [
    None,
    "frame.png",
    3,
    [],
    [[1, 2], [3]],
    {"a": 1},
    FRAME[:0],
    FRAME[:, :0],
    FRAME[None],
    FRAME.ravel(),
    FRAME.astype(complex),
]
WRONG += [FRAME.astype(object), FRAME.astype(str), FRAME.astype(np.int64)]


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_a_wrong_frame_is_refused(name, backend):
    for wrong in [*WRONG, FRAME[..., :2], np.dstack([FRAME, LABELS]), np.full(FRAME.shape, np.nan)]:
        with pytest.raises(sn.InputError):
            CALLS[name][0](wrong, LABELS, backend=backend)


def test_a_wrong_second_image_is_refused():
    for wrong in [*WRONG, FRAME[1:]]:
        for call in (
            partial(sn.disparity, max_disparity=3),
            partial(sn.guided_filter, radius=2, eps=1),
            sn.photorealistic,
        ):
            with pytest.raises(sn.InputError):
                call(FRAME, wrong)


@pytest.mark.parametrize("name", WITH_LABELS)
@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_a_wrong_label_map_is_refused(name, backend):
    for wrong in [*WRONG[1:], LABELS.T, LABELS / 2, LABELS[1:]]:
        with pytest.raises(sn.InputError):
            CALLS[name][0](FRAME, wrong, backend=backend)


@pytest.mark.parametrize("name", WITH_LABELS)
@pytest.mark.parametrize("other", [np.int8(-1), np.int64(-(2**63)), np.int64(2**32 + 3), np.uint64(2**64 - 1)], ids=str)
def test_an_id_that_no_class_has_is_like_any_other(name, other):
    def result(value):
        labels = np.where(LABELS == 1, value, LABELS.astype(value.dtype))
        if name == "optics":
            return OPTICS(FRAME, depth=1 + LABELS, focus=3, label_map=labels, classes=CLASSES)
        return CALLS[name][0](FRAME, labels)

    assert np.array_equal(result(other), result(np.uint8(99)))


@pytest.mark.parametrize("number", [np.nan, np.inf, -np.inf, -1, 10**400, "1", 1j], ids=lambda x: repr(x)[:5])
def test_a_setting_that_is_no_fit_number_is_refused(number):
    calls = [
        *(
            lambda name=name: sn.Stylizer("cataract", **{name: number})
            for name in ("alpha", "depth", "smoothing", "shrink")
        ),
        *(lambda name=name: sn.Optics(**{name: number}) for name in ("blur", "aperture", "glare", "vignette", "grain")),
        *(
            lambda name=name: sn.Degradation(**{name: number})
            for name in ("light", "uneven", "haze", "defocus", "noise")
        ),
        lambda: sn.Stylizer("cataract", alpha={"iris": number}),
        lambda: sn.Stylizer("cataract", weights={"case5013": number}),
        lambda: sn.Stylizer("cataract", weights=[number] * 15),
        lambda: sn.Optics(gain={"iris": number}),
        lambda: sn.RandomBlend(period=number),
        lambda: sn.Restorer(number),
        lambda: sn.guided_filter(FRAME, FRAME, 2, number),
        lambda: sn.disparity(FRAME, FRAME, number),
    ]
    for call in calls:
        with pytest.raises(sn.InputError):
            call()
