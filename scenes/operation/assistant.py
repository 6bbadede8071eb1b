"""What comes into view without acting on the eye: holding forceps, a rinsing cannula, a sponge and a gloved finger.

They are animated, and are not among a frame's `instruments`.
"""

import math
from typing import NamedTuple

import numpy as np

from ..eye import anatomy
from ..eye.meshes import Array, smoothstep


class Visit(NamedTuple):
    """It comes every `period` seconds or so, for about `stay`, to within `radius` of the eye's axis."""

    period: float
    stay: float
    radius: tuple[float, float]
    lift: float  # of its tip above the eye
    slope: float  # of its shaft


VISITS = {
    "fixation": Visit(0, 0, (6.2, 7.4), 0.25, 0.3),  # whenever a knife or the injector is at work
    "rycroft": Visit(17, 2, (4, 8), 3, 0.35),
    "sponge": Visit(45, 2, (7.5, 9.5), 1.2, 0.45),
    "glove": Visit(17, 2.4, (12, 16), 7, 0.12),
}
HELD_IN = ("incision", "implantation")
AWAY = 45  # millimetres: out of any microscope's view


class Assistant:
    def __init__(self, rng: np.random.Generator, wounds: tuple[float, float]) -> None:
        main, side = wounds
        outward = math.copysign(1, side - main)  # from the main incision toward the side port
        self._holds = rng.random() < 0.75
        self._turns = {  # from which side each comes
            "fixation": main + outward * rng.uniform(1.1, 1.9),
            "rycroft": main - outward * rng.uniform(0.6, 2.2),
            "sponge": main + rng.choice([-1, 1]) * rng.uniform(0.9, 2),
            "glove": main + rng.choice([-1, 1]) * rng.uniform(0.7, 1.6),
        }
        self._aside = dict(zip(VISITS, outward * rng.uniform(-0.9, 0.2, len(VISITS))))
        self._starts = dict(zip(VISITS, rng.random(len(VISITS))))
        self._radii = {name: rng.uniform(*visit.radius) for name, visit in VISITS.items()}

    def poses(self, time: float, phase: str, progress: float) -> dict[str, tuple[Array, Array]]:
        """The tip and the axes of each that is in view, in the eye's frame."""
        poses = {}
        for name, visit in VISITS.items():
            if visit.period:
                since = (time / visit.period + self._starts[name]) % 1 * visit.period
                nearness = float(min(since, visit.stay - since) / 0.4)
            else:
                nearness = (1 - progress) / 0.1 if self._holds and phase in HELD_IN else 0
            if nearness > 0:
                poses[name] = self._pose(name, time, AWAY * (1 - float(smoothstep(0, 1, np.array(nearness)))) ** 2)
        return poses

    def _pose(self, name: str, time: float, withdrawn: float) -> tuple[Array, Array]:
        visit, turn = VISITS[name], self._turns[name]
        shaft = np.array([math.cos(turn), math.sin(turn), visit.slope]) / math.hypot(1, visit.slope)
        across = np.array([-math.sin(turn), math.cos(turn), 0])
        place = turn + self._aside[name] * (name != "glove") + (0.1 * math.sin(2.3 * time) if visit.period else 0)
        radius = self._radii[name]
        height = float(anatomy.conjunctiva_height(np.array(min(radius, 7.5)))) + visit.lift
        tip = np.array([radius * math.cos(place), radius * math.sin(place), height])
        return tip + withdrawn * shaft, np.array([shaft, across, np.cross(shaft, across)])
