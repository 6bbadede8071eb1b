"""A hand with an instrument, which goes in and out through a port and pivots there."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from sofa_plugin.procedures.pose import Array
from surreal_native import as_number

WAITING = -2.5  # the reach at which a tip starts, just outside its port


def clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@dataclass(eq=False)
class Hand:
    """Moves an instrument through a port, such as an incision or a trocar. The shaft always passes through the port.

    All is in the task's coordinates, where z points up.

    Args:
        port: (3,), the point about which the instrument pivots.
        inward: the direction in which it goes in, as an angle about z from the x axis.
        entry: the angle below the horizontal at which it goes in.
        widest: how far it can swing to either side of `inward`.
        steepest: how far below the horizontal it can point.
        floor: the lowest z that the tip can reach.
        cavity: the diameter of a circle, seen from above, that has the port on its rim. The tip stays within it.
        speed: the tip's greatest, in mm/s. Outside the port it is three times that.
        away: how far outside the port the tip goes for a change of instrument.
        friction: the `force` on the port for each mm/s of sliding.
        stiffness: the `force` on the port for each radian of swing.

    Attributes:
        tool: the name of the instrument in hand, or None.
        active: whether it cuts, injects, grasps or aspirates.
        reach: how far the tip is beyond the port. Outside, it is negative.
        force: (3,), what the shaft passes on to the port, for the scene to apply to its tissue.
        load: (3,), any further force on the instrument in this step. The scene adds to it, and `move` clears it.
        velocity: (3,), the tip's in the last step.

    Example:
        >>> import numpy as np
        >>> from sofa_plugin.procedures import Hand
        >>> hand = Hand(np.array([0, 0, 30]), inward=0, entry=0.6)
        >>> hand.reset("probe")
        >>> for _ in range(100):
        ...     hand.move("probe", np.array([40, 5, 10]), active=False, dt=1 / 30)
        >>> hand.tip.round().tolist()
        [40.0, 5.0, 10.0]
    """

    port: Array
    inward: float
    entry: float
    _: KW_ONLY
    widest: float = math.radians(70)
    steepest: float = math.radians(65)
    floor: float = -math.inf
    cavity: float = math.inf
    speed: float = 30.0
    away: float = 10.0
    friction: float = 0
    stiffness: float = 0

    def __post_init__(self) -> None:
        self.port = np.array(self.port, float)
        as_number("steepest, in radians,", self.steepest, 0, math.pi / 2)
        as_number("entry, in radians,", self.entry, 0, self.steepest)
        self.reset(None)

    def reset(self, tool: str | None) -> None:
        """Puts this instrument just outside the port."""
        self.tool = tool
        self.active = False
        self.reach = WAITING
        self.force: Array = np.zeros(3)
        self.load: Array = np.zeros(3)
        self.velocity: Array = np.zeros(3)
        self._swing = 0.0
        self._slope = self.entry

    @property
    def heading(self) -> float:
        """The direction in which the instrument points, as an angle about z."""
        return self.inward + self._swing

    @property
    def swing(self) -> float:
        """The angle from `inward` to `heading`."""
        return self._swing

    @property
    def slope(self) -> float:
        """The angle below the horizontal at which it points."""
        return self._slope

    @property
    def axes(self) -> Array:
        """The instrument's own x, y and z, as the rows of a (3, 3) array. Its shaft runs from the tip along x."""
        sin, cos = math.sin(self.heading), math.cos(self.heading)
        down, level = math.sin(self._slope), math.cos(self._slope)
        return np.array([[-cos * level, -sin * level, down], [sin, -cos, 0], [cos * down, sin * down, level]])

    @property
    def rotation(self) -> Rotation:
        """The same as `axes`."""
        # Not by `from_matrix`, after which LAPACK's threads spin on the renderer's cores.
        return Rotation.from_euler("ZY", [self.heading + math.pi, -self._slope])

    @property
    def tip(self) -> Array:
        """Its position, (3,)."""
        return self.port - self.reach * self.axes[0]

    @property
    def inside(self) -> bool:
        """Whether there is an instrument, and its tip is through the port."""
        return self.tool is not None and self.reach > 0.6

    def along(self, reach: float) -> Array:
        """The point, (3,), that lies so far straight through the port."""
        level = math.cos(self.entry)
        direction = [level * math.cos(self.inward), level * math.sin(self.inward), -math.sin(self.entry)]
        return self.port + reach * np.array(direction)

    def move(self, tool: str | None, goal: Array, active: bool, dt: float, may_enter: bool = True) -> None:
        """Takes one step of `dt` toward a goal for the tip, (3,). For another tool, the one in hand leaves first."""
        before = self.tip
        if tool and tool == self.tool:
            reach, swing, slope = self._aim(goal)
        else:
            reach, swing, slope = -self.away, self._swing, self.entry
        if self.reach <= 0:  # outside, it lines up with the port
            if not may_enter:
                reach = min(reach, 0)
            swing, slope = (0, self.entry) if reach <= 0 else (swing * 0.5, (slope + self.entry) / 2)
        speed = self.speed if self.reach > -1 else 3 * self.speed
        sliding = clamp(reach - self.reach, speed * dt)
        if self.reach < -1 < self.reach + sliding:
            sliding = -1 + 1e-9 - self.reach  # it slows down at the port
        deepest = max(self.reach * math.sin(self._slope), reach * math.sin(slope), 0.1)
        turning = self.speed * dt / max(abs(self.reach), 5)
        self._swing += clamp(swing - self._swing, turning)
        self._slope += clamp(slope - self._slope, turning)
        self.reach += sliding
        if self.reach > deepest:  # on its way it dips no lower than at either end
            self._slope = min(self._slope, math.asin(deepest / self.reach))
        self.active = active and tool == self.tool
        if self.reach <= -self.away + 1e-6:
            self.tool = tool
        x, y, _ = self.axes
        self.force = (-self.friction * sliding / dt * x + self.stiffness * self._swing * y) * min(max(self.reach, 0), 1)
        self.load, self.velocity = np.zeros(3), (self.tip - before) / dt

    def push(self, shift: Array) -> None:
        """Moves the tip by this much, (3,), at once, as far as the limits allow."""
        self.reach, self._swing, self._slope = self._aim(self.tip + shift)

    def _aim(self, goal: Array) -> tuple[float, float, float]:
        """The reach, swing and slope that come nearest, within the limits."""
        x, y, z = goal - self.port
        swing = math.remainder(math.atan2(y, x) - self.inward, math.tau)
        level = math.hypot(x, y)
        if abs(swing) > math.pi / 2:  # the goal is outside
            return max(level * math.cos(swing), -self.away + 0.01), 0, self.entry
        swing = clamp(swing, self.widest)
        level = min(level, self.cavity * math.cos(swing))
        drop = min(max(-z, -0.4 * level), self.port[2] - self.floor, math.tan(self.steepest) * level)
        return math.hypot(level, drop), swing, math.atan2(drop, level) if level > 0.3 else self.entry
