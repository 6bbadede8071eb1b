"""The thumbnail and the veil on pixels: the fallback, and the reference for cpp/vision/survey.cpp."""

import cv2
import numpy as np

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.vision.planes_python import upscale

SECOND_DIFFERENCE = np.array([1, -2, 1], np.float32)


def survey(frame: RGBImage, top: int, left: int, height: int, width: int, rows: int, columns: int) -> Floats:
    """Four planes, one above the other: the means of R, G and B over each cell of a rectangle, and its residual."""
    part = frame[top : top + height, left : left + width].astype(np.float32)
    means = cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA)
    # Of green. Shading and edges along an axis give 0, and noise keeps its σ.
    residuals = cv2.sepFilter2D(part[..., 1], -1, SECOND_DIFFERENCE, SECOND_DIFFERENCE, borderType=cv2.BORDER_REPLICATE)
    middles = (
        (2 * np.arange(count) + 1) * length // (2 * count) for count, length in ((rows, height), (columns, width))
    )
    return np.vstack([*np.unstack(means, axis=2), residuals[np.ix_(*middles)] / 6])


def mix_veil(frame: RGBImage, shares: Floats, factor: int, airlight: float, noise: float) -> RGBImage:
    """I + share × (airlight − I), by downscaled shares. A negative one takes a veil away, and raises the contrast.

    What a pixel differs from its 3×3 mean, up to `noise`, is damped as much as the rest is raised, or more.
    """
    image = frame.astype(np.float32)
    gain = 1 - upscale(shares, factor, frame.shape)[..., None]
    grain = np.clip(image - cv2.blur(image, (3, 3), borderType=cv2.BORDER_REPLICATE), -noise, noise)
    mixed = airlight + gain * (image - grain - airlight) + grain * 2 / (1 + gain)
    return (mixed.clip(0, 255) + 0.5).astype(np.uint8)
