"""A stereo microscope's geometry: two parallel views, each off-axis, that agree in the plane of focus."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.camera import Camera
from surreal_native import InputError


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


def least_disparity(left: NDArray[np.uint8], right: NDArray[np.uint8]) -> int:
    """Where a search should start: at 0, unless the views converge, so that far corners shift the other way."""
    one, other = (cv2.cvtColor(view, cv2.COLOR_RGB2GRAY) for view in (left, right))
    corners = cv2.goodFeaturesToTrack(one, 1000, 0.01, max(one.shape) / 100)
    if corners is None:
        return 0
    there, found, _ = cv2.calcOpticalFlowPyrLK(one, other, corners, corners.copy(), maxLevel=4)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(other, one, there, there.copy(), maxLevel=4)
    shifts, missed = (corners - there)[:, 0], abs(back - corners)[:, 0].max(1)
    disparities = shifts[(found & returned).ravel().astype(bool) & (missed < 0.5) & (abs(shifts[:, 1]) < 0.5), 0]
    if np.count_nonzero(disparities < -0.5) < max(3, 0.02 * len(disparities)):
        return 0
    if disparities.max() < -0.5:
        raise InputError("everything shifts the wrong way: swap left and right, or give --min-disparity")
    return math.floor(1.5 * np.percentile(disparities, 1)) - 2  # the farthest part may have no corner
