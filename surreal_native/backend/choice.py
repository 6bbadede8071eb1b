"""Which implementation runs: the CUDA core, the CPU's, built once for each instruction set, or their Python twin."""

import os
import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal, cast, get_args

from surreal_native.backend import cuda
from surreal_native.errors import InputError, SurrealError, SurrealWarning, UnavailableError

type Backend = Literal["auto", "cuda", "cpu", "python"]
"""Where an operation runs. Naming a back end that is absent is an error.

- "cuda" is the native core on an NVIDIA GPU.
- "cpu" is the native core on the processor, with the best vector instructions that it has.
- "python" is the readable reference. Stylizing with it needs PyTorch.
- "auto" is the first of `backends()`.
"""

KEEP_TO_GPU = "SURREAL_KEEP_TO_GPU"  # set in workers, whose results must not depend on which of them found room
self_test: Callable[[Backend, Backend], str]  # this layer knows no operation, so the package's face hands it in


def set_self_test(test: Callable[[Backend, Backend], str]) -> None:
    """What `auto` runs before it trusts a GPU: it compares two back ends, and says where they differ."""
    global self_test
    self_test = test


@cache
def instruction_sets() -> tuple[str, ...]:
    """The builds of the core that this processor can run, best first; none if the core was not built."""
    if find_spec("surreal_native._core_baseline") is None:
        return ()
    try:
        return tuple(import_module("surreal_native._core_baseline").instruction_sets())
    except ImportError as error:
        advice = "build it with this Python's compiler"
        raise UnavailableError(f"the native core does not load ({error}): {advice}") from None


@cache
def cuda_fault(device: int) -> str:
    """What is wrong with a GPU's results on a small frame, against the CPU's; empty if nothing is."""
    try:
        fault = cuda.call_on(device, partial(self_test, "cuda", "cpu"))
    except SurrealError as error:
        if os.environ.get(KEEP_TO_GPU):
            advice = "take fewer workers, or the cpu back end"
            raise UnavailableError(f"this worker cannot use its GPU ({error}): {advice}") from None
        fault = str(error)
    if fault:
        warnings.warn(f"the GPU failed its self-test, so the CPU is used: {fault}", SurrealWarning, stacklevel=2)
    return fault


@cache
def report_absence(reason: str) -> None:
    if cuda.is_at_fault():
        warnings.warn(f"the GPU cannot be opened, so the CPU is used: {reason}", SurrealWarning, stacklevel=2)


def backends() -> tuple[str, ...]:
    """Lists the back ends that are present.

    The first call on a GPU runs a self-test: every operation on small frames, against the CPU. A GPU that fails it is
    listed last, with a warning.

    Returns:
        Some of "cuda", "cpu" and "python", best first. `backend="auto"` takes the first.

    Example:
        >>> import surreal_native as sn
        >>> "python" in sn.backends()
        True
    """
    on_host = ("cpu", "python") if instruction_sets() else ("python",)
    if cuda.absence():
        report_absence(cuda.absence())
        return on_host
    return (*on_host, "cuda") if cuda_fault(cuda.core().current_device()) else ("cuda", *on_host)


def current_device(backend: Backend) -> int | None:
    """The GPU on which a chosen back end works now, if it is the cuda one."""
    return cuda.core().current_device() if backend == "cuda" else None


def instruction_set() -> str:
    """Names the build of the native core that the cpu back end runs.

    Returns:
        "avx512", "avx2" or "baseline": the best that the processor has, unless `SURREAL_INSTRUCTIONS` names another.

    Example:
        >>> import surreal_native as sn
        >>> sn.instruction_set() in ("avx512", "avx2", "baseline")
        True
    """
    choose("cpu")
    name = os.environ.get("SURREAL_INSTRUCTIONS") or instruction_sets()[0]
    if name not in instruction_sets():
        raise UnavailableError(
            f"SURREAL_INSTRUCTIONS must be one of {', '.join(instruction_sets())} here, got {name!r}"
        )
    return name


def thread_count() -> int:
    """Says how many threads the cpu back end uses. Results do not depend on it.

    Returns:
        The value of `SURREAL_THREADS`, or else the number of processors at hand, up to 16.

    Example:
        >>> import surreal_native as sn
        >>> sn.thread_count() >= 1
        True
    """
    return core("cpu").worker_count()


def choose(backend: str) -> Backend:
    """The back end that `backend` stands for. Naming one that is absent is an error."""
    if backend not in get_args(Backend.__value__):
        raise InputError(f"backend must be one of {', '.join(get_args(Backend.__value__))}, got {backend!r}")
    if backend == "cuda":
        cuda.require()
    if backend == "cpu" and not instruction_sets():
        raise UnavailableError("there is no cpu back end here: install SurReal again, with a C++20 compiler")
    return cast(Backend, backends()[0] if backend == "auto" else backend)


def core(backend: Backend) -> ModuleType:
    """The module of "cuda" or "cpu"."""
    return cuda.core() if backend == "cuda" else import_module(f"surreal_native._core_{instruction_set()}")
