"""False colours for labels, depth and disparity, and a frame's preview."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.frame import Frame


def colour_labels(labels: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """A colour for each id, the same in every run; neighbouring ids get hues far apart. The background is black."""
    ids = np.arange(int(labels.max()) + 1)
    hsv = np.stack([ids * 0.618034 % 1 * 180, 150 + ids % 3 * 30, (235 - ids % 2 * 45) * (ids > 0)], 1)
    return cv2.cvtColor(hsv[None].astype(np.uint8), cv2.COLOR_HSV2RGB)[0].take(labels, 0)


def colour_depth(depth: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Far is blue, near is red and the background is black."""
    sample = depth[::4, ::4]
    near, far = np.percentile(sample[np.isfinite(sample)], [0.1, 99.9]) if np.isfinite(sample).any() else (0, 1)
    return turbo((far - depth.clip(near, far)) / max(far - near, 1e-6 * far)) * np.isfinite(depth)[..., None]


def colour_disparity(disparity: NDArray[np.float32], low: float, high: float) -> NDArray[np.uint8]:
    """Far is blue and near is red."""
    return turbo((disparity - low) / max(high - low, 1))


def turbo(shares: NDArray[Any]) -> NDArray[np.uint8]:
    levels = (255 * shares).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1], np.uint8)


def preview(frame: Frame) -> NDArray[np.uint8]:
    restored = [] if frame.restored is None else [frame.restored]
    return np.hstack([frame.raw, colour_labels(frame.labels), frame.stylized, *restored])
