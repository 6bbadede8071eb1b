"""A task's phases, and the scripts that move the instruments through them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from surreal_native import InputError, as_number


class Move(NamedTuple):
    """What a script asks of a hand at one moment.

    Attributes:
        tip: x, y and z of the tip's goal, in the task's coordinates.
        active: whether the instrument cuts, injects, grasps or aspirates.

    Example:
        >>> from sofa_plugin.procedures import Move
        >>> def lower(time):
        ...     return Move((0, 0, 10 * (1 - time)), active=time > 0.9)
    """

    tip: Sequence[float]
    active: bool = False


type Script = Callable[[float], Move]


class Phase(NamedTuple):
    """One part of a task.

    Attributes:
        name: as the score sheet, the recordings and the data sets give it.
        seconds: how long its script takes, at a pace of 1.
        tool: the name of the main hand's instrument.
        script: gives the main hand's `Move` for a time from 0, the phase's start, to 1, its end. It is None in a
            task that overrides `scripted_move`.
        hint: what to do, in a sentence, for whoever practises.
        second_tool: the name of the second hand's instrument, if it has one.
        second_script: moves the second hand, also during practice. Without one, that waits outside its port.

    Example:
        >>> from sofa_plugin.procedures import Phase, through
        >>> phase = Phase("biopsy", 2, "needle", through((0, 0, 0, 9), (1, 0, 0, 0)), "Push the needle in.")
    """

    name: str
    seconds: float
    tool: str
    script: Script | None
    hint: str = ""
    second_tool: str | None = None
    second_script: Script | None = None


def through(*keyframes: tuple[float, float, float, float], active: tuple[float, float] | None = None) -> Script:
    """Makes a script that eases the tip from each keyframe to the next.

    Args:
        keyframes: each a time, from 0 to 1 over the phase, and the tip's x, y and z.
        active: the first and the last time at which the instrument is active.

    Returns:
        A function from a time to a `Move`.

    Example:
        >>> from sofa_plugin.procedures import through
        >>> script = through((0, 0, 0, 10), (1, 4, 0, 0), active=(0.8, 1))
        >>> script(0.5)
        Move(tip=(2.0, 0.0, 5.0), active=False)
    """
    if {len(keyframe) for keyframe in keyframes} != {4} or any(a[0] > b[0] for a, b in pairwise(keyframes)):
        raise InputError(f"keyframes must each be (time, x, y, z), in the order of time, got {keyframes}")
    times, *coordinates = np.array(keyframes, float).T
    if times[0] < 0 or times[-1] > 1.1:  # the phase may cut the last motion a little short
        raise InputError(f"keyframes' times must be from 0 to 1, as shares of the phase, got {times.tolist()}")
    order = np.arange(len(times))

    def script(time: float) -> Move:
        index, part = divmod(float(np.interp(time, times, order)), 1)
        eased = index + part * part * (3 - 2 * part)
        tip = tuple(float(np.interp(eased, order, values)) for values in coordinates)
        return Move(tip, active is not None and active[0] <= time <= active[1])

    return script


def select(phases: Sequence[Phase], first: str | None, last: str | None) -> range:
    """The indices from the first phase to the last, which are given by name."""
    names = [phase.name for phase in phases]
    if not names or len(set(names)) < len(names):
        raise InputError(f"a task must have phases with different names, got {names}")
    for phase in phases:
        as_number(f"the seconds of {phase.name}", phase.seconds, 1e-3, 1e6)
    start = 0 if first is None else names.index(phase_named(first, names))
    end = len(names) - 1 if last is None else names.index(phase_named(last, names))
    if end < start:
        raise InputError(f"the last phase, {names[end]}, comes before the first, {names[start]}")
    return range(start, end + 1)


def phase_named(given: str, names: Sequence[str]) -> str:
    """Any beginning of a name that no other has will do."""
    beginning = str(given).lower().replace("-", "_")
    found = [given] if given in names else [name for name in names if name.lower().startswith(beginning)]
    if not found:
        raise InputError(f"there is no phase {given!r}; the scene has {', '.join(names) or 'none'}")
    if len(found) > 1:
        raise InputError(f"the phase must be one of {', '.join(names)}, got {given!r}")
    return found[0]
