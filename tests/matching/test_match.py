"""Matching, on video of a simulated clinic whose numbers are known, and on real video where there is some."""

from contextlib import closing
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from commands import assert_one_line
from images import image

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Simulation
from sofa_plugin.io.decoding import VideoFile
from sofa_plugin.io.images import write_image
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.matching import population
from sofa_plugin.matching.camera import COMPRESSION, before_compression, edge_blur, noise
from sofa_plugin.matching.classes import IRIS, PUPIL, SCLERA, find_classes
from sofa_plugin.matching.eyes import find_eye
from sofa_plugin.matching.frames import picture_area
from sofa_plugin.matching.framing import CONSTRICTION, fit_opening
from sofa_plugin.matching.match import NO_HANDS, misses

TRUTH = {
    "zoom": 1.5,
    "aim_x": 2,
    "aim_y": -1,
    "roll": 20,
    "spot": 24,
    "gaze_x": 0,
    "gaze_y": 0,
    "pupil": 7,
    "vessels": 1,
}
SIZE = 480, 360


def rings(height=360, textured=True):
    y, x = np.ogrid[:height, : height * 4 // 3]
    distance = np.hypot(x - 0.6 * height, y - 0.45 * height) / height
    mask = np.select([distance < 0.2, distance < 0.3], [PUPIL, IRIS], SCLERA).astype(np.uint8)
    shading = 6 * np.sin(x * 90 / height) * (mask == SCLERA) * textured
    return (np.array([0, 0, 200, 160, 60])[mask] + shading).astype(np.uint8)[..., None].repeat(3, 2), mask


def title_card(width, height):
    card = np.full((height, width, 3), (20, 40, 110), np.uint8)
    cv2.circle(card, (width // 2, height // 2), height // 4, (250, 250, 250), height // 8)
    return cv2.putText(card, "Case 12", (20, 50), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (255, 255, 255), 3)


@pytest.fixture(scope="module")
def filmed():
    camera = {"red": (1.15, 1.15), "blue": (0.7, 0.7), "blur": (2, 2), "grain": (2, 2)}
    neutral = sn.Style.load("any-clinic")
    style = replace(neutral, clinic=sn.Clinic({"drift": (0.5, 0.5)}, camera=camera, maps=neutral.clinic.maps))
    arguments = TRUTH | {"phase": "phaco", "last": "irrigation", "pace": 2, "hand": "right", "iris": "hazel"}
    with Simulation("cataract", SIZE, 77, style=style, arguments=arguments, fps=4) as simulation:
        return list(simulation.frames(16))


@pytest.fixture(scope="module")
def result(filmed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("match")
    with closing(VideoWriter(folder / "Jane Doe.mp4", 640, 360, 4)) as video:
        for _ in range(4):
            video.write(title_card(640, 360))
        for frame in filmed:
            boxed = np.pad(frame.stylized, [(0, 0), (80, 80), (0, 0)])
            video.write(cv2.putText(boxed, "Jane Doe 1950", (8, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(population, "PATIENTS", 7)
        return sofa_plugin.match(folder / "Jane Doe.mp4", folder / "clinic")


@pytest.mark.slow
def test_it_finds_the_microscope_behind_bars_text_and_a_title(result):
    clinic = sn.Style.load(result["style"]).clinic
    found = {name: np.mean(ends) for name, ends in {**clinic.microscope, **clinic.patients}.items()}
    assert (result["eyes"], result["looked_at"]) == (16, 20) and clinic.aspect == pytest.approx(4 / 3, abs=0.02)
    for name, tolerance in {"zoom": 0.06, "aim_x": 1, "aim_y": 1, "spot": 3, "vessels": 0.4}.items():
        assert found[name] == pytest.approx(TRUTH[name], abs=tolerance), name
    assert found["pupil"] + CONSTRICTION / 2 == pytest.approx(TRUTH["pupil"], abs=0.3)
    assert len(clinic.reflections) >= 2 and not result["doubts"]


@pytest.mark.slow
def test_a_recording_takes_the_videos_colours_and_the_file_names_nobody(result, filmed):
    with Simulation(style=result["style"], arguments={"phase": "phaco"}) as simulation:
        frame = simulation.draw()
    real, ours = (x.stylized[population.classes_of(x) == SCLERA].mean(0) for x in (filmed[0], frame))
    assert ours[2] / ours[0] == pytest.approx(real[2] / real[0], abs=0.08)
    assert frame.raw.shape[1] == pytest.approx(960, abs=16)
    for path in (result["style"], result["report"]):
        with open(path, "rb") as file:  # noqa: PTH123
            assert b"Jane Doe" not in file.read()


@pytest.mark.slow
@pytest.mark.xfail(strict=True, reason="the network was trained on lids with crisp margins, and misplaces soft ones")
def test_the_network_gives_the_roll(result):
    assert np.mean(result["clinic"]["microscope"]["roll"]) == pytest.approx(TRUTH["roll"], abs=10)


@pytest.mark.slow
def test_true_masks_give_the_roll_closely(filmed):
    eyes = [find_eye(frame.stylized, population.classes_of(frame)) for frame in filmed[::2]]
    assert fit_opening(eyes).roll == pytest.approx(TRUTH["roll"], abs=2)


@pytest.mark.slow
def test_the_network_finds_the_classes_of_a_patient_that_it_has_not_seen(filmed):
    for frame in filmed[::5]:
        found, truth = find_classes(frame.stylized), population.classes_of(frame)
        for value in (SCLERA, IRIS, PUPIL):
            assert ((found == value) & (truth == value)).sum() > 0.75 * ((found == value) | (truth == value)).sum()


@pytest.mark.parametrize(
    ("frames", "says"),
    [
        ([image(240, 320, seed)[0] for seed in range(6)], "in 0 of the 6 frames"),
        ([title_card(320, 240)] * 4, "in 0 of the 4 frames"),
        ([np.zeros((240, 320, 3), np.uint8)] * 3, "in 0 of the 3 frames"),
        ([rings(textured=False)[0] // np.uint8([1, 2, 3])] * 3, "in 0 of the 3 frames"),
        ([rings()[0]], "at least 3 frames"),
        ([image(40, 60)[0]] * 3, "too small"),
    ],
)
def test_what_shows_no_eye_is_refused_and_nothing_is_written(frames, says, tmp_path):
    (tmp_path / "frames").mkdir()
    for number, frame in enumerate(frames):
        write_image(tmp_path / f"frames/{number}.png", frame)
    with pytest.raises(sn.InputError, match=says):
        sofa_plugin.match(tmp_path / "frames", tmp_path / "out/clinic.style")
    assert not (tmp_path / "out").exists()


def test_an_earlier_style_is_kept(surreal, tmp_path):
    (tmp_path / "clinic.style").write_text("mine")
    assert_one_line(surreal("match", "video.mp4", "--out", "clinic.style"), "--overwrite")
    assert_one_line(surreal("match", "video.mp4", "--out", "clinic.style/a.style"), "is no folder")


def test_what_is_far_off_is_named():
    alike = {"real_area": 0.2, "matched_area": 0.22, "real_colour": [90, 80, 70], "matched_colour": [95, 80, 70]}
    measures = {"sclera": alike, "iris": alike | {"matched_area": 0.1}, "pupil": alike | {"real_colour": [9, 80, 70]}}
    assert misses(measures, 1.25, 15) == [
        "The iris takes 20% of the real frames, but 10% of the matched ones.",
        "The colour of the pupil is 86 levels off.",
    ]


@pytest.mark.parametrize("height", [360, 720])
def test_circles_blur_and_noise_have_their_known_values(height):
    frame, mask = rings(height)
    eye = find_eye(sn.Optics(blur=2.5 * height / 720, grain=6 * height / 720)(frame), mask)
    assert (eye.limbus.radius, eye.pupil.radius) == pytest.approx((0.3 * height, 0.2 * height), abs=1)
    assert abs(eye.limbus.centre - complex(0.6, 0.45) * height) < 0.5
    assert edge_blur(eye) == pytest.approx(2.5, rel=0.15) and noise(eye) == pytest.approx(6, rel=0.1)


@pytest.mark.parametrize("grain", [3, 8])
def test_the_grain_is_found_behind_compression(grain):
    frame, mask = rings(720)
    eye = find_eye(sn.Optics(blur=2, grain=grain, compression=COMPRESSION)(frame), mask)
    assert before_compression([noise(eye)])[0] == pytest.approx(grain, rel=0.2)


def test_a_drawing_is_no_eye_whatever_its_mask_says():
    assert find_eye(*rings()) and not find_eye(*rings(textured=False))


def test_bars_are_cut_but_a_dark_field_is_not():
    field = np.random.default_rng(0).integers(0, 14, (5, 200, 300, 3), np.uint8)
    assert picture_area(list(field)) == (slice(0, 200), slice(0, 300))
    boxed = np.pad(field + 40, [(0, 0), (20, 30), (0, 0), (0, 0)], constant_values=16)
    assert picture_area(list(boxed)) == (slice(22, 218), slice(0, 300))


@pytest.mark.parametrize(("length", "suffix"), [(200, "mp4"), (3200, "mp4"), (3200, "ts")])
def test_a_video_is_sampled_from_end_to_end(length, suffix, tmp_path):
    with av.open(tmp_path / f"a.{suffix}", "w") as container:
        stream = container.add_stream("libx264", 25, {"g": "25", "preset": "veryfast"}, width=32, height=32)
        for number in range(length):
            grey = np.full((32, 32, 3), 250 * number // length, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(grey)))
        container.mux(stream.encode())
    levels = [frame.mean() for frame in VideoFile(tmp_path / f"a.{suffix}").sample(11)]
    assert levels == pytest.approx(np.linspace(0, 249, 11), abs=5)


@pytest.mark.long
def test_another_clinic_is_matched_with_no_option(real_data, tmp_path):
    result = sofa_plugin.match(real_data / "cataract1k-video/frames", tmp_path)
    assert result["eyes"] > 100 and result["doubts"] == [NO_HANDS]
