"""The built-in surgeon's main hand. It watches the eye, and has no means that a trainee lacks."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from ..eye import anatomy
from ..eye.capsule import RHEXIS
from ..eye.rhexis import LONGEST_FLAP, dot, unit
from .pilot import CLEAR, Pilot, Script

TEAR_SPEED = 6.5
WORKING = -4.6  # the height at which pieces are emulsified


def stab(pilot: Pilot, depth: float, seconds: float) -> Script:
    """Along its own wound's line."""
    port = pilot.from_eye(complex(*pilot.hand.port[:2]))
    yield from pilot.glide(1.02 * port, -2.3, 0.3)
    pilot.active = True
    yield from pilot.glide(port * (1 - depth / abs(port)), -2.55, seconds)
    yield from pilot.wait(0.1)
    pilot.active = False
    yield from pilot.glide(1.35 * port, -2, 0.65 * seconds + 0.1)
    yield from pilot.glide(3 * port, -1, 0.3)


def incision(pilot: Pilot) -> Script:
    if not pilot.field.wounds["main"].cut:
        yield from pilot.wait(0.7)
        yield from stab(pilot, 3.4, 0.85)


def viscoelastic(pilot: Pilot) -> Script:
    yield from pilot.reach(-2.4 + 0.3j, -2.65, "cannula")
    pilot.active = True
    for zone, x in enumerate((-2.4, 0, 2.4)):
        yield from pilot.glide(x + 0.1j * (1 - zone), -2.65, 0.15 if zone else 0.05)
        for _ in pilot.wait(0.5):
            yield
            if pilot.field.viscoelastic[zone] > 0.97:
                break


def on_the_capsule(pilot: Pilot, place: complex, above: float = 0.05) -> tuple[complex, float]:
    """For a place in the eye's own frame."""
    return pilot.from_eye(place), float(anatomy.lens_front(abs(place))) + above


def ring_radius(pilot: Pilot) -> float:
    return min(RHEXIS - 0.05, pilot.field.iris.radius - 0.22)


def raise_flap(pilot: Pilot) -> Script:
    """The cystotome cuts outward from the middle and turns into the ring. Then the forceps take over."""
    radius, start = ring_radius(pilot), pilot.field.axis * cmath.exp(1.9j)
    yield from pilot.reach(0j, tool="cystotome")
    yield from pilot.glide(*on_the_capsule(pilot, 0.1 * start), 0.07)
    pilot.active = True
    yield from pilot.glide(*on_the_capsule(pilot, (radius - 0.1) * start), 0.4)
    for turn in (0.2, 0.45):
        yield from pilot.glide(*on_the_capsule(pilot, radius * start * cmath.exp(1j * turn)), 0.1)
    yield
    pilot.active = False
    yield from pilot.reach(pilot.place, CLEAR, "forceps")


def grasp(pilot: Pilot, behind: float = 0.5) -> Script:
    pilot.active = False
    yield
    yield from pilot.reach(*on_the_capsule(pilot, pilot.field.rhexis.behind(behind)))
    pilot.active = True
    yield


def lead(pilot: Pilot, radius: float, until: Callable[[], object] = lambda: False) -> Script:
    """For one grasp. The tip mirrors the grasped point in the fold, which lies across the tear's intended way."""
    rhexis = pilot.field.rhexis
    for _ in pilot.wait(1.2, lambda: rhexis.held is None or rhexis.is_over or until()):
        assert rhexis.held is not None
        flap = rhexis.front - rhexis.held
        if abs(flap) > LONGEST_FLAP:
            return
        outward = 0.9 * pilot.field.fluidics.bulge + rhexis.unevenness  # of both, the hints tell a trainee
        inward = float(np.clip(1.2 * (abs(rhexis.front) - radius) + 0.05 + outward, -0.8, 0.8))
        way = unit(rhexis.onward - inward * unit(rhexis.front))
        tip = rhexis.held + way * (2 * max(dot(flap, way), 0) + 2 * TEAR_SPEED * pilot.dt + 0.05)
        pilot.place, pilot.height = on_the_capsule(
            pilot, tip / max(abs(tip) / (pilot.field.iris.radius - 0.08), 1), 0.15
        )
        yield


def capsulorhexis(pilot: Pilot) -> Script:
    rhexis = pilot.field.rhexis
    if not rhexis.course:
        yield from raise_flap(pilot)
    while rhexis.course and not rhexis.is_over:
        yield from grasp(pilot)
        yield from lead(pilot, ring_radius(pilot))
    yield from pilot.glide(0.5 + 0j, CLEAR, 0.3)


def hydrodissection(pilot: Pilot) -> Script:
    yield from pilot.reach(-1.2 + 0j, -2.9, "cannula")
    rim = pilot.field.capsule.rim
    edge = complex(rim[abs(rim + 2.7 * pilot.field.axis).argmin()])
    yield from pilot.glide(*on_the_capsule(pilot, edge * (1 + 0.1 / abs(edge)), -0.2), 0.2)
    pilot.active = True
    yield from pilot.wait(1, lambda: pilot.field.wave == 1)
    pilot.active = False
    yield from pilot.glide(-0.6 + 0j, -2.8, 0.3)


def power_for(pilot: Pilot) -> float:
    """As a position of the pedal."""
    return 2 + min(pilot.field.nucleus.hardness / 6.2, 1)


def groove(pilot: Pilot) -> Script:
    middle, end = pilot.from_eye(pilot.field.lens.slip), min(2.1, pilot.field.iris.radius - 0.6)
    yield from pilot.reach(middle + end, -3, "phaco")
    pilot.pedal, pilot.active = power_for(pilot), True
    for number, height in enumerate((-3.55, -4.25, -4.95, -5.6)):
        yield from pilot.glide(pilot.place, height, 0.06)
        yield from pilot.glide(middle + end * (-1) ** (number + 1), height, 0.34)
    pilot.pedal, pilot.active = 1, False


def divide(pilot: Pilot) -> Script:
    """A groove, in which the tip then stands against the second hand. That turns the nucleus for the next."""
    nucleus, second = pilot.field.nucleus, pilot.field.hands["second"]
    yield from groove(pilot)
    yield from pilot.glide(pilot.from_eye(pilot.field.lens.slip) + 0.1j, -5.1, 0.1)
    cracks = nucleus.cracks.sum()
    yield from pilot.wait(1.2, lambda: nucleus.cracks.sum() > cracks)
    if not nucleus.free().all():
        yield from pilot.glide(pilot.place + 1.5, -3, 0.15)
        turn = nucleus.turn
        yield from pilot.wait(1.2, lambda: abs(nucleus.turn - turn) > 1.2 and second.tip[2] > -3.4)


def conquer(pilot: Pilot) -> Script:
    """Holds the nearest piece by vacuum, draws it to the middle, and emulsifies it there."""
    field, nucleus = pilot.field, pilot.field.nucleus
    gaps = np.where(nucleus.free()[:, None], nucleus.gaps(np.array([0, 0, WORKING])), np.inf)
    nearest = pilot.from_eye(complex(nucleus.places().flat[gaps.argmin()]))
    height = min(WORKING, float(nucleus.tops().flat[gaps.argmin()]) + 0.4)
    pilot.pedal, pilot.active = 2, True
    yield from pilot.glide(nearest * max(1 - 0.4 / max(abs(nearest), 0.4), 0), max(height, -5.8), 0.12)
    yield from pilot.wait(0.4, lambda: field.phaco.held is not None)
    pilot.pedal = power_for(pilot)
    yield from pilot.glide(-0.3 * unit(nearest), WORKING, 0.25)
    yield from pilot.wait(1.5, lambda: field.phaco.held is None)
    pilot.pedal, pilot.active = 1, False


def phacoemulsification(pilot: Pilot) -> Script:
    nucleus = pilot.field.nucleus
    for _ in range(3):
        if (nucleus.volumes * ~nucleus.free()).any():
            yield from divide(pilot)
    while (nucleus.volumes * nucleus.free()).any():
        yield from conquer(pilot)
    yield from pilot.glide(1 + 0j, -3, 0.25)


def irrigation_aspiration(pilot: Pilot) -> Script:
    """Out under the capsule's edge and back, round the clock; last, the back of the bag."""
    yield from pilot.reach(-1.5 + 0j, -3, "aspirator")
    pilot.pedal, pilot.active, time = 2, True, 0.0
    while time < 1 and pilot.field.cortex.removed < 0.99:
        pull = abs(math.cos(math.pi * 4.5 * time))
        radius = min(1.7 + 1.2 * pull, pilot.field.iris.radius - 0.3) * min(1, (1.04 - time) / 0.1)
        pilot.place = cmath.rect(radius, math.tau * 1.05 * time + math.pi) + pilot.from_eye(pilot.field.lens.slip)
        pilot.height = max(float(anatomy.lens_back(radius)) + 1.6, -3.9 - 20 * time)
        time += pilot.dt / 2.6
        yield
    pilot.pedal, pilot.active = 1, False
    yield from pilot.glide(1 + 0j, -3, 0.2)


def inject(pilot: Pilot, place: complex = 2.4 + 0j) -> Script:
    yield from pilot.reach(place, -2.85, "injector")
    yield from pilot.wait(0.1)
    pilot.active = True
    yield from pilot.wait(2, lambda: pilot.field.implant.delivered == 1)
    pilot.active = False
    yield from pilot.wait(0.2)


def implantation(pilot: Pilot) -> Script:
    if not pilot.field.implant.delivered:
        yield from inject(pilot)
    yield from pilot.glide(16 + 0j, -1, 0.6)


TECHNIQUES = {
    script.__name__: script
    for script in (
        incision,
        viscoelastic,
        capsulorhexis,
        hydrodissection,
        phacoemulsification,
        irrigation_aspiration,
        implantation,
    )
}
