"""The guided filter: the fallback, and the reference for cpp/vision/guided.cpp."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats
from surreal_native.vision.planes_python import box_mean, downscale, upscale


def guided_filter(guide: NDArray[Any], source: NDArray[Any], radius: int, eps: float, subsample: int) -> Floats | None:
    """Images are (H, W, C). None if they are not finite."""
    # In float32 a small eps would drown in the rounding of the variance.
    guide, source = (values / 255 if values.dtype == np.uint8 else values.astype(float) for values in (guide, source))
    if not (np.isfinite(guide).all() and np.isfinite(source).all()):
        return None
    if subsample == 1:
        model = LocalModel(guide, radius, eps)
    else:
        model = LocalModel(downscale(guide, subsample), max(1, (radius + subsample // 2) // subsample), eps)
        source = downscale(source, subsample)
    planes = []
    for plane in np.moveaxis(source, 2, 0):
        fit = model.fit(plane)
        planes.append(apply(fit if subsample == 1 else upscale(fit, subsample, guide.shape), guide))
    return np.stack(planes, 2).astype(np.float32)


class LocalModel:
    """What the fits to one guide (H, W, G) have in common. Windows are made of square blocks, with a fit for each."""

    def __init__(self, guide: Floats, radius: int, eps: float, block: int = 1) -> None:
        self.guide = guide
        self.radius, self.block = radius, block
        exact = guide.astype(float)
        mean = self.window_mean(exact)
        covariance = self.window_mean(exact[..., None] * exact[..., None, :]) - mean[..., None] * mean[..., None, :]
        self.mean = mean.astype(guide.dtype)
        self.inverse = np.linalg.inv(covariance + eps * np.eye(guide.shape[2])).astype(guide.dtype)

    def window_mean(self, values: Floats) -> Floats:
        return box_mean(values if self.block == 1 else downscale(values, self.block), self.radius)

    def fit(self, plane: Floats) -> Floats:
        """The mean over windows of a and b: G + 1 values a block."""
        mean = self.window_mean(plane)
        covariance = self.window_mean(self.guide * plane[..., None]) - self.mean * mean[..., None]
        a = np.einsum("yxij,yxj->yxi", self.inverse, covariance)
        return box_mean(np.dstack([a, mean - np.einsum("yxi,yxi->yx", a, self.mean)]), self.radius)


def apply(fit: Floats, guide: Floats) -> Floats:
    return np.einsum("yxi,yxi->yx", fit[..., :-1], guide) + fit[..., -1]
