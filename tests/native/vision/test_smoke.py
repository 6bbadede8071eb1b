import numpy as np
import pytest
from damage import as_bytes, noisy, saturation, smoky
from images import psnr, tissue, worst

import surreal_native as sn
from sofa_plugin.io.images import read_image

SMOKE = sn.Degradation(smoke=0.6)


def gain(restored, veiled, clear):
    return psnr(restored, clear) - psnr(veiled, clear)


@pytest.mark.parametrize(
    ("degrade", "decibels"), [(SMOKE, 7), (sn.Degradation(haze=0.2), 5), (sn.Degradation(haze=0.5), 7)]
)
def test_a_veil_is_taken_away(backend, degrade, decibels):
    veiled = degrade(tissue(), backend=backend)
    assert gain(sn.restore(veiled, backend=backend), veiled, tissue()) > decibels


def test_on_real_frames(real_data):
    for seed, path in enumerate(sorted((real_data / "cataract1k-video/frames").iterdir())[3::16]):
        frame = read_image(path)
        assert gain(sn.restore(smoky(frame, seed)), smoky(frame, seed), frame) > 7
        assert saturation(sn.restore(frame)) == pytest.approx(saturation(frame), abs=0.01)


def test_white_and_steel_are_no_smoke():
    frame = tissue()
    frame[:, :250], frame[100:140] = 235, 150
    assert np.array_equal(sn.restore(frame), frame)


def test_noise_is_not_raised():
    veiled = sn.Degradation(haze=0.5)(tissue())
    one, other = (sn.restore(noisy(veiled, 4, seed)).astype(float) for seed in (0, 1))
    assert np.std(one - other) / np.sqrt(2) < 4


def test_a_black_border_stays_and_hides_no_smoke(backend):
    veiled = SMOKE(tissue())
    restored = sn.restore(np.pad(veiled, ((20, 20), (90, 90), (0, 0)), constant_values=9), backend=backend)
    assert (restored[:20] == 9).all() and gain(restored[20:-20, 90:-90], veiled, tissue()) > 7


def test_smoke_drifts_and_fog_stays():
    black = np.zeros((90, 160, 3), np.uint8)
    now, soon, later = (SMOKE(black, seed=n, smoke_seed=5, time=t) for n, t in enumerate((0, 1 / 30, 3)))
    assert worst(now, soon) <= 5 < 30 < worst(now, later)
    assert 0.15 * 220 <= now.min() < now.max() - 40 < now.max() <= 0.6 * 220
    fog = sn.Degradation(fog=0.5)
    assert np.array_equal(fog(black), fog(black, time=3)) and fog(black)[45, 80, 0] > fog(black)[0, 0, 0]


def test_video_under_drifting_smoke_does_not_flicker():
    restorer = sn.Restorer()
    frames = [
        restorer(sn.Degradation(smoke=0.6, noise=3)(tissue(), seed=n, smoke_seed=0, time=n / 30)) for n in range(20)
    ]
    patches = np.reshape(frames, (20, 9, 30, 16, 30, 3)).mean((2, 4, 5))
    assert (
        abs(np.diff(patches[3:], 2, axis=0)).max() / 2 < 1
    )  # by which a patch stands out from its two neighbours in time


def test_video_shows_a_plume_that_one_image_does_not():
    clear, restorer = tissue(), sn.Restorer()
    y, x = np.indices(clear.shape[:2])
    for step in range(12):
        veil = min(step / 8, 1) * 0.5 * np.exp(-((y - 110) ** 2 + (x - 200 - 2 * step) ** 2) / 90**2)
        veiled = as_bytes(clear + veil[..., None] * (210.0 - clear))
        restored = restorer(veiled)
    assert np.array_equal(sn.restore(veiled), veiled) and gain(restored, veiled, clear) > 7


@pytest.mark.parametrize("change", ["pan", "lamp", "cut"])
def test_a_change_of_the_view_is_no_plume(change):
    wide, restorer = tissue(270, 800), sn.Restorer()
    for step in range(20):
        frame = {
            "pan": wide[:, 6 * step :][:, :480],
            "lamp": as_bytes(tissue() * (1 + 0.3 * (step > 9))),
            "cut": tissue(seed=step // 10),
        }[change]
        assert saturation(restorer(frame)) == pytest.approx(saturation(frame), abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (5, 70), (97, 131), (300, 200)])
def test_native_matches_python(native, shape):
    degrade = sn.Degradation(smoke=0.7, fog=0.2, noise=3)
    ours, veiled = (degrade(tissue(*shape), backend=name) for name in (native, "python"))
    assert worst(ours, veiled) <= 1 and worst(*(sn.restore(veiled, backend=name) for name in (native, "python"))) <= 1
