"""A hand with an instrument, which goes in and out through its incision and pivots there."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.meshes import Array

OUT = -10.0  # how far a tip is from its incision when it has left the image
ENTRY = math.radians(6)  # the slope of the incision's tunnel
WIDEST, STEEPEST = math.radians(70), math.radians(65)
INSIDE, OUTSIDE = 30.0, 90.0  # the greatest speeds
# What the wound passes on to the eye, in µN: for each radian of swing, and each millimetre a second of sliding.
LEVER, FRICTION = 14_000, 130


class Hand:
    """All is in the eye's frame. `reach` is how far the tip is beyond the incision; outside it is negative."""

    def __init__(self, turn: float) -> None:
        self._inward = turn + math.pi
        self.port = anatomy.wound(turn)
        self.reset(None)

    def reset(self, tool: str | None, reach: float = OUT) -> None:
        self.tool, self.active, self.reach = tool, False, reach
        self._swing, self._slope = 0.0, ENTRY
        self.force = np.zeros(3)

    @property
    def heading(self) -> float:
        return self._inward + self._swing

    @property
    def axes(self) -> Array:
        """The instrument's own x, y and z, as rows."""
        (sin, cos), (down, level) = ((math.sin(angle), math.cos(angle)) for angle in (self.heading, self._slope))
        return np.array([[-cos * level, -sin * level, down], [sin, -cos, 0], [cos * down, sin * down, level]])

    @property
    def rotation(self) -> Rotation:
        """Of `axes`. Not by `from_matrix`, after which LAPACK's threads spin on the renderer's cores."""
        return Rotation.from_euler("ZY", [self.heading + math.pi, -self._slope])

    @property
    def tip(self) -> Array:
        return self.port - self.reach * self.axes[0]

    @property
    def inside(self) -> bool:
        return self.tool is not None and self.reach > 0.6

    def along(self, reach: float) -> Array:
        """A point straight through the incision."""
        level = math.cos(ENTRY)
        return self.port + reach * np.array(
            [level * math.cos(self._inward), level * math.sin(self._inward), -math.sin(ENTRY)]
        )

    def move(self, tool: str | None, wanted: Array, active: bool, may_enter: bool, dt: float) -> None:
        """One step toward a place. For another tool, the one in hand leaves first, lifted clear of the iris."""
        reach, swing, slope = self._aim(wanted) if tool == self.tool and tool else (OUT, self._swing, ENTRY)
        if not may_enter and self.reach <= 0:
            reach = min(reach, 0)
        if self.reach <= 0:
            swing, slope = (0, ENTRY) if reach <= 0 else (swing * 0.5, (slope + ENTRY) / 2)
        speed = INSIDE if self.reach > -1 else OUTSIDE
        sliding = min(max(reach - self.reach, -speed * dt), speed * dt)
        if self.reach < -1 < self.reach + sliding:
            sliding = -1 + 1e-9 - self.reach  # it slows down at the eye
        deepest = max(self.reach * math.sin(self._slope), reach * math.sin(slope), 0.1)
        turning = INSIDE * dt / max(abs(self.reach), 5)
        self._swing += min(max(swing - self._swing, -turning), turning)
        self._slope += min(max(slope - self._slope, -turning), turning)
        self.reach += sliding
        if self.reach > deepest:  # on its way it dips no lower than at either end
            self._slope = min(self._slope, math.asin(deepest / self.reach))
        self.active = active and tool == self.tool
        if self.reach <= OUT + 1e-6:
            self.tool = tool
        x, y, _ = self.axes
        self.force = (-FRICTION * sliding / dt * x + LEVER * self._swing * y) * min(max(self.reach, 0), 1)

    def _aim(self, wanted: Array) -> tuple[float, float, float]:
        """The reach, swing and slope that come nearest, with the tip still in the eye."""
        x, y, z = wanted - self.port
        swing, level = math.remainder(math.atan2(y, x) - self._inward, math.tau), math.hypot(x, y)
        if abs(swing) > math.pi / 2:
            return max(level * math.cos(swing), OUT + 0.01), 0, ENTRY
        swing = min(max(swing, -WIDEST), WIDEST)
        level = min(level, 2 * anatomy.WOUND_RADIUS * math.cos(swing))
        drop = min(max(-z, -0.4 * level), anatomy.DEEPEST + self.port[2], math.tan(STEEPEST) * level)
        return math.hypot(level, drop), swing, math.atan2(drop, level) if level > 0.3 else ENTRY
