"""A stereo microscope's geometry: two parallel views, each off-axis, that agree in the plane of focus."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.camera import Camera


@dataclass(frozen=True)
class StereoRig:
    """The geometry of a rectified stereo pair: disparity = focal × baseline / depth − offset.

    Attributes:
        focal: the focal length, in pixels.
        baseline: the distance between the views, in scene units.
        offset: the right principal point minus the left one, in pixels.

    Example:
        >>> import numpy as np
        >>> import sofa_plugin
        >>> rig = sofa_plugin.StereoRig(focal=100, baseline=2, offset=1)
        >>> rig.disparity(np.float32([40, 200])).tolist()
        [4.0, 0.0]
    """

    focal: float
    baseline: float
    offset: float

    @classmethod
    def of(cls, left: Camera, right: Camera) -> Self:
        """The rig that these two cameras form, from their intrinsics and extrinsics."""
        baseline = left.world_to_camera[0, 3] - right.world_to_camera[0, 3]
        return cls(float(left.matrix[0, 0]), float(baseline), float(right.matrix[0, 2] - left.matrix[0, 2]))

    def disparity(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        """The ground truth disparity in pixels, for depths of any shape in scene units."""
        return np.float32(self.focal * self.baseline) / depth - np.float32(self.offset)

    def occlusion(self, left_depth: NDArray[np.float32], right_depth: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Left pixels that fall outside the right view, or behind something nearer by over a pixel of disparity."""
        own, width = self.disparity(left_depth), left_depth.shape[1]
        there = np.rint(np.arange(width) - own).astype(int)
        nearest = np.take_along_axis(self.disparity(right_depth), there.clip(0, width - 1), 1)
        return (there < 0) | (there >= width) | (nearest > own + 1)
