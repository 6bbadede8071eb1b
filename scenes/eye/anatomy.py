"""The shapes of the eye and the lids, in millimetres. The cornea's apex is the origin; z points to the microscope."""

import numpy as np

from .meshes import Array, Mesh, angles, radii_of, revolve, rings, rounded, smoothstep, tube

EYE_LENGTH = 24.2
CORNEA_RADIUS = 7.7  # of its curvature
LIMBUS_RADIUS = 11.6 / 2
CHAMBER_DEPTH = 3.0
LENS_RADIUS = 4.75
LENS_FRONT, LENS_BACK = 1.7, 2.8  # from its equator: 4.5 thick
LENS_EQUATOR = -CHAMBER_DEPTH - LENS_FRONT
CORNEA_THICKNESS = 0.55
WOUND_RADIUS = 5.5
DEEPEST = 8.0  # that a tip can go: through the back of the bag
FORNIX = -8.6  # the height at which the conjunctiva leaves the globe for the corners of the eye
SPECULUM_SPAN = 6.3  # from the middle of a lid to each wire


def cornea_height(radius: Array | float) -> Array:
    squared = CORNEA_RADIUS**2 - radius * radius
    above_the_centre = np.sqrt(squared)
    return np.asarray(above_the_centre - CORNEA_RADIUS)


def wound(turn: float) -> Array:
    return np.array([WOUND_RADIUS * np.cos(turn), WOUND_RADIUS * np.sin(turn), cornea_height(WOUND_RADIUS)])


def bulge(radius: Array | float) -> Array:
    squared = 1 - radius * radius / LENS_RADIUS**2
    within_the_lens = np.maximum(squared, 0)
    height = np.sqrt(within_the_lens)
    return np.asarray(height)


def lens_front(radius: Array | float) -> Array:
    return LENS_EQUATOR + LENS_FRONT * bulge(radius)


def lens_back(radius: Array | float) -> Array:
    return LENS_EQUATOR - LENS_BACK * bulge(radius)


def iris_height(radius: Array | float) -> Array:
    """A narrow pupil's edge rides on the lens."""
    on_the_lens = lens_front(radius) + 0.15
    height = np.maximum(on_the_lens, -3.4)
    return np.asarray(height)


# The sphere through the limbus and the back of the eye.
BEHIND_LIMBUS = EYE_LENGTH + float(cornea_height(LIMBUS_RADIUS))
GLOBE_RADIUS = (BEHIND_LIMBUS**2 + LIMBUS_RADIUS**2) / (2 * BEHIND_LIMBUS)
GLOBE_CENTRE = GLOBE_RADIUS - EYE_LENGTH


def conjunctiva_height(radius: Array) -> Array:
    squared = GLOBE_RADIUS**2 - radius**2
    within_the_globe = np.maximum(squared, 0)
    globe = GLOBE_CENTRE + np.sqrt(within_the_globe)
    return np.logaddexp(2 * globe, 2 * FORNIX) / 2


def cornea() -> Mesh:
    radii = np.linspace(0, LIMBUS_RADIUS, 9)
    return revolve(radii, cornea_height(radii), 64)


def sclera() -> Mesh:
    """The conjunctiva from the limbus to the corners of the eye, and the back of the globe beneath it."""
    on_the_globe: Array = np.linspace(LIMBUS_RADIUS, 12, 15)
    radii: Array = np.concatenate([on_the_globe, [12.6, 14, 16]])
    polar: Array = np.linspace(np.radians(80), np.pi, 7)
    back = revolve(GLOBE_RADIUS * np.sin(polar), GLOBE_CENTRE + GLOBE_RADIUS * np.cos(polar), 16)
    return revolve(radii, conjunctiva_height(radii), 64) + back


def iris(pupil_radius: float) -> Mesh:
    radii = pupil_radius + np.array([0, 0.02, 0.07, 0.2, 0.4, 0.7, 1]) * (6.6 - pupil_radius)
    return revolve(radii, iris_height(radii) + np.array([-0.08, 0, 0.05, 0.08, 0.05, -0.05, -0.15]), 64)


def lens_face() -> Mesh:
    """The front of the lens, finer than its volume, and a skirt under the iris."""
    radii = np.append(np.linspace(0, LENS_RADIUS, 19), 6.4)
    return revolve(radii, lens_front(radii), 48)


def lid_margin(turn: Array | float) -> Array:
    """How far from the axis the lids begin: held wide by the speculum's four wires, and meeting at the corners."""
    upper = [
        (13.2, -1.2),
        (10.6, 3.9),
        (SPECULUM_SPAN + 0.2, 8.8),
        (4, 6.6),
        (-1, 6.9),
        (-SPECULUM_SPAN, 8.4),
        (-9.9, 4.2),
    ]
    lower = [(-12, 0.3), (-10.2, -4.4), (-SPECULUM_SPAN, -8.9), (-3, -8), (2, -7.9), (SPECULUM_SPAN, -9), (10.4, -5.2)]
    halves = [rounded([*upper, lower[0]]), rounded([*lower, upper[0]])]
    outline: Array = np.vstack(halves)
    turns: Array = np.arctan2(outline[:, 1], outline[:, 0])
    margin = np.interp(turn, turns, radii_of(outline), period=2 * np.pi)
    return np.asarray(margin)


def lid_height(x: Array, y: Array) -> Array:
    """The lids roll up from the eye, crease, and run out under the drape, which lies in folds."""
    turn = np.arctan2(y, x)
    margin = lid_margin(turn)
    beyond: Array = np.hypot(x, y) - margin
    out: Array = np.maximum(beyond, 0)
    rolled: Array = np.minimum(out / 1.1, 1)
    squared = 1 - (1 - rolled) ** 2
    roll = 1.7 * np.sqrt(squared)
    edge = conjunctiva_height(margin) - 0.1 + roll
    rest = smoothstep(0.6, 7, out)
    wander = out + 0.5 * np.sin(3 * turn + 1) + 0.25 * np.sin(7 * turn)
    creases = 0.42 * np.abs(np.sin(1.05 * wander)) * smoothstep(1, 2.5, out) * (1 - smoothstep(6, 11, out))
    across: Array = 0.3 * x + 0.42 * y + 1.6 * np.sin(0.21 * x - 0.13 * y)
    folds = 0.5 * abs(np.sin(across)) * smoothstep(4, 9, out)
    return edge * (1 - rest) - 4.6 * rest + creases + folds


def lids() -> Mesh:
    turn = angles(96)
    quarter_turn: Array = np.linspace(0, np.pi / 2, 5)
    roll: Array = 1.1 * (1 - np.cos(quarter_turn))
    skin: Array = np.geomspace(1.45, 8, 11)
    out: Array = np.concatenate([roll, skin, [11, 16, 25, 45]])
    radii = lid_margin(turn) + out[:, None]
    x, y = radii * np.cos(turn), radii * np.sin(turn)
    return rings(np.stack([x, y, lid_height(x, y)], -1))


def speculum(kind: str) -> Mesh:
    """One of wire comes over each lid, runs along beneath it, and comes out again. One of bars lies on the lid."""

    def half(side: int) -> Mesh:
        def over(x: float, y: float, lift: float) -> tuple[float, float, float]:
            return x, side * y, float(lid_height(np.array(x), np.array(side * y))) + lift

        def hook(x: float) -> list[tuple[float, float, float]]:
            return [over(x, 12.6, 0.7), over(x, 8.9, 0.9), over(x, 7.3, 2.0), over(x, 7.2, 0.1), over(x, 9.3, -3)]

        def bar(y: float, radius: float, *arm: tuple[float, float, float]) -> Mesh:
            places = SPECULUM_SPAN * np.array([-1.1, -1, -0.5, 0, 0.5, 1, 1.1])
            bow = []
            for x in places:
                tucked_in = abs(x) > SPECULUM_SPAN and not (arm and x < 0)  # an end, unless the arm joins it
                bow.append(over(x, y - 0.012 * x * x, -0.6 if tucked_in else 0.6))
            return tube(rounded([*arm, *bow], 2), radius, 10)

        arm = [over(-40, 9, 1), over(-20, 15.5, 1), over(-9, 14, 1)]
        if kind == "bar":
            return bar(9.9, 0.5) + bar(11.1, 0.4, *arm[:2])
        wire = [*arm, *hook(-SPECULUM_SPAN), *reversed(hook(SPECULUM_SPAN)), over(5, 17, 1)]
        return tube(rounded(wire, 2), 0.34, 8)

    return half(1) + half(-1)
