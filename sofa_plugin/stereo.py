"""A stereo microscope's geometry: two parallel views, each off-axis, that agree in the plane of focus."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.camera import Camera


@dataclass(frozen=True)
class StereoRig:
    """disparity = focal × baseline / depth − offset"""

    focal: float  # in pixels
    baseline: float  # in scene units
    offset: float  # the right principal point minus the left one, in pixels

    @classmethod
    def of(cls, left: Camera, right: Camera) -> Self:
        baseline = left.world_to_camera[0, 3] - right.world_to_camera[0, 3]
        return cls(float(left.matrix[0, 0]), float(baseline), float(right.matrix[0, 2] - left.matrix[0, 2]))

    def disparity(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.float32(self.focal * self.baseline) / depth - np.float32(self.offset)

    def occlusion(self, left_depth: NDArray[np.float32], right_depth: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Left pixels that fall outside the right view, or behind something nearer by over a pixel of disparity."""
        own, width = self.disparity(left_depth), left_depth.shape[1]
        there = np.rint(np.arange(width) - own).astype(int)
        nearest = np.take_along_axis(self.disparity(right_depth), there.clip(0, width - 1), 1)
        return (there < 0) | (there >= width) | (nearest > own + 1)
