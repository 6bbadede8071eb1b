"""What the author of a task may get wrong."""

import json

import numpy as np
import pytest

from sofa_plugin.procedures import Hand, Phase, Task, through
from surreal_native import InputError

PHASE = Phase("insert", 1, "needle", through((0, 0, 0, 0), (1, 20, 0, -10)))


def sheet_of(phase=PHASE, **methods):
    task = type("Own", (Task,), {"progress": lambda self: 0.5, **methods})([phase], Hand(np.zeros(3), 0, 0.5))
    while not task.finished:
        task.step(0.1)
    return task.score_sheet()


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        ({"progress": lambda self: 80}, "from 0 to 1, got 80"),
        ({"progress": lambda self: np.nan}, "got nan"),
        ({"progress": lambda self: None}, "got None"),
        ({"touching": lambda self, hand: "nerve"}, r"touch_costs, got \['nerve'\]"),
        ({"measures": lambda self: {"phases": 1}}, "got 'phases'"),
        ({"phase": PHASE._replace(seconds=0)}, "the seconds of insert"),
        ({"phase": PHASE._replace(script=lambda time: (1, 2, 3))}, "must return a Move"),
    ],
)
def test_a_mistake_is_named(mistake, says):
    with pytest.raises(InputError, match=says):
        sheet_of(**mistake)


def test_keyframes_in_seconds_are_refused():
    with pytest.raises(InputError, match="from 0 to 1"):
        through((0, 0, 0, 0), (3, 1, 0, 0))


def test_numpys_numbers_become_pythons():
    sheet = sheet_of(measures=lambda self: {"cut": np.int64(3), "none": None}, penalty=lambda self, _: np.float32(2))
    assert json.loads(json.dumps(sheet)) == sheet and (sheet["cut"], sheet["score"]) == (3, 48)
