"""The small steps between the stages. Each has a twin in the CUDA core, so that a frame need not leave the GPU."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend import cuda
from surreal_native.backend.arrays import Floats, LabelMap, RGBImage
from surreal_native.backend.classes import ClassTable


def also_on_the_gpu[Function: Callable[..., Any]](function: Function) -> Function:
    @wraps(function)
    def call(image: Any, *arguments: Any) -> Any:
        twin = function if isinstance(image, np.ndarray) else getattr(cuda.core(), function.__name__)
        return twin(image, *arguments)

    return cast(Function, call)


@also_on_the_gpu
def resampled(image: NDArray[Any], height: int, width: int, step: int, /) -> NDArray[Any]:
    """Every step-th pixel, cut to a size or with the last row and column repeated up to it."""
    kept = image[::step, ::step][:height, :width]
    if kept.shape[:2] == (height, width):
        return np.ascontiguousarray(kept) if step == 1 else kept
    return np.pad(kept, [(0, height - kept.shape[0]), (0, width - kept.shape[1]), (0, 0)][: kept.ndim], "edge")


@also_on_the_gpu
def look_up(labels: LabelMap, known: NDArray[np.int64], values: NDArray[Any], /) -> NDArray[Any]:
    """values[i] where a label is known[i], and the last of `values` elsewhere. On a GPU, uint8 or float32."""
    return values.take(ClassTable(known, np.arange(len(known), dtype=np.int32)).lookup(labels))


def by_class(labels: LabelMap, table: ClassTable, values: NDArray[Any]) -> NDArray[Any]:
    """Each pixel's value by its class; the last one for pixels without a class."""
    return look_up(labels, table.values, values[[*table.classes, -1]])


def in_class(labels: LabelMap, table: ClassTable) -> NDArray[np.uint8]:
    """1 where a label is in the table."""
    if isinstance(labels, np.ndarray) and len(table.values) == 1:  # the usual case, and much faster
        return (labels == int(table.values[0])).view(np.uint8)
    return look_up(labels, table.values, np.append(np.ones(len(table.values)), 0).astype(np.uint8))


def nonzero(labels: LabelMap) -> NDArray[np.uint8]:
    if isinstance(labels, np.ndarray):
        return (labels != 0).view(np.uint8)
    return look_up(labels, np.zeros(1, np.int64), np.array([0, 1], np.uint8))


@also_on_the_gpu
def keep_unchanged(frame: RGBImage, stylized: RGBImage, smooth: Floats, /) -> RGBImage:
    """`smooth` as bytes, but the frame where `stylized` equals it."""
    result = cv2.addWeighted(smooth, 255, smooth, 0, 0, dtype=cv2.CV_8U)  # rounds and clips
    unchanged = cv2.inRange(cv2.absdiff(frame, stylized), np.zeros(3), np.zeros(3))
    return np.asarray(cv2.copyTo(frame, unchanged, result), np.uint8)


@also_on_the_gpu
def keep_border(restored: RGBImage, frame: RGBImage, level: int, /) -> RGBImage:
    """`restored`, but the frame where none of its channels is above the level."""
    return np.asarray(cv2.copyTo(frame, cv2.inRange(frame, np.zeros(3), np.full(3, float(level))), restored), np.uint8)


@also_on_the_gpu
def apply_curves(frame: RGBImage, tables: NDArray[np.uint8], which: NDArray[np.uint8] | None, /) -> RGBImage:
    """Each channel through its own column of a (256, 3) table: of the first, or of the one that `which` names."""
    result = cv2.LUT(frame, tables[:1])
    for row in range(1, len(tables)):
        cv2.copyTo(cv2.LUT(frame, tables[row : row + 1]), np.asarray(which == row).view(np.uint8), result)
    return np.asarray(result, np.uint8)
