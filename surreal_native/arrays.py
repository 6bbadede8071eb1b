"""Checks of what users pass in, made once, at the public boundary."""

from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.errors import InputError

Frame: TypeAlias = NDArray[np.uint8]
LabelMap: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 8192


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1 or max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"a frame is 1 to {MAX_SIDE} pixels a side and {MAX_PIXELS:,} in all, not {width}×{height}")


def as_frame(frame: ArrayLike) -> Frame:
    array = np.asarray(frame)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3:
        raise InputError(f"a frame is a uint8 array of shape (H, W, 3), not {array.dtype} of shape {array.shape}")
    check_size(array.shape[1], array.shape[0])
    return np.ascontiguousarray(array)


def as_label_map(labels: ArrayLike, frame: Frame) -> LabelMap:
    array = np.asarray(labels)
    if array.dtype.kind not in "biu" or array.shape != frame.shape[:2]:
        raise InputError(
            f"this frame's label map is an integer array of shape {frame.shape[:2]}, "
            f"not {array.dtype} of shape {array.shape}"
        )
    array = array.view(np.uint8) if array.dtype == bool else array
    read_natively = array.dtype in (np.uint8, np.uint16, np.int32, np.int64)
    return np.require(array, array.dtype if read_natively else np.int64, ["C", "A"])


def as_map(name: str, values: ArrayLike, frame: Frame) -> NDArray[np.float32]:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu" or array.shape != frame.shape[:2]:
        raise InputError(f"this frame's {name} is numbers of shape {frame.shape[:2]}, not {array.dtype} {array.shape}")
    return np.require(array, np.float32, ["C", "A"])


def as_number(name: str, value: object, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} is a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def as_whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < low or (high is not None and int(value) > high):
        raise InputError(f"{name} is a whole number from {low} {'up' if high is None else f'to {high}'}, not {value!r}")
    return int(value)


def as_pair(left: ArrayLike, right: ArrayLike) -> tuple[Frame, Frame]:
    left, right = as_frame(left), as_frame(right)
    if left.shape != right.shape:
        raise InputError(f"the two views of a stereo pair have the same size, not {left.shape} and {right.shape}")
    return left, right
