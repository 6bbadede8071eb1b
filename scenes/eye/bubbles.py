"""Air in the chamber and on the wet eye. It is animated, not simulated."""

import numpy as np

from . import anatomy
from .meshes import Array

COUNT, IN_THE_CHAMBER = 9, 4
CORNERS = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]])


class Bubbles:
    """Each forms near a wound, drifts, and bursts; and after a while comes again."""

    def __init__(self, rng: np.random.Generator, wounds: tuple[float, float]) -> None:
        self._inside = np.arange(COUNT) < IN_THE_CHAMBER
        spreads: Array = np.where(self._inside, 1.2, 0.35)
        self._turns: Array = rng.choice(wounds, COUNT) + rng.normal(0, spreads)
        self._distances = np.where(self._inside, rng.uniform(3, 4.4, COUNT), rng.uniform(6.6, 7.8, COUNT))
        self._sizes = rng.uniform(0.3, np.where(self._inside, 0.8, 0.85)) ** 2
        self._periods = rng.uniform(9, 16, COUNT)
        self._starts = rng.random(COUNT)

    def corners(self, time: float, wetness: float) -> Array:
        """Of two triangles for each, in the eye's frame."""
        age = (time / self._periods + self._starts) % 1 / 0.45
        sizes = np.where(age < 1, self._sizes * np.minimum(12 * age, 1) * wetness, 0)
        distances = self._distances + np.minimum(age, 1) * np.where(self._inside, -1.2, 0.7)
        heights = np.where(self._inside, -2.3, anatomy.conjunctiva_height(distances - sizes) + 0.1)
        centres = distances * np.exp(1j * (self._turns + 0.15 * age))
        places = np.column_stack([centres.real, centres.imag])[:, None] + sizes[:, None, None] * CORNERS
        return np.column_stack([places.reshape(-1, 2), heights.repeat(len(CORNERS))])
