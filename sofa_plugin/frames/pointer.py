"""The mouse, as a scene sees it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Pointer:
    """The mouse in `surreal view`, as a ray from the camera into the scene.

    Attributes:
        origin: (3,), in scene units.
        direction: (3,).
        pressed: whether the left button is down.

    Example:
        >>> import numpy as np, sofa_plugin
        >>> pointer = sofa_plugin.Pointer(np.array([0.0, 0, 10]), np.array([0.5, 0, -1]), pressed=True)
        >>> pointer.at_height(2).tolist()
        [4.0, 0.0, 2.0]
    """

    origin: NDArray[np.float64]
    direction: NDArray[np.float64]
    pressed: bool

    def at_height(self, z: float) -> NDArray[np.float64]:
        """The point, (3,), at which the ray has this z."""
        return np.asarray(self.origin + self.direction * (z - self.origin[2]) / self.direction[2])

    def to_event(self) -> str:
        """The event that `Simulation.send` passes to the scene's `on_pointer`."""
        return " ".join(map(str, ["pointer", *self.origin.tolist(), *self.direction.tolist(), int(self.pressed)]))
