"""Finds the classes in a frame of real surgery, with a small network that training/train_classes.py makes."""

from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native import RGBImage

type Mask = NDArray[np.uint8]

SKIN, SCLERA, IRIS, PUPIL, INSTRUMENT, SPECULUM = range(1, 7)  # 0 is what is unknown, or no part of an operation
NAMES = dict(enumerate(("skin", "sclera", "iris", "pupil", "instrument", "speculum"), 1))
TISSUES = {value: NAMES[value] for value in (SKIN, SCLERA, IRIS, PUPIL)}
WEIGHTS = Path(__file__).with_name("classes.onnx")
PIXELS = 208 * 128  # that the network sees, whatever the frame's size
SURE = 0.6  # the probability below which a pixel is unknown


@cache
def network() -> Any:
    return cv2.dnn.readNetFromONNX(np.frombuffer(WEIGHTS.read_bytes(), np.uint8))


def standardized(image: NDArray[Any]) -> NDArray[np.float32]:
    """(3, H, W), with the exposure and the white balance taken out, and dark parts lifted."""
    planes = np.sqrt(image.astype(np.float32).transpose(2, 0, 1) + 4)
    planes /= planes.mean((1, 2), keepdims=True)
    return np.asarray((planes - 1) / (planes.std() + 0.02), np.float32)


def find_classes(image: RGBImage) -> Mask:
    """The network looks at the frame and at its three mirror images."""
    height, width = image.shape[:2]
    scale = (PIXELS / (height * width)) ** 0.5
    size = [16 * max(round(scale * length / 16), 2) for length in (width, height)]
    planes = standardized(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    total: Any = 0
    for axes in ((), (1,), (2,), (1, 2)):
        network().setInput(np.ascontiguousarray(np.flip(planes, axes)[None]))
        logits = np.flip(network().forward()[0], axes)
        odds = np.exp(logits - logits.max(0))
        total = total + odds / odds.sum(0) / 4
    shares = np.array([cv2.resize(plane, (width, height), interpolation=cv2.INTER_CUBIC) for plane in total])
    return np.where(shares.max(0) > SURE, shares.argmax(0), 0).astype(np.uint8)


def filled(mask: Mask) -> Mask:
    """Each unknown pixel takes the class of the nearest known one."""
    from scipy.ndimage import distance_transform_edt

    return np.asarray(mask[tuple(distance_transform_edt(mask == 0, return_distances=False, return_indices=True))])


def cores(mask: Mask) -> Mask:
    """Without the borders between classes, whose pixels are mixed. Metal would take the colour of flesh from them."""
    square = np.ones((2 * max(len(mask) // 200, 1) + 1,) * 2, np.uint8)
    return np.where(cv2.erode(mask, square) == cv2.dilate(mask, square), mask, 0).astype(np.uint8)
