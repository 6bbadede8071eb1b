"""The instruments' shapes. In its own frame, an instrument's tip is the origin and its shaft runs along x."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..eye.meshes import Array, Mesh, angles, rings

STEEL, BLADE, SLEEVE, HUB, DARK, CLEAR, TITANIUM, SPONGE, GLOVE = range(9)  # as instrument.frag numbers them
type Station = Sequence[float]  # x, half the width, and perhaps half the height, y and z


class Shape(NamedTuple):
    mesh: Mesh
    surface: Array  # for each point: its material, and where it lies across the width, from -1 to 1


def ellipse(x: float, width: float, height: float | None = None, y: float = 0, z: float = 0) -> Array:
    return np.array([x, width, width if height is None else height, y, z], float)


def loft(material: int, *stations: Station, around: int = 12) -> Shape:
    """Through an ellipse at each station."""
    ellipses = [ellipse(*station) for station in stations]
    # Long stretches are divided, as the lamp's light changes along them.
    stretches = [np.linspace(a, b, int(min(b[0] - a[0], 12) / 1.5) + 1, endpoint=False) for a, b in pairwise(ellipses)]
    full: Array = np.vstack([*stretches, ellipses[-1]])
    x, width, height, y, z = full.T[:, :, None]
    across, up = np.cos(angles(around)), -np.sin(angles(around))
    mesh = rings(np.stack(np.broadcast_arrays(x, y + width * across, z + height * up), -1))
    return Shape(mesh, np.column_stack([np.full(len(mesh.points), material), np.tile(across, len(full))]))


def assembled(*parts: Shape) -> Shape:
    return Shape(sum((part.mesh for part in parts[1:]), parts[0].mesh), np.vstack([part.surface for part in parts]))


def handle(start: float, neck: float, radius: float = 2.4, material: int = STEEL) -> Shape:
    return loft(
        material,
        (start, neck),
        (start + 1.5, 0.5 * radius),
        (start + 6, 0.9 * radius),
        (start + 8, radius),
        (50, radius),
    )


def knife(width: float) -> Shape:
    shoulder = 1.1 * width + 0.7
    outline = [
        (0, 0.01),
        (0.8 * shoulder, 0.49 * width),
        (shoulder, 0.5 * width),
        (shoulder + 1.2, 0.47 * width),
        (shoulder + 2.6, 0.3 * width + 0.1),
        (shoulder + 4.4, 0.42),
    ]
    blade = loft(BLADE, *((x, half, 0.02 + 0.015 * x) for x, half in outline))
    return assembled(
        blade,
        loft(STEEL, (shoulder + 4.2, 0.44, 0.14), (shoulder + 5, 0.42), (15, 0.5)),
        handle(15, 0.5, material=DARK),
    )


def needle(radius: float, *tip: Station, hub: int = HUB) -> Shape:
    return assembled(loft(STEEL, *tip, (7, 1.08 * radius), (17, 1.25 * radius)), handle(17, radius, 2, hub))


def forceps(gap: float) -> Shape:
    def jaw(side: int) -> Shape:
        line = [
            (-0.05, 0.02, 0.05, -0.3),
            (0.1, 0.1, 0.06, -0.15),
            (0.5, 0.13, 0.12, 0),
            (3, 0.18, 0.22, 0),
            (7, 0.24, 0.3, 0),
        ]
        line += [(11, 0.36, 0.46, 0), (15, 0.6, 0.9, 0), (22, 0.9, 2, 0), (50, 1, 3, 0)]
        return loft(STEEL, *((x, r, r, side * (y + gap * max(1 - x / 14, 0)), z) for x, r, y, z in line), around=10)

    return assembled(jaw(1), jaw(-1))


def holding_forceps() -> Shape:
    """Bonn's or Katena's: two flat, tapering arms whose teeth meet in the conjunctiva."""

    def arm(side: int) -> Shape:
        line = [
            (-0.05, 0.02, 0.08),
            (0.1, 0.12, 0.12),
            (4, 0.32, 0.36),
            (12, 0.68, 0.95),
            (22, 0.95, 1.8),
            (55, 1, 3.6),
        ]
        return loft(STEEL, *((x, r, 1.3 * r, side * y) for x, r, y in line), around=10)

    return assembled(arm(1), arm(-1))


def handpiece(tip: Shape, start: float, radius: float) -> Shape:
    """A steel tip in a silicone sleeve."""
    sleeve = (
        (start, 0.6 * radius),
        (start + 0.5, 0.92 * radius),
        (start + 1.5, radius),
        (12, 1.08 * radius),
        (15, 2 * radius),
        (19, 3.2),
        (26, 3.6),
    )
    return assembled(tip, loft(SLEEVE, *sleeve, around=16), loft(STEEL, (26, 3.6), (50, 4.5)))


@cache
def shape(name: str, active: bool = False) -> Shape:
    """All shapes of one name have the same triangles."""
    hook = (-0.05, 0.02, 0.02, 0, -0.35), (0.1, 0.12, 0.12, 0, -0.2)
    match name:
        case "keratome":
            return knife(2.4)
        case "lancet":
            return knife(1.1)
        case "cannula":
            return needle(0.22, (0, 0.02), (0.02, 0.2), (1, 0.21))
        case "cystotome":
            return needle(0.19, *hook, (0.5, 0.18))
        case "chopper":
            return needle(0.22, *hook, (0.4, 0.26, 0.12), (1.6, 0.17), hub=TITANIUM)
        case "forceps":
            return forceps(0.04 if active else 0.35)
        case "phaco":
            return handpiece(loft(TITANIUM, (0, 0.3, 0.02, 0, -0.35), (0.55, 0.44), (1.8, 0.44)), 1.3, 0.8)
        case "aspirator":
            return handpiece(loft(STEEL, (-0.1, 0.02), (0, 0.25), (0.3, 0.42), (2, 0.44)), 1.6, 0.68)
        case "vitrector":
            return assembled(loft(STEEL, (-0.1, 0.02), (0, 0.28), (0.4, 0.32), (18, 0.32)), handle(18, 0.32, 3, DARK))
        case "inserter":
            return needle(0.4, (0, 0.05), (0.3, 0.36), (1, 0.4), hub=STEEL)
        case "fixation":
            return holding_forceps()
        case "rycroft":
            return needle(0.2, (0, 0.02), (0.02, 0.16), (1, 0.17))
        case "sponge":
            spear = loft(SPONGE, (0, 0.05, 0.05), (0.5, 0.5, 0.4), (14, 3.4, 1), (14.1, 0.8, 0.8))
            return assembled(spear, loft(DARK, (14, 0.9), (60, 0.9)))
        case "glove":
            finger = [(7 - 7 * np.cos(turn), 7.5 * np.sin(turn), 5 * np.sin(turn)) for turn in np.linspace(0, 1.57, 7)]
            return loft(GLOVE, *finger, (60, 9, 6), around=20)
    nozzle = (
        (0, 0.6, 0.05, 0, -0.5),
        (1, 0.95, 0.7),
        (4.5, 1.05, 0.85),
        (6, 1.9, 1.3),
        (10, 2.9, 2),
        (15, 4, 2.6),
        (50, 5, 4),
    )
    return loft(CLEAR, *nozzle, around=16)


def variant(name: str, active: bool, make: float) -> Array:
    """An instrument's points, in a make from -1 to 1. Handpieces differ in gauge, and needles in their angle."""
    points: Array = shape(name, active).mesh.points
    if name in ("phaco", "aspirator"):
        return points * [1, 0.83 + 0.17 * make, 0.83 + 0.17 * make]
    if name not in ELBOWS:
        return points
    beyond: Array = np.maximum(points[:, :1] - ELBOWS[name], 0)
    return points + beyond * [0, 0.7 * make, 0.3]


ELBOWS = {"cannula": 10, "cystotome": 9, "chopper": 8.5, "rycroft": 4}  # from the tip: outside the eye
NAMES = ("keratome", "lancet", "cannula", "cystotome", "forceps", "phaco", "chopper", "aspirator", "injector")
RESCUING = ("vitrector", "inserter")
ASSISTING = ("fixation", "rycroft", "sponge")
