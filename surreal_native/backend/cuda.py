"""The CUDA core: whether it can run here, on which GPU, and other libraries' arrays on the GPU."""

import os
import sys
from collections.abc import Callable
from functools import cache, partial, wraps
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from surreal_native.errors import InputError, SurrealError, UnavailableError

DLPACK_CUDA, DLPACK_MANAGED = 2, 13


@cache
def core() -> ModuleType:
    return import_module("surreal_native._core_cuda")


@cache
def absence() -> str:
    """Why the cuda back end cannot run; empty if it can."""
    try:
        core().device_name()
    except ModuleNotFoundError:
        return "it was not built: install SurReal again, with CUDA 12 or later"
    except (ImportError, SurrealError) as error:
        return str(error)
    return ""


def device_count() -> int:
    """Of those that this process can use. Counting opens none."""
    return 0 if absence() else core().device_count()


def is_at_fault() -> bool:
    """Whether the cuda back end is absent although it was built, and the machine may have a GPU."""
    try:
        return bool(absence() and core().device_count())
    except ImportError:
        return False
    except SurrealError:
        return True


os.register_at_fork(after_in_child=absence.cache_clear)


def require() -> None:
    if absence():
        raise UnavailableError(f"there is no cuda back end here: {absence()}")


def holds(values: Any) -> bool:
    """Whether this is an array on a GPU, of any library."""
    return hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] in (DLPACK_CUDA, DLPACK_MANAGED)


def device_of(*values: Any) -> int | None:
    """The GPU that those of them are on which are on one."""
    devices = {x.__dlpack_device__()[1] for x in values if not isinstance(x, np.ndarray) and holds(x)}
    if len(devices) > 1:
        raise InputError(f"the arrays must be on one GPU, got arrays on different GPUs: {sorted(devices)}")
    return devices.pop() if devices else None


def call_on[Result](device: int | None, function: Callable[[], Result]) -> Result:
    """With that GPU as the current one; with None, as things are."""
    if device is None:
        return function()
    require()
    return core().call_on(device, function)


def follows_input[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """It runs on the GPU that its arrays are on. Without any there, the current one counts."""

    @wraps(function)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        return call_on(device_of(*arguments, *named.values()), partial(function, *arguments, **named))

    return call


def borrow(values: Any) -> Any:
    """The same memory as a DeviceArray."""
    require()
    try:
        return core().borrow(values)
    except (BufferError, ValueError) as error:
        raise InputError(f"this {type(values).__name__} cannot be read on the GPU: {error}") from None


def lend(array: Any, given: Any) -> Any:
    """The same memory as an array of `given`'s library; a DeviceArray, if that library has no from_dlpack."""
    if hasattr(given, "__array_namespace__"):
        return given.__array_namespace__().from_dlpack(array)
    for kind in type(given).__mro__:  # a subclass may come from anywhere
        library = sys.modules.get(kind.__module__.partition(".")[0])
        if hasattr(library, "from_dlpack"):
            return library.from_dlpack(array)  # type: ignore[union-attr]
    return array
