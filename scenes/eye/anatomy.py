"""The shapes of the eye and the lids, in millimetres. The cornea's apex is the origin; z points to the microscope."""

import numpy as np

from sofa_plugin.scenes.eye.meshes import Array, Mesh, angles, ball, revolve, rings, rounded, smoothstep, tube

EYE_LENGTH = 24.2
CORNEA_RADIUS = 7.7  # of its curvature
LIMBUS_RADIUS = 11.6 / 2
CHAMBER_DEPTH = 3.0
LENS_RADIUS = 4.75
LENS_FRONT, LENS_BACK = 1.7, 2.8  # from its equator: 4.5 thick
LENS_EQUATOR = -CHAMBER_DEPTH - LENS_FRONT
FORNIX = -8.6  # the height at which the conjunctiva leaves the globe for the corners of the eye
SPECULUM_SPAN = 6.3  # from the middle of a lid to each wire


def cornea_height(radius: Array | float) -> Array:
    return np.asarray(np.sqrt(CORNEA_RADIUS**2 - np.square(radius)) - CORNEA_RADIUS)


# The sphere through the limbus and the back of the eye.
BEHIND_LIMBUS = EYE_LENGTH + float(cornea_height(LIMBUS_RADIUS))
GLOBE_RADIUS = (BEHIND_LIMBUS**2 + LIMBUS_RADIUS**2) / (2 * BEHIND_LIMBUS)
GLOBE_CENTRE = GLOBE_RADIUS - EYE_LENGTH


def conjunctiva_height(radius: Array) -> Array:
    globe = GLOBE_CENTRE + np.sqrt(np.maximum(GLOBE_RADIUS**2 - radius**2, 0))
    return np.logaddexp(2 * globe, 2 * FORNIX) / 2


def cornea() -> Mesh:
    radii = np.linspace(0, LIMBUS_RADIUS, 17)
    return revolve(radii, cornea_height(radii), 96)


def sclera() -> Mesh:
    """The conjunctiva from the limbus to the corners of the eye, and the back of the globe beneath it."""
    radii = np.concatenate([np.linspace(LIMBUS_RADIUS, 12, 20), np.linspace(12.5, 18, 6)])
    polar = np.linspace(np.radians(80), np.pi, 7)
    back = revolve(GLOBE_RADIUS * np.sin(polar), GLOBE_CENTRE + GLOBE_RADIUS * np.cos(polar), 16)
    return revolve(radii, conjunctiva_height(radii), 96) + back


def iris(pupil_radius: float) -> Mesh:
    across = np.array([0, 0.02, 0.07, 0.2, 0.4, 0.7, 1])
    heights = np.array([-3.3, -3.17, -3.1, -3.06, -3.1, -3.22, -3.35])
    return revolve(pupil_radius + across * (6.6 - pupil_radius), heights, 96)


def lens_volume() -> tuple[Array, Array]:
    points, tetrahedra = ball(6)
    heights = LENS_EQUATOR + points[:, 2] * np.where(points[:, 2] > 0, LENS_FRONT, LENS_BACK)
    return np.column_stack([LENS_RADIUS * points[:, :2], heights]), tetrahedra


def lens_face() -> Mesh:
    """The front of the lens, finer than its volume."""
    polar = np.linspace(0, np.pi / 2, 19)
    return revolve(LENS_RADIUS * np.sin(polar), LENS_EQUATOR + LENS_FRONT * np.cos(polar), 48)


def lid_margin(turn: Array) -> Array:
    """How far from the axis the lids begin: held wide by the speculum's four wires, and meeting at the corners."""
    upper = [(15.5, -0.4), (12, 4.4), (SPECULUM_SPAN + 0.6, 9.3), (0, 8.3), (-SPECULUM_SPAN - 0.6, 9.3), (-12, 4.9)]
    lower = [
        (-14.6, 0.5),
        (-11.6, -5),
        (-SPECULUM_SPAN - 0.6, -9.6),
        (0, -9.1),
        (SPECULUM_SPAN + 0.6, -9.5),
        (12, -4.8),
    ]
    outline = np.vstack([rounded([*upper, lower[0]]), rounded([*lower, upper[0]])])
    return np.interp(turn, np.arctan2(outline[:, 1], outline[:, 0]), np.hypot(*outline.T), period=2 * np.pi)


def lid_height(x: Array, y: Array) -> Array:
    """The lids roll up from the eye, crease, and run out under the drape, which lies in folds."""
    turn = np.arctan2(y, x)
    margin = lid_margin(turn)
    out = np.maximum(np.hypot(x, y) - margin, 0)
    roll = 1.7 * np.sqrt(1 - (1 - np.minimum(out / 1.1, 1)) ** 2)
    edge = conjunctiva_height(margin) - 0.1 + roll
    rest = smoothstep(0.6, 7, out)
    wander = out + 0.5 * np.sin(3 * turn + 1) + 0.25 * np.sin(7 * turn)
    creases = 0.42 * np.abs(np.sin(1.05 * wander)) * smoothstep(1, 2.5, out) * (1 - smoothstep(6, 11, out))
    folds = 0.5 * np.abs(np.sin(0.3 * x + 0.42 * y + 1.6 * np.sin(0.21 * x - 0.13 * y))) * smoothstep(4, 9, out)
    return edge * (1 - rest) - 4.6 * rest + creases + folds


def lids() -> Mesh:
    turn = angles(128)
    out = np.concatenate([1.1 * (1 - np.cos(np.linspace(0, np.pi / 2, 7))), np.geomspace(1.35, 45, 36)])
    radii = lid_margin(turn) + out[:, None]
    x, y = radii * np.cos(turn), radii * np.sin(turn)
    return rings(np.stack([x, y, lid_height(x, y)], -1))


def speculum() -> Mesh:
    """A wire speculum: on each side, one wire comes over the lid, runs along beneath it, and comes out again."""

    def half(side: int) -> Mesh:
        def over(x: float, y: float, lift: float) -> tuple[float, float, float]:
            return x, side * y, float(lid_height(np.array(x), np.array(side * y))) + lift

        def hook(x: float) -> list[tuple[float, float, float]]:
            return [over(x, 12.6, 0.7), over(x, 9.6, 0.9), over(x, 8.0, 2.2), over(x, 7.9, 0.1), over(x, 10, -3)]

        arm = [over(-40, 9, 1), over(-20, 15.5, 1), over(-9, 14, 1)]
        return tube(
            rounded([*arm, *hook(-SPECULUM_SPAN), *hook(SPECULUM_SPAN)[::-1], over(5, 17, 1), *arm[:0:-1]][:-2], 2),
            0.4,
            10,
        )

    return half(1) + half(-1)
