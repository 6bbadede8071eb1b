"""The embedded host's native module, started on first use."""

import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

from surreal_native import UnavailableError

Node: TypeAlias = Any  # of a scene graph; what it offers depends on the host
Component: TypeAlias = Any


@cache
def host() -> Any:
    if find_spec("sofa_plugin._host") is None:
        raise UnavailableError(
            "this installation was built without SOFA: use ./run, which makes an environment with it"
        )
    # SOFA reads this as its libraries load, and cannot load a scene if it names another installation.
    if (Path(sys.base_prefix) / "lib" / "libSofa.Core.so").exists():
        os.environ["SOFA_ROOT"] = sys.base_prefix
    try:
        module = import_module("sofa_plugin._host")
        module.start_sofa(
            str(Path(str(module.__file__)).with_name("libSurReal.so")), str(Path(__file__).with_name("data"))
        )
    except (ImportError, RuntimeError) as error:
        raise UnavailableError(f"SOFA's libraries do not load ({error}): build SurReal again with ./run") from None
    return module


def listen(node: Node, name: str, handler: Callable[[str], bool | None]) -> Component:
    """Adds a component that passes SOFA's events to `handler`: "step", "reset", and "frame" from a capture."""
    if not isinstance(node, host().Node):
        raise UnavailableError(f"expected a node of the embedded host, not {type(node).__name__}: use Simulation")
    return host().add_listener(node, name, handler)


def handler_of(listener: Component) -> Any:
    return host().handler_of(listener)
