"""How close a result is to the truth. The tests use these too."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray


def ssim(first: NDArray[Any], second: NDArray[Any]) -> float:
    """Wang et al. 2004, on bytes, averaged over the channels."""

    def local(values: NDArray[Any]) -> NDArray[Any]:
        return cv2.GaussianBlur(values, (11, 11), 1.5)

    a, b = first.astype(float), second.astype(float)
    mean_a, mean_b = local(a), local(b)
    covariance, variances = local(a * b) - mean_a * mean_b, local(a * a + b * b) - mean_a**2 - mean_b**2
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    return float(
        ((2 * mean_a * mean_b + c1) * (2 * covariance + c2) / (mean_a**2 + mean_b**2 + c1) / (variances + c2)).mean()
    )


@dataclass(frozen=True)
class Middlebury:
    """A pair of the Middlebury evaluation, version 2 (Scharstein and Szeliski 2002 and 2003)."""

    left: NDArray[np.uint8]
    right: NDArray[np.uint8]
    max_disparity: int
    truth: NDArray[Any]
    masks: list[NDArray[np.bool_]]

    @classmethod
    def read(cls, folder: Path) -> Self:
        def read(name: str, mode: int) -> NDArray[Any]:
            return np.asarray(cv2.imdecode(np.fromfile(folder / f"{name}.png", np.uint8), mode))

        scale, largest = map(int, (folder / "info.txt").read_text().split())
        left, right = (read(f"im{side}", cv2.IMREAD_COLOR_RGB) for side in "LR")
        truth, *masks = (read(name, cv2.IMREAD_GRAYSCALE) for name in ("groundtruth", "nonocc", "all", "disc"))
        return cls(left, right, largest, truth / scale, [mask == 255 for mask in masks])

    def score(self, disparity: NDArray[Any]) -> float:
        """The percentage of pixels that are off by more than 1, averaged over the three masks."""
        return float(np.mean([100 * (abs(disparity - self.truth)[mask] > 1).mean() for mask in self.masks]))
