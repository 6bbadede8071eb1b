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
        raise InputError(
            f"a frame must be 1 to {MAX_SIDE} pixels a side and {MAX_PIXELS:,} in all, got {width}×{height}"
        )


def as_size(size: Any) -> tuple[int, int]:
    if not isinstance(size, Sequence | np.ndarray) or len(size) != 2 or not all(isinstance(x, Integral) for x in size):
        raise InputError(f"size must be (width, height) in pixels, got {size!r}")
    check_size(*size)
    return int(size[0]), int(size[1])


def as_array(values: ArrayLike) -> NDArray[Any]:
    """Where it is, without a copy."""
    if not isinstance(values, np.ndarray) and cuda.holds(values):
        return cuda.borrow(values)
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError(f"an image must be an array, got a {type(values).__name__} that is none: {error}") from None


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
    """Copies an image to the GPU, so that the results of several operations stay there.

    Args:
        image: numbers of shape (H, W) or (H, W, C), such as a frame, a label map or a depth map.

    Returns:
        A `DeviceArray` of the same shape and type. `np.asarray` downloads it, and `torch.from_dlpack` shares it.

    Raises:
        UnavailableError: if there is no cuda back end.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.full((48, 64, 3), 40, np.uint8)
        >>> if sn.backends()[0] == "cuda":
        ...     frame = sn.to_device(frame)
        >>> np.asarray(sn.restore(sn.Degradation(noise=2)(frame))).shape
        (48, 64, 3)
    """
    cuda.require()
    array = as_array(image)
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or array.dtype.itemsize > 8 or not array.size:
        raise InputError(f"an image must be numbers of shape (H, W) or (H, W, C), got {array.dtype} {array.shape}")
    check_size(array.shape[1], array.shape[0])
    # Another library could change what it has only lent.
    return placed(array, array.dtype.newbyteorder("="), "cuda") if isinstance(array, np.ndarray) else array.copy()


def as_frame(frame: ArrayLike, backend: Backend) -> RGBImage:
    array = as_array(frame)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3:
        raise InputError(f"a frame must be a uint8 array of shape (H, W, 3), got {array.dtype} {array.shape}")
    check_size(array.shape[1], array.shape[0])
    return placed(array, np.uint8, backend)


def as_label_map(labels: ArrayLike, frame: RGBImage, backend: Backend) -> LabelMap:
    array = as_array(labels)
    if array.dtype.kind not in "biu" or array.shape != frame.shape[:2]:
        raise InputError(f"the label map must be integers of shape {frame.shape[:2]}, got {array.dtype} {array.shape}")
    if array.dtype in (np.uint8, np.uint16, np.int32, np.int64):  # the types that the cores read
        return placed(array, array.dtype, backend)
    return placed(array, np.uint8 if array.dtype == bool else np.int64, backend)


def as_map(name: str, values: ArrayLike, frame: RGBImage, backend: Backend) -> NDArray[np.float32]:
    array = as_array(values)
    if array.dtype.kind not in "fiu" or array.shape != frame.shape[:2]:
        raise InputError(f"{name} must be numbers of shape {frame.shape[:2]}, got {array.dtype} {array.shape}")
    return placed(array, np.float32, backend)


def as_planes(name: str, image: ArrayLike, backend: Backend) -> NDArray[Any]:
    """An image of any number of channels, as (H, W, C)."""
    array = as_array(image)
    if array.ndim not in (2, 3) or not array.size or not (array.dtype == np.uint8 or array.dtype.kind in "fb"):
        raise InputError(f"the {name} must be floats or uint8, (H, W) or (H, W, C), got {array.dtype} {array.shape}")
    check_size(array.shape[1], array.shape[0])
    if array.size > 4 * MAX_PIXELS:
        raise InputError(f"the {name} must have at most {4 * MAX_PIXELS:,} values in all, got {array.size:,}")
    array = placed(array, np.uint8 if array.dtype == np.uint8 else np.float32, backend)
    return array if array.ndim == 3 else array.reshape((*array.shape, 1))


def as_number(name: str, value: object, low: float, high: float) -> float:
    """Checks a number that a user gave, such as an argument of a scene.

    Args:
        name: what the error calls the value.
        value: any real number, of Python or NumPy. Text, `True`, `False` and NaN are refused.
        low: the smallest value that is allowed.
        high: the largest value that is allowed.

    Returns:
        The value as a `float`.

    Raises:
        InputError: if it is not a number from `low` to `high`.

    Example:
        >>> import surreal_native as sn
        >>> sn.as_number("alpha", 1, 0, 1)
        1.0
        >>> sn.as_number("alpha", 7, 0, 1)
        Traceback (most recent call last):
        surreal_native.errors.InputError: alpha must be from 0 to 1, got 7
    """
    if not isinstance(value, Real) or isinstance(value, bool):
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, got {value!r}")
    with suppress(OverflowError):  # an integer may be too large for a float
        if low <= float(value) <= high:
            return float(value)
    raise InputError(f"{name} must be from {low:g} to {high:g}, got {value}")


def as_whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    if isinstance(value, Integral) and low <= int(value) and (high is None or int(value) <= high):
        return int(value)
    limit = "up" if high is None else f"to {high}"
    shown = value if isinstance(value, Real) else repr(value)
    raise InputError(f"{name} must be a whole number from {low} {limit}, got {shown}")


def as_pair(left: ArrayLike, right: ArrayLike, backend: Backend) -> tuple[RGBImage, RGBImage]:
    left, right = as_frame(left, backend), as_frame(right, backend)
    if left.shape != right.shape:
        raise InputError(f"the views of a stereo pair must be the same size, got {left.shape} and {right.shape}")
    return left, right
