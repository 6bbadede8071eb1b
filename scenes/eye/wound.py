"""An incision through the cornea. A good one is a long, narrow tunnel, which seals itself."""

import math
from dataclasses import dataclass

import numpy as np

TUNNEL = 2.0  # the length of a good one
SHORTEST, MOST_WIDENING = 1.1, 0.9  # beyond either, it leaks


@dataclass
class Wound:
    """`cut`, `burn` and `sealed` run from 0 to 1."""

    depth: float  # to which its knife goes
    cut: float = 0
    widening: float = 0  # beyond the blade's width
    burn: float = 0
    sealed: float = 0
    _tunnel: float = 0

    def advance(self, reach: float, speed: float = 0, slope: float = 0, swing: float = 0) -> bool:
        """Returns whether the knife cuts. One that is fast or steep dents the cornea, and breaks through early."""
        self.widening = max(self.widening, 1.2 * (reach * abs(math.sin(swing)) - 1))  # by how far the point strays
        further = min(reach / self.depth, 1) - self.cut
        if further <= 0:
            return False
        gentle = np.interp(speed, [7, 14], [1, 0.15]) * np.interp(math.degrees(slope), [20, 45], [1, 0.3])
        self._tunnel += TUNNEL * further * float(gentle)
        self.cut = min(reach / self.depth, 1)
        return True

    @property
    def tunnel(self) -> float:
        """Its length, if the rest of it is cut well."""
        return self._tunnel + TUNNEL * (1 - self.cut)

    @property
    def is_badly_cut(self) -> bool:
        return self.tunnel < SHORTEST or self.widening > MOST_WIDENING

    @property
    def leak(self) -> float:
        """From 0 to 1."""
        open_by = max(1.5 - self.tunnel, 0) + max(self.widening - 0.4, 0) + self.burn
        return min(open_by, 1) * (1 - self.sealed)
