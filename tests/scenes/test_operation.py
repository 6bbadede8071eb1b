"""The cataract operation's mechanics, its score, and who moves its instruments."""

import csv
import json
import math

import cv2
import numpy as np
import pytest
import spheres
from commands import assert_one_line, result_of
from operating import BY_MOUSE, from_above, move, only, run, tear_by_mouse
from scipy.spatial.transform import Rotation

import surreal_native as sn
from sofa_plugin import SceneError, Simulation
from sofa_plugin.scenes.operation.phases import PHASES
from sofa_plugin.viewer.practice import Practice

pytestmark = pytest.mark.slow

NAMES = [phase.name for phase in PHASES]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in (1, 10))])
def test_the_script_does_the_whole_operation_through_its_incisions(seed):
    with Simulation("cataract", (64, 36), seed) as simulation:
        operation, used = simulation.procedure, {}
        while not operation.finished:
            phase = operation.phase
            simulation.step()
            for name, tool in operation.instruments.items():
                hand = operation.field.hands[name]
                shaft = Rotation.from_quat(tool.orientation).apply([1, 0, 0])
                assert np.linalg.norm(np.cross(shaft, operation.field.globe.to_scene(hand.port) - tool.tip)) < 1e-6
                if tool.active and hand.inside:
                    used.setdefault(phase, set()).add(tool.name)
        sheet = operation.score_sheet()
        assert simulation.root.getTime() == pytest.approx(operation.duration, abs=0.1)
    tools = "keratome lancet", "cannula", "cystotome forceps", "cannula", "phaco", "aspirator", "injector"
    assert used == {phase: set(names.split()) for phase, names in zip(NAMES, tools)}
    assert all(phase["done"] for phase in sheet["phases"]) and sheet["lens_removed"] > 0.95
    assert 5 < sheet["opening_diameter_mm"] < 6 and sheet["opening_roundness"] > 0.85
    assert sheet["score"] > 90 and "not validated" in sheet["note"]


@pytest.mark.parametrize(
    "phase", [x if x == "hydrodissection" else pytest.param(x, marks=pytest.mark.long) for x in NAMES]
)
def test_any_phase_can_be_the_first_and_a_reset_repeats_it(phase):
    with only(phase) as simulation:
        first, sheet, last = simulation.draw().raw, run(simulation), simulation.draw().raw
        simulation.reset()
        assert np.array_equal(simulation.draw().raw, first)
        assert run(simulation) == sheet and np.array_equal(simulation.draw().raw, last)
    assert sheet["phases"][0]["done"]


@pytest.mark.long
def test_a_stiffer_lens_moves_less():
    def dent(stiffness, height):
        with only("hydro", scripted=False, stiffness=stiffness) as simulation:
            state = simulation.root.Mechanics.Lens.state
            rest = state.position.value
            simulation.procedure.hold([0, 0, height])
            run(simulation, 40)
            shift = state.position.value - rest
            return np.abs(shift - shift.mean(0)).max()

    soft, stiff, untouched = dent(1000, -3.6), dent(100_000, -3.6), dent(1000, -2.4)
    assert soft > 0.3 and stiff < 0.5 * soft and untouched < 1e-6


@pytest.mark.parametrize(("height", "active", "takes"), [(-2.4, True, False), (-4, False, False), (-4, True, True)])
def test_the_nucleus_is_cut_only_where_the_tip_works(height, active, takes):
    with only("phaco", scripted=False) as simulation:
        move(simulation, -1.5 + 1j, -1.5 + 1j, 14, -2.4, False)
        move(simulation, -1.5 + 1j, -1.5 + 1j, 10, height, active)
        nucleus = simulation.procedure.field.nucleus
        assert (simulation.procedure.score_sheet()["lens_removed"] > 1e-6) == takes
        assert np.all(abs(nucleus.places()[nucleus.thickness < nucleus.whole] - (-1.5 + 1j)) < 1)


def test_the_capsule_opens_along_the_path_and_its_edge_draws_back():
    with only("caps", scripted=False) as simulation:
        simulation.procedure.hold([-1, 0, -2.5])
        run(simulation, 20)
        for x in np.linspace(-1, 1, 20):
            simulation.procedure.hold([x, 0, -3.05], True)
            simulation.step()
        simulation.procedure.hold([1, 0, -2.5])
        run(simulation, 10)
        capsule = simulation.root.Mechanics.Capsule
        used = np.unique(capsule.mesh.triangles.value)
        rest, now = capsule.state.rest_position.value[used], capsule.state.position.value[used]
    first, second = np.nonzero(np.triu(np.linalg.norm(rest[:, None] - rest, axis=2) < 1e-9, 1))
    assert len(first) >= 4 and np.abs(rest[first, 1]).max() < 0.3 and np.abs(rest[first, 0]).max() < 1.2
    assert np.linalg.norm(now[first] - now[second], axis=1).max() > 0.005


def test_the_script_keeps_up_with_the_fastest_pace():
    with only("caps", pace=2) as simulation:
        assert run(simulation)["score"] > 85


def test_a_pointer_that_strays_touches_nothing():
    with only("visco", scripted=False) as simulation:
        for place in (0j, -7 + 0j, 8j, -20 + 9j, 9 + 0j, -12j, 0j):
            simulation.send(from_above(place, False))
            sheet = run(simulation, 25)
    assert not any(count for name, count in sheet.items() if name.endswith("touches"))


def test_hydrodissection_needs_the_tip_under_the_capsule():
    with only("hydro", scripted=False) as simulation:
        simulation.send(from_above(2.1j, True))
        assert run(simulation, 60)["phases"][0]["progress"] == 0


def test_the_eye_gives_way_to_a_levering_instrument_and_comes_back():
    with only("visco", scripted=False) as simulation:
        globe, shifts = simulation.root.Mechanics.Globe.state, []
        for tip in ([4, 1, -2.7], [6, -12, -1]):
            simulation.procedure.hold(tip)
            run(simulation, 45)
            shifts.append(Rotation.from_quat(globe.position.value[0, 3:]).magnitude())
    assert shifts[0] > math.radians(1) and shifts[1] < 0.02 * shifts[0]


def test_the_iris_does_not_cut_a_steep_instrument_in_two():
    with Simulation("cataract", (640, 360), 3, arguments={"phase": "irr", "scripted": False}) as simulation:
        port = simulation.procedure.field.hands["main"].port
        simulation.procedure.hold([*port[:2] * 0.5, -5.7])
        run(simulation, 40)
        labels = simulation.draw().labels
        (aspirator,) = (label.id for label in simulation.labels if "Aspirator" in label.name)
    assert cv2.connectedComponents((labels == aspirator).view(np.uint8))[0] == 2  # with the background


def test_a_shaft_does_not_press_the_iris_through_the_lens():
    with Simulation("cataract", (640, 360), 3, arguments={"phase": "irr", "pupil": 3, "scripted": False}) as simulation:
        x, y, _ = simulation.procedure.field.hands["main"].port
        simulation.procedure.hold([0.3 * x - 0.55 * y, 0.3 * y + 0.55 * x, -6.5])
        run(simulation, 40)
        labels = simulation.draw().labels
        (pupil,) = (label.id for label in simulation.labels if label.name.startswith("/Eye/Lens/Visual"))
    assert cv2.connectedComponents((labels == pupil).view(np.uint8))[0] == 2


@pytest.mark.parametrize(
    ("tip", "part"), [([-4.5, 0, -3.4], "iris"), ([0, 0, -0.2], "cornea"), ([0, 0, -7.6], "posterior_capsule")]
)
def test_a_touch_is_counted_once(tip, part):
    with only("implantation", scripted=False) as simulation:
        for place in ([0, 0, -2.7], tip):
            simulation.procedure.hold(place)
            sheet = run(simulation, 25)
    assert {name: n for name, n in sheet.items() if name.endswith("touches") and n} == {f"{part}_touches": 1}


@pytest.mark.parametrize("phase", ["caps", "hydro", "phaco", "irr"])
def test_the_eye_survives_instruments_that_are_jerked_about(phase):
    rng = np.random.default_rng(len(phase))
    with only(phase, scripted=False, pace=0.3) as simulation:
        bodies = [simulation.root.Mechanics.getChild(name).state for name in ("Lens", "Capsule", "Iris")]
        for _ in range(40):
            for hand in ("main", "second"):
                simulation.procedure.hold(rng.normal([0, 0, -4], rng.choice([1.5, 3, 100])), rng.random() < 0.8, hand)
            simulation.procedure.set_pedal(rng.uniform(0, 3))
            run(simulation, rng.integers(1, 9))
            assert all(np.abs(body.position.value - body.rest_position.value).max() < 8 for body in bodies)
        assert simulation.procedure.score_sheet()["most_decentration_mm"] < 3


@pytest.mark.parametrize("phase", NAMES)
def test_each_phase_can_be_done_with_a_pointer(phase):
    with only(phase, scripted=False, pace=0.4) as simulation:
        BY_MOUSE[phase](simulation)
        sheet = simulation.procedure.score_sheet()
        assert simulation.procedure.finished and sheet["phases"][0]["done"] and sheet["score"] > 85


@pytest.mark.long
def test_an_attempt_replays_to_the_same_score(surreal, tmp_path):
    arguments = {"phase": "visco", "last": "caps", "scripted": False, "pace": 0.5}
    with Simulation("cataract", (64, 36), 3, arguments=arguments, out=tmp_path) as simulation:
        practice = Practice(simulation)
        for finish in (False, True):
            simulation.reset()
            simulation.send(from_above(0j, False))
            run(simulation, 5)
            simulation.send("key G")
            run(simulation, 25)
            if finish:
                tear_by_mouse(simulation)
            practice.before_reset()
        assert [attempt["score"]["phases"][1]["done"] for attempt in practice.attempts] == [False, True]
    for attempt in practice.attempts[1:]:
        folder = (
            tmp_path / result_of(surreal("record", "--replay", attempt["file"], "--size=32x32", "--json"))["folder"]
        )
        assert json.loads((folder / "score.json").read_text()) == attempt["score"]
    rows = list(csv.DictReader((folder / "instruments.csv").read_text().splitlines()))
    assert [*dict.fromkeys(row["instrument"] for row in rows)] == ["cannula", "cystotome", "forceps"]
    assert (rows[0]["phase"], rows[-1]["phase"]) == ("viscoelastic", "capsulorhexis")
    (tmp_path / "edited.json").write_text(
        (tmp_path / "attempt-001.json").read_text().replace('_touches": 0', '_touches": 9')
    )
    assert "does not score as" in surreal("record", "--replay", "edited.json", "--size=64x36").stderr
    assert_one_line(surreal("record", "organ", "--replay", attempt["file"]), "made in the scene cataract")
    assert_one_line(surreal("record", "--replay", folder / "score.json"), "is not an attempt")


def test_mistakes_from_python_are_named():
    with only("caps") as simulation:
        for call in ([0, 0],), ([0, 0, math.nan],), ("up",), ([0, 0, 0], True, "third"):
            with pytest.raises(sn.InputError, match=r"(tip|hand) must be .*, got"):
                simulation.procedure.hold(*call)
        with pytest.raises(sn.InputError, match="an input must be"):
            simulation.procedure.replay([[0, "main"]])
    with spheres.simulation((32, 18)) as simulation, pytest.raises(SceneError, match="no procedure"):
        simulation.procedure.skip()
