"""Steers one hand for a script. A script is a generator that yields once for each step.

It is written as if the main incision lay on the x axis, and the side port below that. A place across the eye is the
complex number x + iy, and times are at a pace of 1.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from sofa_plugin.procedures import Move

from ..eye.meshes import place_of
from .field import Field

type Script = Iterator[None]
CLEAR = -2.7  # a height that is above the lens and below the cornea


class Pilot:
    """`tool` is one that it has taken instead of the phase's. Without a `pedal`, that follows `active`."""

    def __init__(self, field: Field, name: str) -> None:
        self.field, self.hand = field, field.hands[name]
        self.place, self.height = 1.4 * self.from_eye(place_of(self.hand.port)), -2.0
        self.active = False
        self.pedal: float | None = None
        self.tool: str | None = None
        self.dt = 0.0

    def to_eye(self, place: complex) -> complex:
        return (place.conjugate() if self.field.patient.hand == "left" else place) * self.field.axis

    def from_eye(self, place: complex) -> complex:
        turned = place / self.field.axis
        return turned.conjugate() if self.field.patient.hand == "left" else turned

    @property
    def move(self) -> Move:
        place = self.to_eye(self.place)
        return Move((place.real, place.imag, self.height), self.active)

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> Script:
        while seconds > 1e-6 and not until():
            yield
            seconds -= self.dt

    def glide(
        self, place: complex, height: float, seconds: float, until: Callable[[], object] = lambda: False
    ) -> Script:
        """In a straight line, and gently at both ends."""
        start, done = (self.place, self.height), 0.0
        while done < 1 - 1e-6 and not until():
            done = min(done + self.dt / seconds, 1)
            eased = done + 0.5 * done * (1 - done) * (2 * done - 1)
            self.place, self.height = start[0] + eased * (place - start[0]), start[1] + eased * (height - start[1])
            yield

    def arc(self, angle: float, seconds: float) -> Script:
        """About the eye's axis."""
        for part in np.diff(np.linspace(0, angle, max(round(seconds / self.dt), 1) + 1)):
            self.place *= complex(math.cos(part), math.sin(part))
            yield

    def reach(self, place: complex, height: float = CLEAR, tool: str | None = None) -> Script:
        """Goes there as fast as it can, with this instrument if it has to change."""
        self.place, self.height = place, height
        yield from self.wait(
            1.5, lambda: tool in (None, self.hand.tool) and math.dist(self.hand.tip, self.move.tip) < 0.4
        )

    def take(self, tool: str | None, place: complex, height: float = CLEAR) -> Script:
        self.tool, self.active, self.pedal = tool, False, None
        yield
        yield from self.reach(place, height, tool)
