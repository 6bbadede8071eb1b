"""The score sheet."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from sofa_plugin.procedures.procedure import NOT_VALIDATED
from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.operation.field import Field
from sofa_plugin.scenes.operation.hand import Hand

TOUCHES = {"iris": 6, "cornea": 6, "posterior_capsule": 15}  # the points that each costs
CLEAR_CORNEA = 5.1  # its radius
DIAMETERS, ROUND = (5, 6), 0.8


@dataclass
class Record:
    name: str
    seconds: float = 0
    path_mm: float = 0  # of the tips, within the eye
    progress: float = 0


def touching(hand: Hand, pupil_radius: float) -> set[str]:
    x, y, z = hand.tip
    radius = math.hypot(x, y)
    tests = {
        "iris": radius > pupil_radius and abs(z - anatomy.iris_height(radius)) < 0.25,
        "cornea": hand.reach > 2.2 and z > anatomy.cornea_height(min(radius, CLEAR_CORNEA)) - anatomy.CORNEA_THICKNESS,
        "posterior_capsule": radius < anatomy.LENS_RADIUS and z < anatomy.lens_back(radius) + 0.15,
    }
    return {name for name, touched in tests.items() if touched and hand.inside}


class Score:
    def __init__(self, field: Field, phases: list[str]) -> None:
        self._field, self._records = field, {name: Record(name) for name in phases}
        self._tips: dict[str, Any] = {}
        self._touching: set[tuple[str, str]] = set()
        self._touches = dict.fromkeys(TOUCHES, 0)
        self._steps, self._decentration, self._most_decentration = 0, 0.0, 0.0  # the second is a sum
        self._opening: tuple[float, float] | None = None
        self._removed = 0.0

    def note(self, phase: str, dt: float, removed: float) -> None:
        """After a step of a phase, in which the instruments took this share of the lens."""
        field, record = self._field, self._records[phase]
        tips = {name: hand.tip for name, hand in field.hands.items() if hand.inside}
        record.seconds, record.progress = record.seconds + dt, field.progress(phase)
        record.path_mm += sum(math.dist(tips[name], self._tips[name]) for name in tips if name in self._tips)
        now = {(name, part) for name, hand in field.hands.items() for part in touching(hand, field.patient.pupil / 2)}
        for _, part in now - self._touching:
            self._touches[part] += 1
        self._tips, self._touching, self._removed = tips, now, self._removed + removed
        self._steps, self._decentration = self._steps + 1, self._decentration + field.globe.decentration
        self._most_decentration = max(self._most_decentration, field.globe.decentration)
        if phase == "capsulorhexis":
            self._opening = field.capsule.opening()

    def sheet(self) -> dict[str, Any]:
        records, off_centre = self._records.values(), self._decentration / max(self._steps, 1)
        diameter, roundness = self._opening or (None, None)
        lost = sum(TOUCHES[part] * count for part, count in self._touches.items()) + 10 * off_centre
        lost += 0.05 * sum(record.path_mm for record in records) / len(records)
        if diameter is not None and roundness is not None:
            lost += 15 * max(DIAMETERS[0] - diameter, diameter - DIAMETERS[1], 0) + 50 * max(ROUND - roundness, 0)
        return {
            "phases": [asdict(record) | {"done": record.progress >= 1} for record in records],
            "mean_decentration_mm": off_centre,
            "most_decentration_mm": self._most_decentration,
            "opening_diameter_mm": diameter,
            "opening_roundness": roundness,
            "lens_removed": self._removed,
            **{f"{part}_touches": count for part, count in self._touches.items()},
            "score": max(100 * float(np.mean([record.progress for record in records])) - lost, 0.0),
            "note": NOT_VALIDATED,
        }
