"""Stylizing at a lower resolution, for machines that cannot keep up."""

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import LabelMap, RGBImage
from surreal_native.backend.choice import Backend
from surreal_native.vision.guided import photorealistic


def downscaled(frame: RGBImage, labels: LabelMap, factor: int) -> tuple[RGBImage, LabelMap]:
    if factor == 1:
        return frame, labels
    small_labels = np.ascontiguousarray(labels[::factor, ::factor])
    return np.asarray(cv2.resize(frame, small_labels.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8), small_labels


def upscaled(frame: RGBImage, small: RGBImage, unstyled: NDArray[np.bool_], backend: Backend) -> RGBImage:
    """The small result at the frame's size, with the frame's edges and fine detail."""
    large = cv2.resize(small, frame.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return photorealistic(frame, cv2.copyTo(frame, unstyled.view(np.uint8), large), backend=backend)
