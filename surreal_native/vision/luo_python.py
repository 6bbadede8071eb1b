"""The measurements behind Luo's score: the fallback, and the reference for cpp/vision/visibility.cpp."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.vision.planes_python import block_sums

CANNY_THRESHOLDS = (32, 80)  # on |dx| + |dy| of the 3×3 Sobel: a step of 8 levels may be an edge, one above 20 is
AXIS_TANGENT = math.tan(math.radians(8))
EDGE_BLOCK, DEVIATION_BLOCK = 32, 11
SHARPEST_PERCENT = 22


def visibility_measures(frame: RGBImage, mask: NDArray[Any] | None) -> tuple[float, float, float, float]:
    """Sharpness, mean luma, mean standard deviation of the 11×11 blocks, and contrast."""
    luma = (frame @ np.array([9798, 19235, 3735]) + 16384) >> 15  # BT.601, rounded
    smooth = luma.astype(np.float64)
    dx, dy = (cv2.Sobel(smooth, cv2.CV_64F, x, 1 - x, borderType=cv2.BORDER_REPLICATE) for x in (1, 0))
    mask = np.ones(luma.shape, bool) if mask is None else mask > 0
    mean_contrast = float(contrast(smooth, np.hypot(dx, dy))[mask].mean())
    return sharpness(luma, dx, dy, mask), float(luma[mask].mean()), deviation(smooth, mask), mean_contrast


def deviation(luma: Floats, mask: NDArray[Any]) -> float:
    """A block counts by its share in the mask."""
    count, total, squares = (block_sums(mask * luma**power, DEVIATION_BLOCK) for power in (0, 1, 2))
    area = block_sums(np.ones_like(luma), DEVIATION_BLOCK)
    return float((np.sqrt(count * squares - total**2) / area).sum() / (count / area).sum())


def contrast(luma: Floats, gradient: Floats) -> Floats:
    """|I − ω| / (I + ω), where ω is the 3×3 mean weighted by the gradient; 0 where that is flat."""
    weight = cv2.filter2D(gradient, -1, np.ones((3, 3)), borderType=cv2.BORDER_CONSTANT)
    weighted = cv2.filter2D(gradient * luma, -1, np.ones((3, 3)), borderType=cv2.BORDER_CONSTANT)
    return np.abs(luma * weight - weighted) / (luma * weight + weighted + 1e-12)


def sharpness(luma: NDArray[Any], dx: NDArray[Any], dy: NDArray[Any], mask: NDArray[Any]) -> float:
    """Feichtenhofer's PSI: 1 over the mean edge width in the sharpest 22 % of the 32×32 blocks."""
    edges = cv2.Canny(dx.astype(np.int16), dy.astype(np.int16), *CANNY_THRESHOLDS) > 0
    along, across = np.maximum(abs(dx), abs(dy)), np.minimum(abs(dx), abs(dy))
    ys, xs = np.nonzero(edges & mask & (across <= AXIS_TANGENT * along))
    sideways = abs(dx[ys, xs]) > abs(dy[ys, xs])
    uphill = np.sign([dy[ys, xs] * ~sideways, dx[ys, xs] * sideways]).astype(int)

    widths = np.zeros(luma.shape)
    steps = climb(luma, ys, xs, uphill) + climb(-luma, ys, xs, -uphill)
    widths[ys, xs] = steps * np.hypot(dx[ys, xs], dy[ys, xs]) / along[ys, xs]  # divided by the cosine
    totals, counts = block_sums(widths, EDGE_BLOCK), block_sums(widths > 0, EDGE_BLOCK)
    means = np.sort(totals[counts > 0] / counts[counts > 0])
    kept = math.ceil(np.count_nonzero(block_sums(mask, EDGE_BLOCK)) * SHARPEST_PERCENT / 100)
    return float(1 / means[:kept].mean()) if means.size else 0.0


def climb(values: NDArray[Any], ys: NDArray[Any], xs: NDArray[Any], direction: NDArray[Any]) -> NDArray[Any]:
    """How many steps in its direction each pixel can take while the values rise."""
    values = np.pad(values, 1, "edge")
    steps, position = np.zeros(len(ys), int), np.array([ys, xs]) + 1
    climbing = np.arange(len(ys))
    while climbing.size:
        here = position[:, climbing]
        climbing = climbing[values[tuple(here + direction[:, climbing])] > values[tuple(here)]]
        position[:, climbing] += direction[:, climbing]
        steps[climbing] += 1
    return steps
