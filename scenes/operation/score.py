"""What the score sheet says about the eye, and the points that each fault costs."""

import math
from collections.abc import Mapping
from typing import Any

from sofa_plugin.procedures import Hand

from ..eye import anatomy
from .field import Field

TOUCH_COSTS = {"iris": 6, "cornea": 6, "posterior_capsule": 15}
CLEAR_CORNEA = 5.1  # its radius
SMALLEST, LARGEST = 5, 6  # the diameter of a good opening
ROUND = 0.8


def touching(hand: Hand, pupil_radius: float) -> set[str]:
    x, y, z = hand.tip
    radius = math.hypot(x, y)
    tests = {
        "iris": radius > pupil_radius and abs(z - anatomy.iris_height(radius)) < 0.25,
        "cornea": hand.reach > 2.2 and z > anatomy.cornea_height(min(radius, CLEAR_CORNEA)) - anatomy.CORNEA_THICKNESS,
        "posterior_capsule": radius < anatomy.LENS_RADIUS and z < anatomy.lens_back(radius) + 0.15,
    }
    return {name for name, touched in tests.items() if touched}


class Measures:
    def __init__(self, field: Field) -> None:
        self._field = field
        self._steps = 0
        self._total_decentration = 0.0
        self._most_decentration = 0.0
        self._opening: tuple[float, float] | None = None
        self._removed = 0.0

    def note(self, phase: str, removed: float) -> None:
        """After a step of a phase, in which the instruments took this share of the lens."""
        decentration = self._field.globe.decentration
        self._steps += 1
        self._total_decentration += decentration
        self._most_decentration = max(self._most_decentration, decentration)
        self._removed += removed
        if phase == "capsulorhexis":
            self._opening = self._field.capsule.opening()

    def entries(self) -> dict[str, Any]:
        diameter, roundness = self._opening or (None, None)
        return {
            "mean_decentration_mm": self._total_decentration / max(self._steps, 1),
            "most_decentration_mm": self._most_decentration,
            "opening_diameter_mm": diameter,
            "opening_roundness": roundness,
            "lens_removed": self._removed,
        }


def penalty(sheet: Mapping[str, Any], for_touches: float) -> float:
    lost = for_touches + 10 * sheet["mean_decentration_mm"]
    lost += 0.05 * sum(phase["path_mm"] for phase in sheet["phases"]) / len(sheet["phases"])
    diameter, roundness = sheet["opening_diameter_mm"], sheet["opening_roundness"]
    if diameter is not None:
        lost += 15 * max(SMALLEST - diameter, diameter - LARGEST, 0) + 50 * max(ROUND - roundness, 0)
    return lost
