import cv2
import numpy as np
import pytest
from pictures import CLASSES

import surreal_native as sn
from sofa_plugin import Pointer, Simulation
from sofa_plugin.simulator.sources import BUNDLED


@pytest.fixture(scope="module")
def eye():
    """The first frame, each label's class, and the points of a few parts."""
    with Simulation("cataract", (960, 540)) as simulation:
        frame = next(simulation.frames(1))
        parts = simulation.root.Eye
        points = {name: parts.getChild(name).model.position.value for name in ("Cornea", "Sclera")}
        points["Lens"] = parts.Lens.state.position.value
        return frame, {label.id: label.class_name for label in simulation.labels if not label.see_through}, points


def test_every_class_of_the_style_is_seen(eye):
    frame, classes, _ = eye
    assert sorted(classes.values()) == sorted(CLASSES.values())
    assert set(np.unique(frame.labels)) == set(classes)


def test_it_has_the_size_of_an_eye(eye):
    frame, classes, points = eye
    apex = points["Cornea"][:, 2].max()
    assert apex - points["Sclera"][:, 2].min() == pytest.approx(24.2)
    assert np.ptp(points["Cornea"][:, 0]) == pytest.approx(11.6)
    assert np.linalg.norm(points["Cornea"] - [0, 0, apex - 7.7], axis=1) == pytest.approx(7.7)
    assert apex - points["Lens"][:, 2].max() == pytest.approx(3.0)
    assert np.ptp(points["Lens"][:, 2]) == pytest.approx(4.5)
    pupil = frame.labels == next(value for value, name in classes.items() if name == "pupil")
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
    for value in classes:
        assert np.abs(tint[frame.labels == value].mean(0)).max() < 3
        assert np.abs(tint[frame.labels == value]).mean() < 5


def dent(**arguments):
    """How far the lens and its capsule are out of shape after a second, and how far the lens has moved as a whole."""
    with Simulation("cataract", (32, 18), arguments=arguments) as simulation:
        states = simulation.root.Eye.Lens.state, simulation.root.Eye.Lens.Capsule.state
        rest = [state.position.value for state in states]
        list(simulation.frames(32))
        lens, capsule = (state.position.value - start for state, start in zip(states, rest))
    return np.abs(lens - lens.mean(0)).max(), np.abs(capsule - capsule.mean(0)).max(), np.linalg.norm(lens.mean(0))


def test_the_instrument_deforms_lens_and_capsule():
    soft, stiff, untouched = dent(), dent(stiffness=100_000), dent(press=-0.2)
    assert min(soft[:2]) > 0.25
    assert stiff[0] < soft[0] and stiff[2] > soft[2]
    assert max(untouched) < 1e-6


def test_the_lens_springs_back_after_a_whole_round():
    with Simulation("cataract", (32, 18), fps=5) as simulation:
        state = simulation.root.Eye.Lens.state
        rest = state.position.value
        moved = [np.abs(state.position.value - rest).max() for _ in simulation.frames(32)]
    assert 0.4 < max(moved) < 0.8
    assert moved[-1] < 0.02


def test_the_seed_decides_the_run():
    def last(seed):
        with Simulation("cataract", (128, 72), seed) as simulation:
            return list(simulation.frames(20))[-1].stylized

    assert np.array_equal(last(1), last(1))
    assert not np.array_equal(last(1), last(2))


def test_the_lens_survives_a_mouse_that_is_jerked_about():
    rng = np.random.default_rng(0)
    with Simulation("cataract", (64, 36)) as simulation:
        camera, state = simulation.draw().camera, simulation.root.Eye.Lens.state
        rest, moved = state.position.value, []
        for _ in range(15):
            simulation.send(Pointer(*camera.ray(*rng.normal([32, 18], 4)), rng.random() < 0.8).to_event())
            for _ in range(rng.integers(1, 20)):
                simulation.step()
                moved.append(np.abs(state.position.value - rest).max())
    assert 0.3 < max(moved) < 1.2


def test_the_organ_is_pressed_and_takes_a_photographs_colour(tmp_path):
    cv2.imwrite(
        str(tmp_path / "photo.jpg"), np.random.default_rng(0).normal([60, 150, 90], 12, (90, 90, 3)).astype(np.uint8)
    )
    with (
        pytest.warns(sn.SurrealWarning, match="Instrument"),
        Simulation("organ", (320, 180), arguments={"photo": tmp_path / "photo.jpg"}) as simulation,
    ):
        rest = simulation.root.Organ.state.position.value
        frame = list(simulation.frames(48))[-1]
        assert 3 < np.abs(simulation.root.Organ.state.position.value - rest).max() < 15
    assert frame.stylized[frame.labels == 1].mean(0) == pytest.approx([90, 150, 60], abs=15)


def test_the_view_file_for_sofas_guis_is_the_microscope(eye):
    with Simulation("cataract", (960, 540), camera=BUNDLED / "cataract.py.view") as simulation:
        camera = simulation.draw().camera
    assert camera.matrix == pytest.approx(eye[0].camera.matrix, rel=1e-5)
    assert camera.world_to_camera == pytest.approx(eye[0].camera.world_to_camera)
