"""What the score sheet of every task holds: each phase's time, path and progress, the touches, and the faults."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sofa_plugin.procedures.pose import Array

LEAST_POINTS = 0.05  # a smaller loss is not listed


class Fault(NamedTuple):
    """One reason for lost points.

    Attributes:
        item: the part of the score sheet that it belongs to, such as "wound".
        name: what went wrong, in a few words. It tells the fault from the others, so it stays the same as points grow.
        points: how many it costs by now.
        advice: what to do instead.
        place: where, in the task's coordinates. By default it is the main tip.

    Example:
        >>> from sofa_plugin.procedures import Fault
        >>> fault = Fault("damage", "The needle bent", 10, "Push along the needle's axis.")
    """

    item: str
    name: str
    points: float
    advice: str = ""
    place: Sequence[float] | Array | None = None


@dataclass
class Record:
    name: str
    seconds: float = 0
    path_mm: float = 0  # of the tips, beyond their ports
    progress: float = 0


class Tally:
    def __init__(self, phases: Iterable[str], parts: Iterable[str]) -> None:
        self.records = {name: Record(name) for name in phases}
        self.touches = dict.fromkeys(parts, 0)
        self.faults: list[dict[str, Any]] = []  # as the score sheet has them
        self._moments: dict[str, dict[str, Any]] = {}
        self._tips: Mapping[str, Array] = {}
        self._contacts: set[tuple[str, str]] = set()

    def note(
        self, phase: str, dt: float, progress: float, tips: Mapping[str, Array], contacts: set[tuple[str, str]]
    ) -> None:
        """After a step. A contact is a hand and a part, and counts once for as long as it lasts."""
        record = self.records[phase]
        record.seconds += dt
        record.progress = progress
        record.path_mm += sum(math.dist(tip, self._tips[name]) for name, tip in tips.items() if name in self._tips)
        for _, part in contacts - self._contacts:
            self.touches[part] += 1
        self._tips = tips
        self._contacts = contacts

    def charge(self, faults: Iterable[Fault], time: float, phase: str) -> None:
        """These are all that stand now, with their places in the scene. Each keeps the moment at which it first did."""
        self.faults = []
        for item, name, points, advice, place in faults:
            assert place is not None
            moment = self._moments.setdefault(name, {"time": time, "phase": phase, "place": [*map(float, place)]})
            self.faults.append({"item": item, "name": name, "points": float(points), "advice": advice, **moment})
