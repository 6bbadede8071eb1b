"""The phases, and the scripted surgeon's path through each.

A script is written as if the hand's incision lay on the x axis. A place across the eye is the complex number x + iy.
"""

import math
from collections.abc import Callable

import numpy as np

from sofa_plugin.procedures import Move, Phase, through

from ..eye import anatomy
from ..eye.capsule import RHEXIS

TEARING = "Press at the end of the tear, and lead it round a circle of 5 to 6 mm."


def stab(start: float, deepest: float, end: float, reach: float) -> Callable[[float], Move]:
    """A knife meets the cornea, is `reach` deep in it, and is out again, at these three times."""
    return through(
        (0, 8.5, 0, -2),
        (start, anatomy.WOUND_RADIUS + 0.1, 0, -2.3),
        (deepest, anatomy.WOUND_RADIUS - reach, 0, -2.55),
        (deepest + 0.06, anatomy.WOUND_RADIUS - reach, 0, -2.55),
        (end, 7.5, 0, -2),
        (min(end + 0.15, 1.01), 16, 0, -1),
        active=(start, deepest + 0.05),
    )


def on_capsule(place: complex, active: bool) -> Move:
    height = float(anatomy.lens_front(abs(place))) + (0.05 if active else 0.6)
    return Move((place.real, place.imag, height), active)


def rhexis(time: float) -> Move:
    """The cystotome cuts outward from the middle. After the change of instrument, the forceps lead the tear round."""
    start = 1.9
    if time < 0.16:
        outward = min(max(time - 0.02, 0) / 0.12, 1)
        return on_capsule((RHEXIS + 0.3) * outward * np.exp(1j * start), time > 0.01)
    turn = np.interp(time, [0.37, 0.92], [0.15, math.tau + 0.25])
    turn += 0.12 * math.sin(4 * turn)  # it slows where a surgeon would take a new grip
    inward = 0.8 * max(time - 0.92, 0) / 0.08
    return on_capsule(complex(RHEXIS * np.exp(1j * (start + turn)) * (1 - inward)), time > 0.35)


def sculpting() -> Callable[[float], Move]:
    """Two grooves in a cross, and then the quadrants one after another."""
    keyframes: list[tuple[float, float, float, float]] = [
        (0, 1.8, 0, -3),
        (0.04, 1.8, 0, -3.7),
        (0.13, -2, 0, -4),
        (0.17, 1.6, 0, -4.3),
        (0.25, -2, 0, -5),
        (0.3, 0.3, 0, -4),
        (0.34, 0, 2, -4.4),
        (0.42, 0, -2, -4.8),
    ]
    for step in range(9):
        place = (2.15 if step < 7 else 1) * np.exp(1j * (-2.4 - 0.95 * step))
        keyframes.append((0.47 + 0.065 * step, place.real, place.imag, -4.9 - 0.3 * (step % 2)))
    return through(*keyframes, active=(0.02, 1))


def circling(time: float) -> Move:
    place = 0.9 + 0.6 * np.exp(9j * time)
    return Move((place.real, place.imag, -3.1 - 0.9 * min(time * 2, 1)))


def strips(time: float) -> Move:
    """Out under the capsule's edge and back, round the clock; last, the back of the bag."""
    turn = math.tau * 1.1 * time + math.pi
    pull = abs(math.cos(math.pi * 4.5 * time))
    radius = (1.9 + 1.2 * pull) * min(1, (1.02 - time) / 0.14)
    place = radius * np.exp(1j * turn)
    return Move((place.real, place.imag, float(anatomy.lens_back(radius)) + 1.15), time > 0.01)


PHASES = (
    Phase(
        "incision",
        2.6,
        "keratome",
        stab(0.45, 0.72, 0.95, 3.4),
        "Press, and push the knife 3 mm in at the edge of the cornea.",
        "lancet",
        stab(0.08, 0.24, 0.42, 2.2),
    ),
    Phase(
        "viscoelastic",
        1.5,
        "cannula",
        through((0, -2, 0, -2.6), (0.2, -2.6, 0.4, -2.7), (1, 2.2, 0, -2.6), active=(0.05, 1)),
        "Go in, and press to fill the chamber.",
    ),
    Phase(
        "capsulorhexis",
        4.6,
        "cystotome",
        rhexis,
        "Press in the middle, lead the tear outward, then round a circle of 5 to 6 mm.",
    ),
    Phase(
        "hydrodissection",
        1.7,
        "cannula",
        through(
            (0, -1.2, 0, -2.9),
            (0.15, -2.9, 0.5, -3.6),
            (0.65, -2.9, 0.5, -3.6),
            (0.75, -0.8, 0, -2.9),
            (0.87, -0.6, 0, -3.7),
            (1, -0.4, 0, -2.8),
            active=(0.1, 0.72),
        ),
        "Press with the tip just under the edge of the opening.",
    ),
    Phase("phacoemulsification", 5.6, "phaco", sculpting(), "Press, and sweep the nucleus away.", "chopper", circling),
    Phase(
        "irrigation_aspiration", 3.0, "aspirator", strips, "Press, and strip the cortex from under the edge, all round."
    ),
    Phase(
        "implantation",
        3.0,
        "injector",
        through((0, 3, 0, -2.7), (0.1, 2.4, 0, -2.9), (0.55, 2.4, 0, -2.9), (0.75, 16, 0, -1), active=(0.05, 0.55)),
        "Go in, and press until the implant is out.",
    ),
)
