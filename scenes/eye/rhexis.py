"""Where the capsule tears. A place in its plane is the complex number x + iy.

The stress at the tear's front has two parts: the pull of the flap, once that is taut, and the tension with which the
zonule and the lens stretch the capsule. The first drives the tear, and the second turns it outward.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from .meshes import Array

STEP = 0.08
NEEDLE = 4.2  # how far a cystotome cuts. From there the flap has to be pulled
RAISED = 1.2  # the shortest cut that gives a flap
GRASP = 0.8  # how near to the flap's edge the forceps must close
TOUGHNESS = 0.05  # the flap's stretch at which the capsule tears
SAFE, RUNAWAY, EQUATOR = 3.2, 3.6, 4.3  # radii. The zonule's fibres begin beyond the first
LONGEST_FLAP = 3.3  # between the grasp and the front, with which the tear still obeys
UNEVEN, TAUT_WIDTH = 0.45, 0.6  # the added tension where the zonule is tautest, and over how many radians it fades
MEETING, SHORTEST_LOOP, LONGEST = 0.35, 6, 40


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def dot(one: complex, other: complex) -> float:
    return (one * other.conjugate()).real


class Opening(NamedTuple):
    diameter: float
    roundness: float  # the least radius over the greatest
    centre: complex


def opening_of(rim: Array) -> Opening:
    following = np.roll(rim, -1)
    pieces = (rim.conjugate() * following).imag
    area = pieces.sum() / 2
    centre = complex(pieces @ (rim + following) / (6 * area) if abs(area) > 0.5 else rim.mean())
    radii = abs(rim - centre)
    return Opening(2 * math.sqrt(abs(area) / math.pi), float(radii.min() / radii.max()), centre)


class Rhexis:
    """`course` is the tear so far, and `loop` its closed part. `held` is the grasped point of the flap, at rest.

    `taut` is the direction in which this eye's zonule pulls hardest, or 0 if it pulls evenly.
    """

    def __init__(self, taut: complex = 0) -> None:
        self._taut = taut
        self.course: list[complex] = []
        self.loop: list[complex] = []
        self.opening: Opening | None = None
        self.held: complex | None = None
        self.tension = 0.0  # the flap's stretch
        self.swept = 0.0  # the angle that it has gone round, anticlockwise
        self.running = False  # whether it is out in the zonule, and has not been brought back
        self.lost = False  # whether it has reached the equator
        self._slack = 0.0

    @property
    def front(self) -> complex:
        return self.course[-1]

    @property
    def length(self) -> float:
        return STEP * max(len(self.course) - 1, 0)

    @property
    def is_over(self) -> bool:
        return bool(self.loop) or self.lost

    @property
    def onward(self) -> complex:
        """The direction round the eye in which it is going."""
        return math.copysign(1, self.swept) * 1j * unit(self.front)

    @property
    def unevenness(self) -> float:
        """The added tension at the front."""
        return UNEVEN * math.exp(-((cmath.phase(self.front / self._taut) / TAUT_WIDTH) ** 2)) if self._taut else 0

    def behind(self, length: float) -> complex:
        """The point of the flap's edge that lies so far back from the front."""
        return self.course[max(len(self.course) - 1 - round(length / STEP), 0)]

    def cut(self, place: complex) -> None:
        """With a needle's point."""
        if not self.course and abs(place) < RUNAWAY:
            self.course.append(place)
        while self.course and STEP < abs(place - self.front) < 1.5 and self.length < NEEDLE and not self.is_over:
            self._advance(unit(place - self.front))

    def grasp(self, place: complex) -> None:
        if self.length >= RAISED and not self.is_over:
            nearest = min(self.course[:-4], key=lambda point: abs(point - place))
            if abs(nearest - place) < GRASP:
                self.held = nearest
                self._slack = max(abs(place - self.front) - abs(nearest - self.front), 0)

    def release(self) -> None:
        self.held, self.tension = None, 0

    def pull(self, tip: complex, bulge: float) -> None:
        """Tears until the flap is slack. `bulge` is from 0, in a deep chamber, to 1, in a flat one."""
        for _ in range(16):
            if self.held is None or self.is_over:
                return
            pull, flap = tip - self.front, self.held - self.front
            self.tension = max(abs(pull) - abs(flap) - self._slack, 0)
            if self.tension < TOUGHNESS:
                return
            outward = unit(self.front)
            stretch = 0.9 * bulge + 1.5 * float(np.interp(abs(self.front), [SAFE, RUNAWAY + 0.1], [0, 1]))
            stretch += self.unevenness
            if dot(unit(pull), unit(flap)) > 0.35:  # the flap lies flat: it rips, across the pull and under more stress
                across = 1j * unit(pull)
                way = across * math.copysign(1, dot(across, self.onward - 0.3 * outward)) + 0.3 * stretch * outward
                self._slack += STEP
            else:  # it is folded over: it shears, across the fold
                way = unit(tip - self.held) + (stretch + 0.5 * max(abs(flap) - LONGEST_FLAP, 0)) * outward
            self._advance(unit(way))

    def _advance(self, way: complex) -> None:
        before, front = self.front, self.front + STEP * way
        self.course.append(front)
        if abs(front) > 1:
            self.swept += cmath.phase(front / before)
        self.running = abs(front) > (SAFE if self.running else RUNAWAY)
        self.lost = abs(front) > EQUATOR or self.length > LONGEST
        gaps: Array = abs(np.array(self.course[: -round(SHORTEST_LOOP / STEP)]) - front)
        if len(gaps) and gaps.min() < MEETING and not self.lost:
            self.loop, self.running = self.course[gaps.argmin() :], False
            self.opening = opening_of(np.array(self.loop))
