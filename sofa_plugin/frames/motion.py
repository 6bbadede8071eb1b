"""True optical flow, from where each mesh's vertices have gone."""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.camera import Camera
from sofa_plugin.frames.distortion import distorted

SLACK = 2  # depths that differ by the size of this many pixels are those of one surface


class Motion:
    """How each pixel of one frame has moved by the next. Its arrays lie on the first frame's pixels.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48), flow=True) as simulation:
        ...     first, second = simulation.frames(2)
        >>> second.motion.flow.shape
        (48, 64, 2)
    """

    def __init__(
        self, drawn: NDArray[np.float32], before: NDArray[np.float32], after: NDArray[np.float32], camera: Camera
    ) -> None:
        """From what motion_pass.h describes, and both frames' depth."""
        self._drawn, self._before, self._after, self._camera = drawn, before, after, camera

    def through(self, resampled: Callable[[Any, float], Any], places: NDArray[np.float32], camera: Camera) -> "Motion":
        """The same as a lens with distortion shows it, whose pixels lie at these `places` of this image."""
        drawn = resampled(self._drawn, math.nan)
        (fx, _, cx), (_, fy, cy), _ = self._camera.matrix.astype(np.float32)
        start, end = ((x - np.float32([cx, cy])) / np.float32([fx, fy]) for x in (places, places + drawn[..., :2]))
        k1 = camera.distortion[0]
        drawn[..., :2] = (distorted(end, k1) - distorted(start, k1)) * camera.matrix.diagonal()[:2]
        return Motion(drawn, resampled(self._before, math.inf), resampled(self._after, math.inf), camera)

    @cached_property
    def flow(self) -> NDArray[np.float32]:
        """(H, W, 2), right and down in pixels.

        NaN on the background, on what is no mesh, on a mesh that has gained or lost vertices, and on faces that are
        gone or whose vertices have other numbers.
        """
        now, then = self._drawn[..., 2], self._drawn[..., 3]
        same_surface = abs(then - self._before) <= SLACK * self._camera.pixel_size(then)
        known = same_surface & (self._camera.pixel_size(now) > 0)
        return np.where(known[..., None], self._drawn[..., :2], np.float32("nan"))

    @cached_property
    def occlusion(self) -> NDArray[np.bool_]:
        """Where the second frame does not show the point, or the flow is not known."""
        rows, columns = (np.arange(length, dtype=np.float32) for length in self._before.shape)
        x, y = (np.nan_to_num(own + self.flow[..., axis], nan=-9) for axis, own in enumerate((columns, rows[:, None])))
        there = cv2.remap(self._after, x, y, cv2.INTER_NEAREST, borderValue=[-np.inf])
        now = np.ascontiguousarray(self._drawn[..., 2])
        slack = SLACK * self._camera.pixel_size(now)
        occluded = ~(there >= now - slack)
        # A point that is clipped, culled or cut away leaves nothing as near as itself on the four pixels around it.
        farthest = now + slack
        doubtful = np.unravel_index(np.flatnonzero(there > farthest), there.shape)
        height, width = there.shape
        near_rows = [np.rint(y[doubtful] + step).clip(0, height - 1).astype(int) for step in (-0.49, 0.49)]
        near_columns = [np.rint(x[doubtful] + step).clip(0, width - 1).astype(int) for step in (-0.49, 0.49)]
        around = [self._after[corner] for corner in product(near_rows, near_columns)]
        occluded[doubtful] = np.min(around, 0) > farthest[doubtful]
        return occluded
