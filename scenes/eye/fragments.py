"""Pieces of the nucleus that the phaco tip has broken off. They are animated, not simulated."""

import numpy as np

from .meshes import Array, Mesh, angles, rings

COUNT, AROUND = 7, 14
PROFILE = np.array([[0, 0.45], [0.45, 0.4], [0.82, 0.25], [1, 0]])  # radius and height, from the middle to the rim


class Fragments:
    """Each breaks off when some share of the lens is gone, tumbles toward the tip, and shrinks there.

    Attributes:
        surface: for each point of `mesh`, how near it is to its piece's rim, and a number for that piece.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self._born = np.linspace(0.03, 0.5, COUNT) + rng.uniform(0, 0.05, COUNT)
        self._homes = rng.uniform(1.2, 2.3, COUNT) * np.exp(1j * rng.uniform(0, 2 * np.pi, COUNT))
        self._spins = rng.normal(0, 0.8, COUNT)
        waves = np.arange(2, 6)[:, None, None]
        offsets = rng.uniform(0, 2 * np.pi, (4, COUNT, 1))
        jagged: Array = 1 + (0.4 / waves * np.sin(waves * angles(AROUND) + offsets)).sum(0)
        outlines = rng.uniform(0.6, 1.4, (COUNT, 1)) * jagged * np.exp(1j * angles(AROUND))
        self._plans: Array = outlines[:, None] * PROFILE[:, :1]
        pieces = [rings(piece) for piece in self.points(0, 0, 0).reshape(COUNT, len(PROFILE), AROUND, 3)]
        self.mesh: Mesh = sum(pieces[1:], pieces[0])
        rim, number = np.broadcast_arrays(PROFILE[:, :1] + np.zeros(AROUND), rng.random((COUNT, 1, 1)))
        self.surface: Array = np.column_stack([rim.ravel(), number.ravel()])

    def points(self, time: float, removed: float, tip: complex) -> Array:
        """In the eye's frame. `removed` is the share of the nucleus that is gone."""
        age: Array = np.clip((removed - self._born) / 0.38, 0, 1)
        sizes: Array = np.minimum(8 * age, 1) * np.sqrt(1 - age)
        centres = self._homes + (tip - self._homes) * age**3 + 0.08 * np.exp(1j * (9 * time + 40 * self._spins))
        turned = (sizes * np.exp(1j * self._spins * time))[:, None, None] * self._plans + centres[:, None, None]
        heights = -4.1 + 0.07 * np.arange(COUNT)[:, None, None] + sizes[:, None, None] * PROFILE[:, 1:]
        return np.stack(np.broadcast_arrays(turned.real, turned.imag, heights), -1).reshape(-1, 3)
