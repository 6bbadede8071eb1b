"""The public boundary: what users pass in is checked once and put where the back end works, and results go back.

Behind it, the cuda back end's images are DeviceArrays. They have the few attributes of NumPy's that the stages use,
and go by the same type names.
"""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from surreal_native.backend import cuda
from surreal_native.backend.choice import Backend
from surreal_native.errors import InputError

type RGBImage = NDArray[np.uint8]
type LabelMap = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 8192


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1 or max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"a frame is 1 to {MAX_SIDE} pixels a side and {MAX_PIXELS:,} in all, not {width}×{height}")


def as_size(size: Any) -> tuple[int, int]:
    if not isinstance(size, Sequence | np.ndarray) or len(size) != 2 or not all(isinstance(x, Integral) for x in size):
        raise InputError(f"size is (width, height) in pixels, not {size!r}")
    check_size(*size)
    return int(size[0]), int(size[1])


def as_array(values: ArrayLike) -> NDArray[Any]:
    """Where it is, without a copy."""
    if not isinstance(values, np.ndarray) and cuda.holds(values):
        return cuda.borrow(values)
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError(f"this {type(values).__name__} is no array: {error}") from None


def placed(array: NDArray[Any], dtype: DTypeLike, backend: Backend) -> NDArray[Any]:
    """Contiguous, of that type, and where a chosen back end works."""
    if isinstance(array, np.ndarray):
        array = np.require(array, dtype, ["C", "A"])
        return cuda.core().upload(array) if backend == "cuda" else array
    if backend != "cuda":
        raise InputError(f"this array is on the GPU, which the {backend} back end does not read: copy it to the host")
    return cuda.core().packed(array, np.dtype(dtype))


def like(given: ArrayLike, result: NDArray[Any]) -> NDArray[Any]:
    """A result as the kind of array that the user gave."""
    return np.asarray(result) if isinstance(given, np.ndarray) or not cuda.holds(given) else cuda.lend(result, given)


def to_device(image: ArrayLike) -> Any:
    """A copy of a frame or a map as a DeviceArray. Results then stay on the GPU, until `np.asarray`."""
    cuda.require()
    array = as_array(image)
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or array.dtype.itemsize > 8 or not array.size:
        raise InputError(f"an image is numbers of shape (H, W) or (H, W, C), not {array.dtype} {array.shape}")
    check_size(array.shape[1], array.shape[0])
    # Another library could change what it has only lent.
    return placed(array, array.dtype.newbyteorder("="), "cuda") if isinstance(array, np.ndarray) else array.copy()


def as_frame(frame: ArrayLike, backend: Backend) -> RGBImage:
    array = as_array(frame)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3:
        raise InputError(f"a frame is a uint8 array of shape (H, W, 3), not {array.dtype} of shape {array.shape}")
    check_size(array.shape[1], array.shape[0])
    return placed(array, np.uint8, backend)


def as_label_map(labels: ArrayLike, frame: RGBImage, backend: Backend) -> LabelMap:
    array = as_array(labels)
    if array.dtype.kind not in "biu" or array.shape != frame.shape[:2]:
        raise InputError(
            f"this frame's label map is an integer array of shape {frame.shape[:2]}, "
            f"not {array.dtype} of shape {array.shape}"
        )
    read_natively = array.dtype in (np.uint8, np.uint16, np.int32, np.int64)
    return placed(array, array.dtype if read_natively else np.uint8 if array.dtype == bool else np.int64, backend)


def as_map(name: str, values: ArrayLike, frame: RGBImage, backend: Backend) -> NDArray[np.float32]:
    array = as_array(values)
    if array.dtype.kind not in "fiu" or array.shape != frame.shape[:2]:
        raise InputError(f"this frame's {name} is numbers of shape {frame.shape[:2]}, not {array.dtype} {array.shape}")
    return placed(array, np.float32, backend)


def as_number(name: str, value: object, low: float, high: float) -> float:
    with suppress(OverflowError):
        if isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high:
            return float(value)
    raise InputError(f"{name} is a number from {low:g} to {high:g}, not {value!r}")


def as_whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < low or (high is not None and int(value) > high):
        raise InputError(f"{name} is a whole number from {low} {'up' if high is None else f'to {high}'}, not {value!r}")
    return int(value)


def as_pair(left: ArrayLike, right: ArrayLike, backend: Backend) -> tuple[RGBImage, RGBImage]:
    left, right = as_frame(left, backend), as_frame(right, backend)
    if left.shape != right.shape:
        raise InputError(f"the two views of a stereo pair have the same size, not {left.shape} and {right.shape}")
    return left, right
