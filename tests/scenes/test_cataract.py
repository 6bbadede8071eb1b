import cv2
import numpy as np
import pytest
from images import CLASSES

import surreal_native as sn
from sofa_plugin import Simulation
from sofa_plugin.installation import BUNDLED

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def eye():
    """The first frame, each label's class, and the points of a few parts."""
    with Simulation(
        "cataract",
        (960, 540),
        arguments={"pupil": 7.4, "gaze_x": 0, "gaze_y": 0, "zoom": 1, "aim_x": 0, "aim_y": 0, "roll": 0, "drift": 0},
    ) as simulation:
        frame = next(simulation.frames(1))
        parts = simulation.root.Eye
        points = {name: parts.getChild(name).model.position.value for name in ("Cornea", "Sclera")}
        points["Lens"] = simulation.root.Mechanics.Lens.state.position.value
        return frame, {label.id: label.class_name for label in simulation.labels if not label.see_through}, points


def test_every_class_of_the_style_is_seen(eye):
    frame, classes, _ = eye
    assert {classes[value] for value in np.unique(frame.labels)} == set(CLASSES.values())


def test_it_has_the_size_of_an_eye(eye):
    frame, classes, points = eye
    apex = points["Cornea"][:, 2].max()
    assert apex - points["Sclera"][:, 2].min() == pytest.approx(24.2)
    assert np.ptp(points["Cornea"][:, 0]) == pytest.approx(11.6)
    assert np.linalg.norm(points["Cornea"] - [0, 0, apex - 7.7], axis=1) == pytest.approx(7.7)
    assert apex - points["Lens"][:, 2].max() == pytest.approx(3.0)
    assert np.ptp(points["Lens"][:, 2]) == pytest.approx(4.5)
    pupil = np.isin(frame.labels, [value for value, name in classes.items() if name == "pupil"])
    distance = np.median(frame.depth[pupil])
    assert 175 < distance < 200
    assert pupil.any(0).sum() * distance / frame.camera.matrix[0, 0] == pytest.approx(7.4, abs=0.1)


def test_dimming_the_lamp_gives_no_false_colour(eye, backend):
    frame, classes, _ = eye
    stylizer = sn.Stylizer("cataract", classes, backend=backend)
    lit = [stylizer(frame.raw, frame.labels) for _ in range(3)][-1].astype(float)
    dimmed = stylizer((frame.raw * 0.8).round().astype(np.uint8), frame.labels).astype(float)
    change = dimmed - lit
    tint = change - change.mean(2, keepdims=True)
    for value in np.unique(frame.labels):
        of_its_class = np.isin(frame.labels, [other for other, name in classes.items() if name == classes[value]])
        assert np.abs(tint[of_its_class].mean(0)).max() < 3
        assert np.abs(tint[frame.labels == value]).mean() < 5


@pytest.mark.long
def test_the_seed_decides_the_run():
    def last(seed):
        with Simulation("cataract", (128, 72), seed) as simulation:
            return list(simulation.frames(20))[-1].stylized

    assert np.array_equal(last(1), last(1))
    assert not np.array_equal(last(1), last(2))


def mean_colours(phase="incision", steps=0, **traits):
    """Of each class in the stylized frame."""
    with Simulation("cataract", (320, 180), arguments={"phase": phase, **traits}) as simulation:
        for _ in range(steps):
            simulation.step()
        frame = simulation.draw()
        ids = {x.class_name: x.id for x in simulation.labels if (frame.labels == x.id).any()}
        return {name: frame.stylized[frame.labels == value].mean(0) for name, value in ids.items()}


def test_the_stylized_pupil_reddens_as_the_lens_clears():
    cloudy, half, clear = (
        mean_colours(phase, grade=3)["pupil"] for phase in ("phaco", "irrigation_aspiration", "implantation")
    )
    assert cloudy[0] - cloudy[1] < half[0] - half[1] < clear[0] - clear[1] and clear[0] > cloudy[0] + 25
    assert clear[0] - clear[1] > cloudy[0] - cloudy[1] + 40


def test_what_only_comes_into_view_has_labels_and_keeps_out_of_practice():
    def seen(**arguments):
        with Simulation("cataract", (96, 72), 0, fps=2, arguments={"zoom": 0.7, "tape": 1, **arguments}) as simulation:
            ids = {value for frame in simulation.frames(3) for value in np.unique(frame.labels)}
            return {label.name.split("/")[-2] for label in simulation.labels if label.id in ids}

    assert {"Tape", "Fixation"} <= seen()
    assert not {"Fixation", "Rycroft", "Sponge", "Glove"} & seen(scripted=False)


def test_patients_differ_in_the_stylized_frame():
    one, other = mean_colours(iris="blue", grade=1), mean_colours(iris="brown", grade=5)
    assert one["iris"][2] - other["iris"][2] > 30
    assert np.abs(one["pupil"] - other["pupil"]).max() > 20


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"iris": "red"}, "blue, grey"),
        ({"grade": 9}, "grade"),
        ({"press": 1}, "no argument 'press'"),
        ({"phase": "i"}, "one of incision"),
        ({"phase": "phaco", "last": "caps"}, "comes before"),
        ({"scripted": "no"}, "True or False"),
    ],
)
def test_a_wrong_argument_is_named(arguments, says):
    with pytest.raises(sn.InputError, match=says):
        Simulation("cataract", (32, 18), arguments=arguments)


def test_the_organ_is_lifted_and_takes_a_photographs_colour(tmp_path):
    cv2.imwrite(
        str(tmp_path / "photo.jpg"), np.random.default_rng(0).normal([60, 150, 90], 12, (90, 90, 3)).astype(np.uint8)
    )
    with (
        pytest.warns(sn.SurrealWarning, match="Instrument"),
        Simulation("organ", (320, 180), arguments={"photo": tmp_path / "photo.jpg"}) as simulation,
    ):
        rest = simulation.root.Organ.state.position.value
        frame = simulation.draw()
        for _ in range(simulation.length):
            simulation.step()
        assert np.abs(simulation.root.Organ.state.position.value - rest).max() > 15
    assert frame.stylized[frame.labels == 1].mean(0) == pytest.approx([90, 150, 60], abs=15)


def test_the_view_file_for_sofas_guis_is_the_microscope(eye):
    with Simulation("cataract", (960, 540), camera=f"{BUNDLED['cataract']}.view") as simulation:
        camera = simulation.draw().camera
    assert camera.matrix == pytest.approx(eye[0].camera.matrix, rel=1e-5)
    assert camera.world_to_camera == pytest.approx(eye[0].camera.world_to_camera)
