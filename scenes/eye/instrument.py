"""A lens manipulator and the path of its tip. In its own frame the tip is the origin and the shaft runs along x."""

import math

import numpy as np

from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.meshes import Array, Mesh, smoothstep, tube

TIP_RADIUS = 0.3
ELBOW = 0.75  # how far the shaft runs above the tip
INCISION_TURN = math.radians(-58)
INCISION = np.array([5.4 * math.cos(INCISION_TURN), 5.4 * math.sin(INCISION_TURN), anatomy.cornea_height(5.4)])
PERIOD = 6.0  # seconds


def mesh() -> Mesh:
    # Along the shaft, height and radius: a ball, a bent neck, a slim shaft, and the cone of the handle.
    ball = [(-0.6 * a, -0.8 * a, math.sqrt(TIP_RADIUS**2 - a**2)) for a in np.linspace(TIP_RADIUS, -0.2, 7)]
    shaft = [(0.35, 0.45, 0.2), (0.7, 0.68, 0.21), (1.2, ELBOW, 0.23)]
    shaft += [
        (x, ELBOW, float(np.interp(x, [1.2, 7, 13, 20, 60], [0.23, 0.36, 0.5, 1.5, 2]))) for x in (*range(2, 22), 60)
    ]
    x, z, radii = np.array(ball + shaft).T
    return tube(np.column_stack([x, np.zeros_like(x), z]), radii, 20)


def tip(time: float, press: float) -> Array:
    """It comes down on the capsule, draws a circle while pressing `press` millimetres deep, and lifts off again."""
    phase = np.array(time % PERIOD / PERIOD)
    turn = INCISION_TURN + 0.8 * np.pi + 2 * np.pi * smoothstep(0, 1, phase)
    radius = 1.7
    surface = anatomy.LENS_EQUATOR + anatomy.LENS_FRONT * math.sqrt(1 - (radius / anatomy.LENS_RADIUS) ** 2)
    down = smoothstep(0, 0.14, phase) * (1 - smoothstep(0.86, 1, phase))
    return np.array([radius * np.cos(turn), radius * np.sin(turn), surface + TIP_RADIUS + 0.25 - down * (0.25 + press)])


def pose(time: float, press: float) -> list[float]:
    """Position and quaternion. The shaft always passes through the incision, and pivots there."""
    position = tip(time, press)
    x, y, z = INCISION - position
    yaw = math.atan2(y, x)
    pitch = math.asin(ELBOW / math.hypot(x, y, z)) - math.atan2(z, math.hypot(x, y))
    (sy, cy), (sp, cp) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in (yaw, pitch))
    return [*position, -sy * sp, cy * sp, sy * cp, cy * cp]
