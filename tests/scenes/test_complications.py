"""Each mechanism of the cataract operation by cause and effect, and what the score makes of it."""

import cmath
import csv

import cheats
import numpy as np
import pytest
from operating import AXIS, events, move, only, run, tear_by_mouse

import sofa_plugin
from sofa_plugin.scenes.operation.complications import COMPLICATIONS

pytestmark = pytest.mark.slow

RESCUES = {
    "leaking_wound": "wound_sealed",
    "runaway_tear": "tear_rescued",
    "iris_damage": "iris_reposited",
    "wound_burn": "wound_sealed",
    "zonular_dialysis": "tension_ring",
    "posterior_capsule_rupture": "vitreous_cleared",
    "dropped_nucleus": "vitreous_cleared",
    "decentred_implant": "implant_centred",
}


def long_unless(names, *quick):
    return [x if x in quick else pytest.param(x, marks=pytest.mark.long) for x in names]


@pytest.mark.parametrize("name", long_unless(COMPLICATIONS, "decentred_implant"))
def test_a_scripted_complication_lasts_and_its_rescue_gains(name):
    scores = []
    for rescue in (False, True):
        with only(COMPLICATIONS[name].phase, complication=name, rescue=rescue) as simulation:
            scores.append(run(simulation)["score"])
            assert name in events(simulation) and (RESCUES[name] in events(simulation)) == rescue
    assert scores[0] < 70 and (scores[1] > scores[0] or name == "dropped_nucleus")


@pytest.mark.long
@pytest.mark.parametrize("name", COMPLICATIONS)
def test_the_whole_operation_goes_on_after_a_complication(name):
    with sofa_plugin.Simulation(
        "cataract", (64, 36), 7, arguments={"complication": name, "rescue": True}
    ) as simulation:
        sheet = run(simulation)
    assert name in [event["name"] for event in sheet["events"]] and sheet["phases"][-1]["done"]


def test_an_event_is_in_recordings_and_data_sets_with_its_time_and_place(tmp_path):
    arguments = {"last": "incision", "complication": "leaking_wound", "gaze_x": 0, "gaze_y": 0, "hand": "right"}
    sofa_plugin.record(out=tmp_path / "run", size=(64, 48), fps=5, arguments=arguments)
    recording = sofa_plugin.Recording(tmp_path / "run")
    ((index, event),) = recording.events
    assert (event.name, event.phase) == ("leaking_wound", "incision") and abs(
        complex(*event.place[:2]) - 5.5 * AXIS
    ) < 1.5
    assert recording[index - 1].time < event.time <= recording[index].time + 1e-6
    assert recording[index - 1].events == () and recording[-1].events == (event,)
    assert (
        max(np.linalg.norm(frame.instruments["second"].force) for frame in recording if "second" in frame.instruments)
        > 1000
    )
    assert [row["event"] for row in csv.DictReader((tmp_path / "run/events.csv").open())] == ["leaking_wound"]
    entries = {"count": 3, "patients": 1, "size": (64, 48), "splits": {"train": 1}, "arguments": arguments}
    sofa_plugin.make_dataset(tmp_path / "set", workers=1, **entries)
    rows = csv.DictReader((tmp_path / "set/frames.csv").open())
    assert [row["events"] for row in rows][::2] == ["", "leaking_wound"]


def test_a_hard_lens_takes_several_times_the_energy():
    def energy(grade):
        with only("phaco", grade=grade, pace=2) as simulation:
            sheet = run(simulation)
        assert sheet["score"] > 85
        return sheet["ultrasound_energy"]

    assert energy(5) > 4 * energy(1)


@pytest.mark.parametrize(("height", "ruptures"), [(-6.3, False), (-7.3, True)])
def test_ultrasound_at_the_back_of_the_capsule_ruptures_it_and_irrigation_drops_the_nucleus(height, ruptures):
    with only("phaco", scripted=False) as simulation:
        move(simulation, 0, 0, 12, -2.7, False)
        move(simulation, 0, 0, 70, height)
        assert ({"posterior_capsule_rupture", "dropped_nucleus"} <= {*events(simulation)}) == ruptures


def test_an_unfinished_operation_does_not_pass():
    with only("irr", last="implantation", pace=2) as simulation:
        sheet = run(simulation, 70)
    assert sheet["phases"][0]["done"] and not sheet["finished"] and 20 <= sheet["score"] <= 40


def test_a_rupture_can_be_plugged_during_hydrodissection():
    with only("hydro", scripted=False) as simulation:
        move(simulation, 0, 0, 20, -9, False)
        simulation.procedure.take("cannula")
        move(simulation, 0, 0, 15, -3)
        assert events(simulation) == ["posterior_capsule_rupture", "rupture_plugged"]


@pytest.mark.long
def test_the_scripts_tremor_is_no_stab_at_a_slow_pace():
    with only("incision", pace=0.15, tremor=0.06) as simulation:
        assert run(simulation)["score"] > 95


def test_viscoelastic_in_the_hole_keeps_the_nucleus_up():
    with only("phaco", scripted=False) as simulation:
        task = simulation.procedure
        move(simulation, 0, 0, 12, -2.7, False)
        move(simulation, 0, 0, 8, -7.3)
        assert "plug" in task.hint
        task.take("cannula")
        move(simulation, 0, 0, 45, -3)
        assert "vitrector" in task.hint
        task.take(None)
        move(simulation, 0, 0, 120, -3, False)
        assert events(simulation) == ["posterior_capsule_rupture", "rupture_plugged"]


@pytest.mark.parametrize("pedal", [1, 2])
def test_a_chop_needs_the_tip_to_hold_the_nucleus(pedal):
    with only("phaco", scripted=False, grade=3) as simulation:
        task, far = simulation.procedure, 2.4 * AXIS * cmath.exp(-2.4j)
        task.hold([*far.real * np.array([1, far.imag / far.real]), -2.7], hand="second")
        task.set_pedal(pedal)
        move(simulation, 0, 0, 14, -2.7)
        move(simulation, 0, 0, 12, -4.6)
        move(simulation, far, far, 6, -4.6, hand="second")
        move(simulation, far, 0.35 * far, 20, -4.6, hand="second")
        assert task.state()["cracks"] == (2 if pedal == 2 else 0)


@pytest.mark.parametrize(("zonules", "tears"), [(1, False), (0.4, True)])
def test_a_push_that_a_sound_zonule_stands_tears_a_weak_one(zonules, tears):
    with only("phaco", scripted=False, grade=3, zonules=zonules) as simulation:
        move(simulation, 2 * AXIS, 2 * AXIS, 12, -2.7, False)
        move(simulation, 2 * AXIS, 2 * AXIS, 4, -4.4, False)
        move(simulation, 2 * AXIS, -2 * AXIS, 45, -4.4, False)
        assert ("zonular_dialysis" in events(simulation)) == tears


def test_the_zonule_is_unloaded_once_the_nucleus_is_gone():
    with only("phaco", scripted=False, grade=3, last="implantation") as simulation:
        move(simulation, 2 * AXIS, 2 * AXIS, 12, -2.7, False)
        move(simulation, 2 * AXIS, 2 * AXIS, 4, -4.4, False)
        move(simulation, 2 * AXIS, 0, 12, -4.4, False)
        assert abs(simulation.procedure.field.phaco.drag) > 0.7
        simulation.procedure.skip()
        run(simulation, 2)
        assert simulation.procedure.field.phaco.drag == 0 and "dragging" not in simulation.procedure.hint


def test_the_iris_gives_way_and_comes_back():
    with only("visco", scripted=False, pupil=4) as simulation:
        state = simulation.root.Mechanics.Iris.state
        rest, shifts = state.position.value.copy(), []
        for place in (-2.45 * AXIS, 0):
            move(simulation, 0, 0, 15, -2.6, False)
            move(simulation, 0, place, 15, -3.1 if place else -2.6, False)
            run(simulation, 8)
            shifts.append(np.linalg.norm(state.position.value - rest, axis=1).max())
        assert shifts[0] > 0.3 and shifts[1] < 0.1 and not events(simulation)


@pytest.mark.parametrize("name", long_unless(cheats.CHEATS, *list(cheats.CHEATS)[:3]))
def test_a_cheat_scores_40_at_most(name, long):
    phase, arguments, motions = cheats.CHEATS[name]
    with cheats.operation(0, phase, scripted=False, **arguments) as simulation:
        assert cheats.play(simulation, motions, 15 if long else 5)["score"] <= 40


@pytest.mark.long
def test_an_opening_off_centre_loses_and_waiting_does_not_gain():
    scores = []
    with only("caps", scripted=False, pace=0.5) as simulation:
        for wait, centre in ((0, 0), (300, 0), (0, 0.6)):
            simulation.reset()
            run(simulation, wait)
            sheet = tear_by_mouse(simulation, 2.6 - centre / 6, centre)
            scores.append(sheet["score"])
    assert sheet["opening_offset_mm"] == pytest.approx(0.6, abs=0.15)
    assert scores[0] > 90 and scores[1] <= scores[0] and scores[2] < scores[0] - 8


@pytest.mark.long
@pytest.mark.parametrize("case", ["hard_lens", "small_pupil", "weak_zonules", "difficult"])
def test_each_case_can_be_done(case):
    with sofa_plugin.Simulation("cataract", (64, 36), 3, arguments={"case": case}) as simulation:
        assert run(simulation)["score"] >= 85
