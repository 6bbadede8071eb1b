"""A lens manipulator and the hand that moves it. In its own frame the tip is the origin and the shaft runs along x."""

import math

import numpy as np

from sofa_plugin import Pointer
from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.meshes import Array, Mesh, smoothstep, tube

TIP_RADIUS = 0.3
ELBOW = 0.75  # how far the shaft runs above the tip
INCISION_TURN = math.radians(-58)
INCISION = np.array([5.4 * math.cos(INCISION_TURN), 5.4 * math.sin(INCISION_TURN), anatomy.cornea_height(5.4)])
PERIOD = 6.0  # seconds
HOVER = 0.25  # above the lens, when it does not press
REACH = 3.0  # from the axis
SPEED = 6.0  # millimetres a second, under the mouse


def mesh() -> Mesh:
    # Along the shaft, height and radius: a ball, a bent neck, a slim shaft, and the cone of the handle.
    ball = [(-0.6 * a, -0.8 * a, math.sqrt(TIP_RADIUS**2 - a**2)) for a in np.linspace(TIP_RADIUS, -0.2, 7)]
    shaft = [(0.35, 0.45, 0.2), (0.7, 0.68, 0.21), (1.2, ELBOW, 0.23)]
    shaft += [
        (x, ELBOW, float(np.interp(x, [1.2, 7, 13, 20, 60], [0.23, 0.36, 0.5, 1.5, 2]))) for x in (*range(2, 22), 60)
    ]
    x, z, radii = np.array(ball + shaft).T
    return tube(np.column_stack([x, np.zeros_like(x), z]), radii, 20)


def on_the_lens(x: float, y: float, press: float) -> Array:
    """Where the tip is when it dents the lens this deep."""
    surface = anatomy.LENS_EQUATOR + anatomy.LENS_FRONT * math.sqrt(1 - (x * x + y * y) / anatomy.LENS_RADIUS**2)
    return np.array([x, y, surface + TIP_RADIUS - press])


class Hand:
    """It follows a script, until the mouse takes over."""

    def __init__(self, press: float) -> None:
        self.press = press
        self.reset()

    def reset(self) -> None:
        self._tip = self._scripted(0)
        self._wanted: tuple[Array, bool] | None = None  # the place under the mouse, and whether to press there

    def follow(self, pointer: Pointer) -> None:
        if pointer.direction[2] < 0:
            place = (
                pointer.origin + pointer.direction * (-anatomy.CHAMBER_DEPTH - pointer.origin[2]) / pointer.direction[2]
            )[:2]
            self._wanted = place * REACH / max(float(np.hypot(*place)), REACH), pointer.pressed

    def move(self, time: float, dt: float) -> list[float]:
        """The pose at the end of a step."""
        if self._wanted is None:
            self._tip = self._scripted(time + dt)
        else:
            # It travels above the lens, and no faster than contacts can follow.
            (x, y), pressed = self._wanted
            near = math.hypot(x - self._tip[0], y - self._tip[1]) < 1
            way = on_the_lens(x, y, self.press if pressed and near else -HOVER) - self._tip
            self._tip = self._tip + way * min(1, SPEED * dt / max(float(np.linalg.norm(way)), 1e-9))
        return pose(self._tip)

    def _scripted(self, time: float) -> Array:
        """It comes down on the capsule, draws a circle while pressing, and lifts off again."""
        phase = np.array(time % PERIOD / PERIOD)
        turn = INCISION_TURN + 0.8 * np.pi + 2 * np.pi * float(smoothstep(0, 1, phase))
        down = float(smoothstep(0, 0.14, phase) * (1 - smoothstep(0.86, 1, phase)))
        return on_the_lens(1.7 * math.cos(turn), 1.7 * math.sin(turn), down * (HOVER + self.press) - HOVER)


def pose(position: Array) -> list[float]:
    """Position and quaternion, for a tip at this position. The shaft always passes through the incision."""
    x, y, z = INCISION - position
    yaw = math.atan2(y, x)
    pitch = math.asin(ELBOW / math.hypot(x, y, z)) - math.atan2(z, math.hypot(x, y))
    (sy, cy), (sp, cp) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in (yaw, pitch))
    return [*position.tolist(), -sy * sp, cy * sp, sy * cp, cy * cp]
