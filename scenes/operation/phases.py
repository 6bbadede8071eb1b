"""The phases, and the scripted surgeon's path through each."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.capsule import RHEXIS
from sofa_plugin.scenes.eye.meshes import Array

ARRIVAL = 0.6  # seconds for the instruments to change, at any pace
TEARING = "Press at the end of the tear, and lead it round a circle of 5 to 6 mm."


class Move(NamedTuple):
    """Where a tip should be: across the eye as a complex number, with the hand's incision toward 1; and its height."""

    place: complex
    height: float
    active: bool = False


type Script = Callable[[float], Move]  # by the share of the phase's work that has passed


def through(*keys: tuple[float, complex, float], active: tuple[float, float]) -> Script:
    """Eased from one (time, place, height) to the next."""
    times, places, heights = map(np.array, zip(*keys))

    def script(time: float) -> Move:
        index, part = divmod(float(np.interp(time, times, np.arange(len(times)))), 1)
        at, order = index + part * part * (3 - 2 * part), np.arange(len(times))
        return Move(
            complex(np.interp(at, order, places)), float(np.interp(at, order, heights)), active[0] <= time <= active[1]
        )

    return script


def stab(start: float, deepest: float, end: float, reach: float) -> Script:
    keys = (0, 8.5, -2), (start, anatomy.WOUND_RADIUS + 0.1, -2.3), (deepest, anatomy.WOUND_RADIUS - reach, -2.55)
    return through(
        *keys,
        (deepest + 0.06, *keys[-1][1:]),
        (end, 7.5, -2),
        (min(end + 0.15, 1.01), 16, -1),
        active=(start, deepest + 0.05),
    )


def on_capsule(place: complex, active: bool = True) -> Move:
    return Move(place, float(anatomy.lens_front(abs(place))) + (0.05 if active else 0.6), active)


def rhexis(time: float) -> Move:
    """The cystotome cuts outward from the middle. After the change of instrument, the forceps lead the tear round."""
    start = 1.9
    if time < 0.16:
        return on_capsule((RHEXIS + 0.3) * min(max(time - 0.02, 0) / 0.12, 1) * np.exp(1j * start), time > 0.01)
    turn = np.interp(time, [0.37, 0.92], [0.15, math.tau + 0.25])
    turn += 0.12 * math.sin(4 * turn)  # it slows where a surgeon would take a new grip
    return on_capsule(
        complex(RHEXIS * np.exp(1j * (start + turn)) * (1 - 0.8 * max(time - 0.92, 0) / 0.08)), time > 0.35
    )


def strips(time: float) -> Move:
    """Out under the capsule's edge and back, round the clock; last, the back of the bag."""
    turn, pull = math.tau * 1.1 * time + math.pi, abs(math.cos(math.pi * 4.5 * time))
    radius = (1.9 + 1.2 * pull) * min(1, (1.02 - time) / 0.14)
    return Move(complex(radius * np.exp(1j * turn)), float(anatomy.lens_back(radius)) + 1.15, time > 0.01)


def circling(radius: float, height: float) -> Script:
    return lambda time: Move(complex(0.9 + radius * np.exp(9j * time)), height - 0.9 * min(time * 2, 1))


class Phase(NamedTuple):
    name: str
    seconds: float  # of its work, at a pace of 1
    tool: str
    script: Script
    hint: str
    second_tool: str | None = None
    second_script: Script = circling(0, 0)


GROOVES = [
    (0.04, 1.8, -3.7),
    (0.13, -2, -4),
    (0.17, 1.6, -4.3),
    (0.25, -2, -5),
    (0.3, 0.3, -4),
    (0.34, 2j, -4.4),
    (0.42, -2j, -4.8),
]
QUADRANTS = [
    (
        0.47 + 0.065 * step,
        complex((2.15 if step < 7 else 1) * np.exp(1j * (-2.4 - 0.95 * step))),
        -4.9 - 0.3 * (step % 2),
    )
    for step in range(9)
]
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
        through((0, -2, -2.6), (0.2, -2.6 + 0.4j, -2.7), (1, 2.2, -2.6), active=(0.05, 1)),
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
            (0, -1.2, -2.9),
            (0.15, -2.9 + 0.5j, -3.6),
            (0.65, -2.9 + 0.5j, -3.6),
            (0.75, -0.8, -2.9),
            (0.87, -0.6, -3.7),
            (1, -0.4, -2.8),
            active=(0.1, 0.72),
        ),
        "Press with the tip just under the edge of the opening.",
    ),
    Phase(
        "phacoemulsification",
        5.6,
        "phaco",
        through((0, 1.8, -3), *GROOVES, *QUADRANTS, active=(0.02, 1)),
        "Press, and sweep the nucleus away.",
        "chopper",
        circling(0.6, -3.1),
    ),
    Phase(
        "irrigation_aspiration", 3.0, "aspirator", strips, "Press, and strip the cortex from under the edge, all round."
    ),
    Phase(
        "implantation",
        3.0,
        "injector",
        through((0, 3, -2.7), (0.1, 2.4, -2.9), (0.55, 2.4, -2.9), (0.75, 16, -1), active=(0.05, 0.55)),
        "Go in, and press until the implant is out.",
    ),
)
NAMES = tuple(phase.name for phase in PHASES)


def in_the_eye(move: Move, turn: float, mirrored: bool) -> Array:
    place = (move.place.conjugate() if mirrored else move.place) * np.exp(1j * turn)
    return np.array([place.real, place.imag, move.height])
