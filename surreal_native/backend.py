"""Which implementation runs: the native core, built once for each instruction set, or its Python twin."""

import os
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal, cast, get_args

from surreal_native.errors import InputError, UnavailableError

Backend = Literal["auto", "cuda", "cpu", "python"]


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


def backends() -> tuple[str, ...]:
    """The back ends that are present, best first."""
    return ("cpu", "python") if instruction_sets() else ("python",)


def instruction_set() -> str:
    """The build that the `cpu` back end runs: the best, unless SURREAL_INSTRUCTIONS names another."""
    choose("cpu")
    name = os.environ.get("SURREAL_INSTRUCTIONS") or instruction_sets()[0]
    if name not in instruction_sets():
        raise UnavailableError(f"SURREAL_INSTRUCTIONS is {name!r}; this processor has {', '.join(instruction_sets())}")
    return name


def thread_count() -> int:
    """How many threads the `cpu` back end uses: SURREAL_THREADS, or the processors at hand, up to 16."""
    return core().worker_count()


def choose(backend: str) -> Backend:
    """The back end that `backend` stands for. Naming one that is absent is an error."""
    if backend not in get_args(Backend):
        raise InputError(f"backend is one of {', '.join(get_args(Backend))}, not {backend!r}")
    if backend == "auto":
        backend = backends()[0]
    if backend not in backends():
        raise UnavailableError(f"this installation has no {backend} back end; it has {' and '.join(backends())}")
    return cast(Backend, backend)


def core() -> ModuleType:
    return import_module(f"surreal_native._core_{instruction_set()}")


def implementation(backend: str, subject: str) -> ModuleType:
    """The native module, or the Python twin of one subject in `vision`. Both have the same names."""
    return core() if choose(backend) == "cpu" else import_module(f"surreal_native.vision.{subject}_python")
