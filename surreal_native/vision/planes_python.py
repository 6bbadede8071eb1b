"""Filters that several of the Python versions share: the reference for cpp/vision/planes.h."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats

LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def block_sums(values: NDArray[Any], size: int) -> Floats:
    """Sums over size×size blocks; those at the right and lower border may be smaller."""
    rows, columns = (np.arange(0, length, size) for length in values.shape[:2])
    return np.add.reduceat(np.add.reduceat(values, rows, 0, np.result_type(values, np.float32)), columns, 1)


def downscale(values: Floats, factor: int) -> Floats:
    """The mean of each block."""
    counts = block_sums(np.ones(values.shape[:2], values.dtype), factor)
    return (block_sums(values, factor).T / counts.T).T


def upscale(values: Floats, factor: int, shape: tuple[int, ...]) -> Floats:
    """Bilinearly, back to the height and width that were downscaled."""
    large = cv2.resize(values, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)
    return large[: shape[0], : shape[1]].reshape(*shape[:2], *values.shape[2:])  # type: ignore[return-value]


def box_mean(values: Floats, radius: int) -> Floats:
    """The mean of each (2 radius + 1)² window, over the part of it that lies in the image."""
    size = tuple(2 * min(radius, length) + 1 for length in values.shape[1::-1])
    planes, ones = values.reshape(*values.shape[:2], -1), np.ones(values.shape[:2], values.dtype)
    sums = cv2.boxFilter(planes, -1, size, normalize=False, borderType=cv2.BORDER_CONSTANT)
    counts = cv2.boxFilter(ones, -1, size, normalize=False, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(sums.reshape(values.shape).T / counts.T, values.dtype).T


def gaussian(values: Floats, sigma: float, radius: int | None = None, border: int = cv2.BORDER_REPLICATE) -> Floats:
    """Cut off at three σ, and with the border repeated, unless told otherwise."""
    if sigma <= 0:
        return values
    size = 2 * (math.ceil(3 * sigma) if radius is None else radius) + 1
    return cv2.GaussianBlur(values, (size, size), sigma, borderType=border)  # type: ignore[return-value]
