"""True optical flow, from where each mesh's vertices have gone."""

from functools import cached_property
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.camera import Camera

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

    @cached_property
    def flow(self) -> NDArray[np.float32]:
        """(H, W, 2), right and down in pixels.

        NaN on the background, on what is no mesh, on a mesh that has gained or lost vertices, and on faces that are
        gone or whose vertices have other numbers.
        """
        then = self._drawn[..., 3]
        known = (abs(then - self._before) <= SLACK * self._camera.pixel_size(then)) & (
            self._camera.pixel_size(self._drawn[..., 2]) > 0
        )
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
        around = [
            self._after[
                np.clip(np.rint(y[doubtful] + down), 0, height - 1).astype(int),
                np.clip(np.rint(x[doubtful] + right), 0, width - 1).astype(int),
            ]
            for down, right in product((-0.49, 0.49), repeat=2)
        ]
        occluded[doubtful] = np.min(around, 0) > farthest[doubtful]
        return occluded
