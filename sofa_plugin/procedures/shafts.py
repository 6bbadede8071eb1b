"""Keeps the shafts of two instruments from passing through each other."""

import numpy as np

from sofa_plugin.procedures.hand import Hand
from sofa_plugin.procedures.pose import Array

STIFFNESS = 20_000  # the force on each for a millimetre of overlap


def nearest_shares(one: Hand, other: Hand) -> tuple[float, float]:
    """How far from the port to the tip, from 0 to 1, each shaft comes nearest to the other."""
    a, b, between = one.tip - one.port, other.tip - other.port, one.port - other.port
    aa, ab, bb = a @ a, a @ b, b @ b
    first = min(max((ab * (b @ between) - bb * (a @ between)) / max(aa * bb - ab * ab, 1e-9), 0), 1)
    second = min(max((ab * first + b @ between) / bb, 0), 1)
    return min(max((ab * second - a @ between) / aa, 0), 1), second


class Shafts:
    """The second hand gives way. It stays on the side that it came from, however fast the two move."""

    def __init__(self, main: Hand, second: Hand, clearance: float) -> None:
        self._main, self._second, self._clearance = main, second, clearance
        self._side: Array | None = None

    def separate(self) -> bool:
        """Returns whether they touch."""
        main, second = self._main, self._second
        if not (self._clearance and main.inside and second.inside):
            self._side = None
            return False
        along_main, along_second = nearest_shares(main, second)
        gap = second.port + along_second * (second.tip - second.port) - main.port - along_main * (main.tip - main.port)
        distance = float(np.linalg.norm(gap))
        side = gap / distance if distance > 1e-9 else np.array([0, 0, 1.0])
        if self._side is not None and max(along_main, along_second) < 1 and side @ self._side < -0.5:
            side, distance = -side, -distance  # they have crossed within the step
        self._side = side
        overlap = min(self._clearance - distance, 2 * self._clearance + 2)
        if overlap <= 0:
            return False
        second.push(side * overlap / max(along_second, 0.3))
        second.load += STIFFNESS * overlap * side
        main.load -= STIFFNESS * overlap * side
        return True
