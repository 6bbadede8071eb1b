import numpy as np
import pytest
from images import CLASSES, image, worst

import surreal_native as sn


def brute_force(guide, source, radius, eps):
    """The definition, window by window, in float64."""
    guide, planes = np.atleast_3d(guide).astype(float), np.atleast_3d(source).astype(float)
    windows = {
        (y, x): np.s_[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
        for y, x in np.ndindex(guide.shape[:2])
    }
    total, count = np.zeros_like(planes), np.zeros_like(planes)
    for window in windows.values():
        inputs, outputs = (values[window].reshape(-1, values.shape[2]) for values in (guide, planes))
        centred = inputs - inputs.mean(0)
        a = np.linalg.solve(
            centred.T @ centred / len(inputs) + eps * np.eye(guide.shape[2]), centred.T @ outputs / len(inputs)
        )
        total[window] += (centred @ a + outputs.mean(0)).reshape(total[window].shape)
        count[window] += 1
    return (total / count).reshape(source.shape)


def guides():
    rng = np.random.default_rng(0)
    grey = rng.random((23, 37))
    return {
        "grey": grey,
        "colour": rng.random((23, 37, 3)),
        "flat grey": np.full((23, 37), 0.9),
        "flat colour": np.full((23, 37, 3), 0.9),
        "nearly flat": 0.95 + 1e-3 * rng.random((23, 37, 3)),
        "grey as colour": np.dstack([grey] * 3),
    }


@pytest.mark.parametrize("kind", guides())
@pytest.mark.parametrize(("radius", "eps"), [(0, 1e-4), (1, 1e-6), (4, 1e-6), (15, 1e-2), (30, 1e-6), (10**9, 1e-6)])
def test_it_matches_the_definition(backend, kind, radius, eps):
    guide, source = guides()[kind].astype(np.float32), np.random.default_rng(1).random((23, 37, 2), np.float32)
    result = sn.guided_filter(guide, source, radius, eps, backend=backend)
    assert result.dtype == np.float32
    assert np.abs(result - brute_force(guide, source, radius, eps)).max() < 1e-4


@pytest.mark.parametrize("seed", range(16))
def test_native_matches_python(native, seed):
    rng = np.random.default_rng(seed)
    shape = int(rng.choice([1, 2, 17, 70])), int(rng.choice([1, 5, 64, 333, 1300, 4200]))
    guide = rng.integers(0, 256, (*shape, rng.choice([1, 3])), np.uint8)
    source = rng.random((*shape, rng.integers(1, 8)))[::-1]
    arguments = guide, source, int(rng.choice([1, 3, 9, 40])), rng.choice([1e-6, 1e-2])
    for subsample in (1, int(rng.choice([2, 3, 4, 8]))):
        ours, reference = (sn.guided_filter(*arguments, subsample=subsample, backend=b) for b in (native, "python"))
        assert np.abs(ours - reference).max() < 1e-3


def test_a_flat_region_after_a_busy_one_shows_no_drift(native):
    rng = np.random.default_rng(0)
    guide = np.vstack([rng.random((1500, 40)), 0.9 + 1e-3 * rng.random((200, 40))]).astype(np.float32)
    source = rng.random(guide.shape, np.float32)
    ours, reference = (sn.guided_filter(guide, source, 2, 1e-6, backend=b) for b in (native, "python"))
    assert np.abs(ours - reference).max() < 1e-4


def test_bytes_are_read_as_fractions(backend):
    frame = image(30, 40)[0]
    as_floats = sn.guided_filter(frame / 255, frame[..., 0] / 255, 3, 1e-3, backend=backend)
    assert sn.guided_filter(frame, frame[..., 0], 3, 1e-3, backend=backend) == pytest.approx(as_floats, abs=1e-6)


def test_subsampling_changes_little(backend):
    frame = image(120, 160)[0]
    full, fast = (sn.guided_filter(frame, frame, 16, 1e-2, subsample=s, backend=backend) for s in (1, 4))
    assert 0 < np.abs(full - fast).mean() < 2 / 255


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("subsample", [1, 4])
def test_nan_is_refused_and_leaves_no_trace(backend, bad, subsample):
    clean = np.random.default_rng(0).random((20, 35, 3))
    before = sn.guided_filter(clean, clean, 2, 1e-3, subsample=subsample, backend=backend)
    spoiled = clean.copy()
    spoiled[-1, -1, -1] = bad
    for pair in ((spoiled, clean), (clean, spoiled)):
        with pytest.raises(sn.InputError, match="NaN"):
            sn.guided_filter(*pair, 2, 1e-3, subsample=subsample, backend=backend)
    assert np.array_equal(sn.guided_filter(clean, clean, 2, 1e-3, subsample=subsample, backend=backend), before)


def test_wrong_arguments_are_refused():
    grey = np.zeros((4, 5))
    for arguments in [
        (grey, grey.T, 1, 1),
        (np.zeros((4, 5, 2)), grey, 1, 1),
        (grey.astype(int), grey, 1, 1),
        (grey, grey, -1, 1),
        (grey, grey, 1.5, 1),
        (grey, grey, 1, 0),
        (grey, grey, 1, np.nan),
        (grey[:0], grey[:0], 1, 1),
    ]:
        with pytest.raises(sn.InputError):
            sn.guided_filter(*arguments)


def test_the_photorealistic_step_restores_edges_and_spares_unstyled_pixels(backend):
    frame = np.full((180, 180, 3), 60, np.uint8)
    frame[:, 90:] = 180
    smeared = np.roll(frame, 1, 1) + np.uint8(20)
    smeared[:, 0], smeared[:5] = 80, frame[:5]
    result = sn.photorealistic(frame, smeared, backend=backend)
    assert np.array_equal(result[:5], frame[:5])
    assert np.abs(np.diff(result[90, :, 0].astype(int))).argmax() == 89
    tiny = image(1, 1)
    assert worst(sn.photorealistic(tiny[0], sn.Stylizer("cataract", CLASSES, 0)(*tiny), backend=backend), tiny[0]) == 0
