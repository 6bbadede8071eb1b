"""The kit's parts, which need no SOFA."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from commands import python

from sofa_plugin.procedures import Attempt, Hand, Phase, Pose, Task, through
from surreal_native import InputError

REACH = through((0, 20, 0, -10), (1, 20, 0, -10))


class Insertion(Task):
    def begin(self):
        self.completed = []

    def complete(self, phase):
        self.completed.append(phase)

    def progress(self):
        return np.float32(self.hands["main"].reach > 20)


def insertion(names=("a",), **options):
    return Insertion([Phase(name, 2, "needle", REACH) for name in names], Hand([0, 0, 0], 0, 0.5), **options)


def run(task, steps=200):
    for _ in range(steps):
        task.step(1 / 30)


@pytest.mark.parametrize(
    ("limits", "goal", "tip"),
    [
        ({"floor": -4}, (20, 0, -10), (20, 0, -4)),
        ({"cavity": 12}, (20, 0, -3), (12, 0, -3)),
        ({"steepest": math.pi / 4}, (5, 0, -10), (5, 0, -5)),
        ({"widest": math.atan2(3, 4)}, (6, 8, -2), (8, 6, -2)),
    ],
)
def test_a_tip_stops_at_its_limits(limits, goal, tip):
    hand = Hand([0, 0, 0], 0, 0.5, **limits)
    for _ in range(100):
        hand.move("needle", np.array(goal), False, 1 / 30)
    assert hand.tip == pytest.approx(tip)


def test_an_instrument_leaves_before_the_next_comes_in():
    phases = [Phase(tool, 3, tool, REACH) for tool in ("knife", "needle")]
    task = Insertion(phases, Hand([0, 0, 0], 0, 0.5), Hand([0, 9, 0], 0, 0.5))
    while task.hands["main"].tool == "knife":
        task.step(1 / 30)
    assert task.phase == "needle" and task.hands["main"].reach == pytest.approx(-10)
    run(task, 60)
    assert task.instruments.keys() == {"main"} and task.instruments["main"].tip == pytest.approx((20, 0, -10))


def test_scripts_are_in_the_tasks_coordinates_and_holds_in_the_scenes():
    task = insertion(pose=Pose((0, 0, 1, 0), (100, 0, 0)))  # half a turn about z
    run(task, 50)
    assert task.instruments["main"].tip == pytest.approx((80, 0, -10))
    task = insertion(pose=task.pose)
    task.hold([90, 3, -5])
    run(task)
    assert task.hands["main"].tip == pytest.approx((10, -3, -5))


def test_phases_before_the_first_and_skipped_ones_are_completed():
    task = insertion(["peg", "peg_two", "peg_three"], phase="peg-tw")
    assert task.durations == {"peg_two": 2, "peg_three": 2.6}
    task.skip()
    run(task)
    assert task.completed == ["peg", "peg_two"] and task.finished
    assert json.loads(json.dumps(task.score_sheet()))["score"] == 50


def test_a_whole_name_wins_over_a_beginning():
    assert insertion(["peg_two", "peg"], phase="peg").phase == "peg"


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: insertion(["a", "a"]), r"different names, got \['a', 'a'\]"),
        (lambda: insertion([]), "must have phases"),
        (lambda: insertion(pace=9), "pace .* 9"),
        (lambda: insertion().hold([0, 0, 0], hand="second"), "hand must be main, got 'second'"),
        (lambda: insertion().replay([[0, "second", 0, 0, 0, True]]), "an input must be"),
        (lambda: Hand([0, 0, 0], 0, 30), "entry, in radians.* 30"),
        (lambda: through((0, (1, 2, 3))), r"\(time, x, y, z\)"),
        (lambda: through((1, 0, 0, 0), (0, 0, 0, 0)), "order of time"),
    ],
)
def test_a_mistake_is_named(call, says):
    with pytest.raises(InputError, match=says):
        call()


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"version": 4}, "version must be from 1 to 3, got 4"),
        ({"version": 2}, "no dt"),
        ({"frames": 0}, "frames"),
        ({"fps": math.nan}, "fps"),
        ({"seed": "1"}, "seed"),
        ({"inputs": [1]}, "inputs"),
        ({"scene": None}, "scene"),
    ],
)
def test_a_damaged_attempt_is_refused(change, says, tmp_path):
    content = json.loads((Path(__file__).parents[1] / "data/version1.attempt-30fps.json").read_text())
    (tmp_path / "a.json").write_text(json.dumps(content | change))
    with pytest.raises(InputError, match=f"is not an attempt.*{says}"):
        Attempt.load(tmp_path / "a.json")


def test_only_a_task_needs_scipy():
    code = "import sys; from sofa_plugin import Simulation, on_step; from sofa_plugin.procedures import Attempt"
    assert python(code + "; print('scipy' in sys.modules)") == "False"


def test_an_attempt_may_be_kept_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    attempt = Attempt(2, "cataract", {}, seed=0, fps=30, frames=1, score={}, inputs=[], dt=0.1)
    assert attempt.save("~/attempts") == tmp_path / "home/attempts/attempt-001.json"
    assert Attempt.load("~/attempts/attempt-001.json") == attempt
