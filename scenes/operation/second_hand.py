"""The scripted second hand. It answers to what the main hand does, be that the built-in surgeon's or a trainee's."""

import math

import numpy as np

from ..eye.meshes import place_of
from ..eye.nucleus import THIN
from ..eye.rhexis import dot, unit
from .actions import SLOWEST
from .phaco import DEEP
from .pilot import CLEAR, Pilot, Script
from .surgeon import stab

PATIENCE = 0.1  # for which the main tip must stand in a groove


def second_hand(pilot: Pilot, phase: str, pace: float) -> Script:
    if phase == "incision":
        yield from stab(pilot, 2.2, 0.5)
    while phase == "phacoemulsification":
        own_side = unit(pilot.from_eye(place_of(pilot.hand.port)))
        yield from pilot.glide(1.9 * own_side, CLEAR - 0.1, 0.12)
        still = 0.0
        while still < PATIENCE or (line := groove_to_crack(pilot)) is None:
            yield
            main = pilot.field.hands["main"]
            standing = main.tip[2] < DEEP and math.hypot(*main.velocity[:2]) < 3 * max(pace, SLOWEST)
            still = still + pilot.dt if standing and abs(place_of(main.tip) - pilot.field.nucleus.centre) < 1.2 else 0
        yield from crack(pilot, line, own_side)


def groove_to_crack(pilot: Pilot) -> complex | None:
    """The direction of the deepest that goes right across, if it is deep enough."""
    nucleus = pilot.field.nucleus
    both = nucleus.grooves_across()
    # A groove is several sectors wide.
    middle = sum(np.roll(np.minimum(both, 9), shift) for shift in range(-2, 3)) + np.where(both < THIN, 0, np.inf)
    return pilot.from_eye(nucleus.direction(int(middle.argmin()))) if np.isfinite(middle.min()) else None


def crack(pilot: Pilot, line: complex, own_side: complex) -> Script:
    """Pushes on the groove's wall, and then turns the nucleus by a quarter, unless it is in pieces."""
    nucleus = pilot.field.nucleus
    across = 1j * line * math.copysign(1, dot(1j * line, own_side))
    middle, cracks = pilot.from_eye(place_of(pilot.field.hands["main"].tip)), nucleus.cracks.sum()
    yield from pilot.glide(middle + 0.7 * across, CLEAR - 0.1, 0.08)
    yield from pilot.glide(pilot.place, -4.7, 0.1)
    yield from pilot.glide(middle + 1.9 * across, -4.7, 0.3, lambda: nucleus.cracks.sum() > cracks)
    yield from pilot.glide(pilot.place, CLEAR - 0.1, 0.08)
    if nucleus.cracks.sum() > cracks and not nucleus.free().all():
        radius = min(2, pilot.field.iris.radius - 0.5)
        yield from pilot.glide(radius * complex(math.cos(-2.4), math.sin(-2.4)), CLEAR - 0.1, 0.12)
        yield from pilot.glide(pilot.place, -4.1, 0.08)
        yield from pilot.arc(math.pi / 2, 0.4)
        yield from pilot.glide(pilot.place, CLEAR - 0.1, 0.08)
