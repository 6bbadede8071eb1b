from dataclasses import astuple

import cv2
import damage as benchmark
import numpy as np
import pytest
from images import image, tissue

import surreal_native as sn
from sofa_plugin.io.images import read_image
from surreal_native.vision.survey import Survey


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", benchmark.DAMAGES)
def test_it_falls_with_each_damage_and_names_it(name, seed):
    frame, (damage, strengths) = tissue(seed=seed), benchmark.DAMAGES[name]
    clear, weak, strong = (sn.visibility(x) for x in (frame, *(damage(frame, x) for x in strengths)))
    assert 1 > clear.score > weak.score > strong.score > 0
    assert clear.cause == "" and name in strong.cause


def test_on_real_frames(real_data):
    frames = [read_image(path) for path in sorted((real_data / "cataract1k-video/frames").iterdir())[3::16]]
    for name, (damage, strengths) in benchmark.DAMAGES.items():
        for frame in frames:
            scores = [sn.visibility(x).score for x in (frame, *(damage(frame, x) for x in strengths))]
            assert scores[0] > scores[1] > scores[2], name
    for change in benchmark.CHANGES.values():
        for frame in frames:
            assert sn.visibility(change(frame)).score == pytest.approx(sn.visibility(frame).score, rel=0.05)


@pytest.mark.parametrize("level", [0, 16])
def test_a_border_and_the_text_on_it_do_not_count(backend, level):
    frame = tissue()
    framed = np.pad(frame, ((30, 33), (200, 7), (0, 0)), constant_values=level)
    cv2.putText(framed, "REC 12:00", (30, 150), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255))
    assert sn.visibility(framed, backend=backend).score == pytest.approx(sn.visibility(frame).score, rel=0.02)


@pytest.mark.parametrize(("name", "strength"), [("blur", 4), ("haze", 0.4)])
def test_what_is_burnt_into_the_image_hides_no_damage(name, strength):
    frame = benchmark.DAMAGES[name][0](tissue(), strength)
    before = sn.visibility(frame)
    frame[20:50, 30:150] = 0
    cv2.putText(frame, "12:00:07", (35, 43), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255))
    assert sn.visibility(frame).cause == before.cause and sn.visibility(frame).score < before.score + 0.07


@pytest.mark.parametrize("shape", [(48, 64), (720, 1280)])
def test_static_is_not_visible(shape):
    seen = sn.visibility(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8))
    assert seen.score < 0.05 and seen.cause == "noise"


@pytest.mark.parametrize("sigma", [3, 12])
def test_the_noise_is_measured(backend, sigma):
    assert Survey.of(benchmark.noisy(tissue(), sigma), backend).noise(None) == pytest.approx(sigma, rel=0.08)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (50, 70), (3, 2000), (400, 333)])
@pytest.mark.parametrize("value", [0, 116, 255])
def test_flat_frames_score_zero(backend, shape, value):
    assert sn.visibility(np.full((*shape, 3), value, np.uint8), backend=backend).score == 0


@pytest.mark.parametrize("seed", range(10))
def test_native_matches_python(native, seed):
    rng = np.random.default_rng(seed)
    frame = image(rng.integers(1, 500), rng.integers(1, 700), seed, rng.choice([10, 30, 300]))[0]
    frame = np.pad(frame, [*rng.integers(0, 30, (2, 2)), (0, 0)])
    ours, reference = (Survey.of(frame, name) for name in (native, "python"))
    assert abs(ours.colours - reference.colours).max() < 0.2  # OpenCV drops a cell's share of under a thousandth
    assert abs(ours.residuals - reference.residuals).max() < 1e-4
    ours, reference = (astuple(sn.visibility(frame, backend=name)) for name in (native, "python"))
    assert ours == pytest.approx(reference, abs=1e-3)


def test_each_class_is_scored_by_its_own_pixels(backend):
    frame = tissue()
    frame[:, 240:] = cv2.GaussianBlur(frame, (0, 0), 4)[:, 240:]
    labels = np.repeat([[7, 0, 9]], [220, 40, 220], 1).repeat(270, 0)
    found = sn.visibility_by_class(frame, labels, {7: "iris", 9: "skin", 3: "pupil"}, backend=backend)
    assert {name: seen.cause for name, seen in found.items()} == {"iris": "", "skin": "blur"}
    assert found["skin"] == sn.visibility(frame, labels == 9, backend=backend)
    assert sn.visibility(frame, labels == 3, backend=backend).score == 0
