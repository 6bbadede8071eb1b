"""Which implementation runs: the CUDA core, the CPU's, built once for each instruction set, or their Python twin."""

import os
import warnings
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal, cast, get_args

from surreal_native.backend import cuda
from surreal_native.errors import InputError, SurrealError, SurrealWarning, UnavailableError

type Backend = Literal["auto", "cuda", "cpu", "python"]
KEEP_TO_GPU = "SURREAL_KEEP_TO_GPU"  # set in workers, whose results must not depend on which of them found room


@cache
def instruction_sets() -> tuple[str, ...]:
    """The builds of the core that this processor can run, best first; none if the core was not built."""
    if find_spec("surreal_native._core_baseline") is None:
        return ()
    try:
        return tuple(import_module("surreal_native._core_baseline").instruction_sets())
    except ImportError as error:
        raise UnavailableError(
            f"the native core does not load ({error}): build it with this Python's compiler"
        ) from None


@cache
def cuda_fault(device: int) -> str:
    """What is wrong with a GPU's results on a small frame, against the CPU's; empty if nothing is."""
    from surreal_native.self_test import mismatch

    try:
        fault = cuda.call_on(device, partial(mismatch, "cuda", "cpu"))
    except SurrealError as error:
        if os.environ.get(KEEP_TO_GPU):
            advice = "take fewer workers, or the cpu back end"
            raise UnavailableError(f"this worker cannot use its GPU ({error}): {advice}") from None
        fault = str(error)
    if fault:
        warnings.warn(f"the GPU failed its check, so the CPU is used: {fault}", SurrealWarning, stacklevel=2)
    return fault


@cache
def report_absence(reason: str) -> None:
    if cuda.is_at_fault():
        warnings.warn(f"the GPU cannot be opened, so the CPU is used: {reason}", SurrealWarning, stacklevel=2)


def backends() -> tuple[str, ...]:
    """The back ends that are present, best first."""
    on_host = ("cpu", "python") if instruction_sets() else ("python",)
    if cuda.absence():
        report_absence(cuda.absence())
        return on_host
    return (*on_host, "cuda") if cuda_fault(cuda.core().current_device()) else ("cuda", *on_host)


def current_device(backend: Backend) -> int | None:
    """The GPU on which a chosen back end works now, if it is the cuda one."""
    return cuda.core().current_device() if backend == "cuda" else None


def instruction_set() -> str:
    """The build that the `cpu` back end runs: the best, unless SURREAL_INSTRUCTIONS names another."""
    choose("cpu")
    name = os.environ.get("SURREAL_INSTRUCTIONS") or instruction_sets()[0]
    if name not in instruction_sets():
        raise UnavailableError(
            f"SURREAL_INSTRUCTIONS must be one of {', '.join(instruction_sets())} here, got {name!r}"
        )
    return name


def thread_count() -> int:
    """How many threads the `cpu` back end uses: SURREAL_THREADS, or the processors at hand, up to 16."""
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


def implementation(backend: Backend, subject: str) -> ModuleType:
    """A chosen back end's module, or for "python" that of one subject in `vision`. All have the same names."""
    return import_module(f"surreal_native.vision.{subject}_python") if backend == "python" else core(backend)
