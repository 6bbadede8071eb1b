"""Radial lens distortion as OpenCV has it, with the one coefficient k1: a point at r is seen at r (1 + k1 r²)."""

from typing import Any

import numpy as np


def distorted(plane: Any, k1: float) -> Any:
    """Points (..., 2) of the plane at a depth of 1. Beyond the radius at which the formula turns back, it goes on."""
    squared = plane[..., :1] ** 2 + plane[..., 1:] ** 2
    return plane * np.maximum(1 + k1 * squared, 2 / 3)


def stretch_at(radius: Any, k1: float) -> Any:
    """By which factor a point that is seen at this radius lies farther out."""
    true = np.linspace(0, 1.5 * np.max(radius) + 1e-9, 512)
    factors = np.maximum(1 + k1 * true**2, 2 / 3)
    return np.interp(radius, true * factors, 1 / factors)


def undistorted(plane: Any, k1: float) -> Any:
    return plane * stretch_at(np.hypot(plane[..., :1], plane[..., 1:]), k1) if k1 else plane
