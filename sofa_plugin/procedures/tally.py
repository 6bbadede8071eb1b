"""What the score sheet of every task holds: each phase's time, path and progress, and the touches."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sofa_plugin.procedures.pose import Array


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
