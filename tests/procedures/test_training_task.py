"""A task that has nothing of the eye gets all that the cataract operation has."""

import json
import math
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from commands import result_of, table
from gymnasium.utils.env_checker import check_env
from scipy.spatial.transform import Rotation

from sofa_plugin import DataSet, Pointer, Simulation, make_dataset
from sofa_plugin.procedures import Attempt
from sofa_plugin.viewer.practice import Practice

pytestmark = pytest.mark.slow

SCENE = Path(__file__).parents[2] / "examples/training_task.py"
ENVIRONMENT = "sofa_plugin.learning.gym:SurReal/Task-v0"
PEGS = {"left": (-18, 0, 10), "middle": (0, 12, 10), "right": (18, 0, 10)}
TROCAR = np.array([25, -40, 40])


def by_hand(**settings):
    return Simulation(SCENE, (96, 54), arguments={"scripted": False}, **settings)


def test_the_script_is_recorded_and_scored(surreal, tmp_path):
    result = result_of(surreal("record", SCENE, "--size=64x36", "--fps=10", "--out=run", "--json"))
    sheet = json.loads((tmp_path / "run/score.json").read_text())
    assert sheet == result["score"] and (sheet["score"], sheet["pegs_touched"], sheet["board_touches"]) == (100, 3, 0)
    assert [phase["seconds"] for phase in sheet["phases"]] == pytest.approx([3, 3.6, 3.6])
    rows = table(tmp_path / "run/instruments.csv")
    assert [*dict.fromkeys(row["phase"] for row in rows)] == [*PEGS]
    for name, peg in PEGS.items():
        assert min(math.dist(peg, [float(row[x]) for x in "xyz"]) for row in rows if row["phase"] == name) < 1e-3


def test_a_held_probe_pivots_in_the_trocar_and_is_drawn_there():
    with by_hand() as simulation:
        simulation.procedure.hold([5, 0, 6])
        for _ in range(45):
            simulation.step()
            probe = simulation.procedure.instruments["main"]
            shaft = Rotation.from_quat(probe.orientation).apply([1, 0, 0])
            assert np.linalg.norm(np.cross(shaft, TROCAR - probe.tip)) < 1e-9
        frame = simulation.draw()
        (label,) = (label.id for label in simulation.labels if "Probe" in label.name)
    assert probe.tip == pytest.approx((5, 0, 6))
    x, y, z = frame.camera.matrix @ (frame.camera.world_to_camera @ [*(probe.tip + 5 * shaft), 1])[:3]
    assert frame.labels[round(y / z), round(x / z)] == label


def test_practice_with_the_mouse_replays_to_the_same_score(surreal, tmp_path):
    with by_hand(out=tmp_path) as simulation:
        practice, task = Practice(simulation), simulation.procedure
        assert task.hint == "left, 0%. Press on the left peg."
        for step in range(300):
            x, y, _ = PEGS[task.phase]
            if step < 60:  # the board is touched, as the keys have taken the tip too deep
                x, y = 0, 0
                simulation.send("key Z")
            elif step < 70:
                simulation.send("key X")
            elif task.phase == "middle":
                simulation.send("key G")
            simulation.send(Pointer(np.array([x, y, 90.0]), np.array([0, 0, -1.0]), True).to_event())
            simulation.step()
            practice.after_step()
    (attempt,) = practice.attempts
    assert [phase["done"] for phase in attempt["score"]["phases"]] == [True, False, True]
    assert attempt["score"]["score"] == pytest.approx(200 / 3 - 10)
    assert Attempt.load(attempt["file"]).score == attempt["score"]
    replayed = surreal("record", SCENE, "--replay", attempt["file"], "--size=32x18", "--json")
    assert result_of(replayed)["score"] == attempt["score"]


def test_a_reset_starts_again():
    with Simulation(SCENE, (64, 36), arguments={"phase": "mid", "last": "mid", "pace": 2}) as simulation:
        runs = []
        for _ in range(2):
            first = simulation.draw().raw
            while not simulation.procedure.finished:
                simulation.step()
            runs.append((first.tobytes(), simulation.procedure.score_sheet()))
            simulation.reset()
            assert simulation.procedure.score_sheet()["pegs_touched"] == 0
    assert runs[0] == runs[1] and runs[0][1]["pegs_touched"] == 1


def test_a_data_set_has_each_phase(tmp_path):
    make_dataset(tmp_path, scene=SCENE, count=3, size=(64, 36), workers=1)
    assert sorted(frame["phase"] for frame in DataSet(tmp_path)) == sorted(PEGS)


def test_an_agent_earns_the_whole_score():
    with gymnasium.make(ENVIRONMENT, scene=SCENE, observation="raw", size=(32, 24), stride=2) as environment:
        check_env(environment.unwrapped)
        info, rewards = environment.reset(seed=0)[1], []
        for _ in range(200):
            move = (PEGS[environment.unwrapped.simulation.procedure.phase] - info["goal"]) / 2
            _, reward, ended, _, info = environment.step(np.append(move.clip(-1, 1), 1).astype(np.float32))
            rewards.append(reward)
            if ended:
                break
    assert ended and [reward for reward in rewards if reward] == pytest.approx([100 / 3] * 3)
