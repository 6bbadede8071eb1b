"""The CUDA core: whether it can run here, and other libraries' arrays on the GPU."""

import os
import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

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


os.register_at_fork(after_in_child=absence.cache_clear)


def require() -> None:
    if absence():
        raise UnavailableError(f"there is no cuda back end here: {absence()}")


def holds(values: Any) -> bool:
    """Whether this is an array on a GPU, of any library."""
    return hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] in (DLPACK_CUDA, DLPACK_MANAGED)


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
