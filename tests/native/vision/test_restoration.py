import cv2
import numpy as np
import pytest
from images import image, psnr, worst
from measures import ssim

import surreal_native as sn


@pytest.fixture(scope="module")
def video():
    with pytest.importorskip("sofa_plugin", exc_type=ImportError).Simulation("cataract", (640, 360)) as simulation:
        return [frame.stylized for frame in simulation.frames(20)]


def real_frames(folder):
    return [
        cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in sorted((folder / "cataract1k/frames").glob("*.png"))
    ]


def dimmed(frame, light):
    return (frame * light).round().astype(np.uint8)


def assert_restored(clean, backend="auto"):
    for light in (0.5, 0.25):
        dim = dimmed(clean, light)
        restored = sn.restore(dim, backend=backend)
        assert sn.visibility(restored).score > sn.visibility(dim).score
        assert ssim(restored, clean) > max(0.85, ssim(dim, clean) + 0.05)


def test_a_dimmed_simulated_frame_is_restored(video, backend):
    assert_restored(video[0], backend)


@pytest.mark.long
def test_dimmed_real_frames_are_restored(real_data):
    for frame in real_frames(real_data):
        assert_restored(frame)


def test_real_frames_as_they_are_gain_a_little(real_data):
    for frame in real_frames(real_data):
        restored = sn.restore(frame)
        assert sn.luo_visibility(restored).score > sn.luo_visibility(frame).score
        underexposed = np.percentile(frame.mean(2), 94) < 160
        assert underexposed or ssim(restored, frame) > 0.92


def test_a_well_lit_frame_stays(video, backend):
    bright = image(120, 160)[0]
    bright[:20, :20, 2] //= 4  # without any dark channel, it could be a thin haze
    assert np.array_equal(sn.restore(bright, backend=backend), bright)
    assert ssim(sn.restore(video[0], backend=backend), video[0]) > 0.98


def test_each_pixel_keeps_its_hue(video, backend):
    dim = sn.Degradation(light=0.6, uneven=0.7)(video[0])
    restored = sn.restore(dim, backend=backend)
    gain = restored.max(2, keepdims=True) / np.maximum(dim.max(2, keepdims=True), 1)
    assert np.abs(restored - gain * dim).max() <= 1
    assert gain[dim.max(2) > 20].min() >= 1 and 2 < gain[dim.max(2) > 20].max() < 4.1


def test_the_darker_side_gains_more(backend):
    dim = sn.Degradation(light=0.8, uneven=0.85)(image(240, 320)[0])
    restored = sn.restore(dim, backend=backend)
    left, right = (restored[:, side].mean() / dim[:, side].mean() for side in (np.s_[:80], np.s_[-80:]))
    assert left > 1.15 * right


@pytest.mark.parametrize("level", [0, 4, 16])
def test_a_black_border_does_not_drive_it(backend, level):
    dim = dimmed(image(160, 240)[0], 0.5)
    framed = sn.restore(np.pad(dim, ((80, 80), (160, 160), (0, 0)), constant_values=level), backend=backend)
    assert psnr(framed[80:-80, 160:-160], sn.restore(dim, backend=backend)) > 40
    assert (framed[:80] == level).all()


def test_it_does_not_flicker(video, backend):
    frames = [dimmed(frame, 0.4) for frame in video]
    for frame in frames[5::2]:
        frame[:60, :120] = 250  # a glint comes and goes

    def flicker(smoothing):
        restorer = sn.Restorer(smoothing, backend=backend)
        brightness = [restorer(frame)[100:].mean() for frame in frames]
        return np.abs(np.diff(brightness, 2)).max() / 2  # how far a frame stands out from its two neighbours

    assert flicker(0.9) < 1 < flicker(0) / 5


@pytest.mark.parametrize("lights", [(0.25, 1), (1, 0.25), np.linspace(0.25, 1, 20)])
def test_it_follows_a_change_of_light(video, lights):
    restorer = sn.Restorer()
    for light in [lights[0]] * 20 + list(lights):
        frame = dimmed(video[0], light)
        assert restorer(frame).mean() == pytest.approx(sn.restore(frame).mean(), rel=0.25 if len(lights) > 2 else 0.01)


def test_reset_and_a_new_size_start_afresh(video, backend):
    restorer, dim = sn.Restorer(backend=backend), dimmed(video[0], 0.3)
    restorer(video[0])
    restorer.reset()
    assert np.array_equal(restorer(dim), sn.restore(dim, backend=backend))
    assert np.array_equal(restorer(video[0][:200]), sn.restore(video[0][:200], backend=backend))


def test_a_pair_shares_its_curves(video, backend):
    left = dimmed(video[0], 0.4)
    right = left.copy()
    right[:60, :120] = 250
    together, apart = (
        sn.Restorer(backend=backend).pair(left, right),
        [sn.restore(v, backend=backend) for v in (left, right)],
    )
    assert psnr(*(view[150:, 300:] for view in together)) > 40 > psnr(*(view[150:, 300:] for view in apart))


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (40, 3), (64, 64)])
@pytest.mark.parametrize(("value", "expected"), [(0, 0), (10, 40), (50, 100), (255, 255)])
def test_a_flat_frame_stays_flat(backend, shape, value, expected):
    assert np.unique(sn.restore(np.full((*shape, 3), value, np.uint8), backend=backend)).tolist() == [expected]


@pytest.mark.parametrize("seed", range(8))
def test_native_matches_python(native, seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 220), rng.integers(1, 300)
    ours, reference = (sn.Restorer(backend=name) for name in (native, "python"))
    for step in range(2):
        frame = sn.Degradation(rng.uniform(0.1, 0.7), rng.random())(image(*size, seed + step, 60)[0])
        assert worst(ours(frame), reference(frame)) <= 1
