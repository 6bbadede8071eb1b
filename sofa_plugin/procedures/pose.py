"""Where a task's own coordinates lie in the scene."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

type Array = NDArray[Any]


class Pose:
    """A rotation and then a shift, from a task's coordinates to the scene's.

    A task needs one if the scene's z does not point up, or if the organ moves and takes the ports along. In that
    case, call `place` before each step.

    Args:
        orientation: a quaternion x, y, z, w.
        offset: (3,), where the task's origin is in the scene.

    Example:
        >>> import numpy as np
        >>> from sofa_plugin.procedures import Pose
        >>> Pose((0, 0, 1, 0), (10, 0, 0)).to_scene(np.array([1, 2, 3])).tolist()
        [9.0, -2.0, 3.0]
    """

    def __init__(self, orientation: ArrayLike = (0, 0, 0, 1), offset: ArrayLike = (0, 0, 0)) -> None:
        self.place(orientation, offset)

    def place(self, orientation: ArrayLike, offset: ArrayLike, pivot: ArrayLike = (0, 0, 0)) -> None:
        """Turns the task's coordinates, and puts their point `pivot` at the scene's point `offset`."""
        self.rotation = Rotation.from_quat(np.array(orientation))
        self.matrix: Array = self.rotation.as_matrix()
        self.offset: Array = np.asarray(offset) - self.matrix @ np.asarray(pivot)

    def to_scene(self, points: Array) -> Array:
        """Points, (..., 3), from the task's coordinates to the scene's."""
        return points @ self.matrix.T + self.offset

    def from_scene(self, points: Array) -> Array:
        """Points, (..., 3), from the scene's coordinates to the task's."""
        return (points - self.offset) @ self.matrix
