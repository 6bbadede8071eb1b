"""The little that differs between the two hosts: the embedded one, and SofaPython3."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.installation import GET_SOFAPYTHON3
from sofa_plugin.simulator.host import host
from surreal_native import InputError, RGBImage, SurrealWarning, UnavailableError

type Node = Any  # of a scene graph; what it offers depends on the host
type Component = Any
type Handler = Callable[[str], bool | None]

caught = threading.local()  # .errors, while `raising` collects them


def is_embedded(thing: Node | Component) -> bool:
    return type(thing).__module__ == "sofa_plugin._host"


def sofapython3(needed_by: str = "this scene") -> Any:
    if find_spec("SofaRuntime") is None:
        raise UnavailableError(f"{needed_by} needs SofaPython3, which is not here: {GET_SOFAPYTHON3}")
    return import_module("sofa_plugin.simulator.controller")


def listen(node: Node, name: str, handler: Handler) -> Component:
    """Adds a component that passes on SOFA's events: "step", "reset", "close", "key K", and each ScriptEvent's name."""
    return (host() if is_embedded(node) else sofapython3()).add_listener(node, name, handler)


def handler_of(listener: Component) -> Any:
    return host().handler_of(listener) if is_embedded(listener) else listener.handler


def log(component: Component, text: str, *, error: bool) -> None:
    if is_embedded(component):
        warnings.warn(text, SurrealWarning, stacklevel=2)
    else:
        sofapython3().log(component, text, error)


def read_array(data: Any, dtype: type) -> NDArray[Any]:
    """A copy, since SOFA's buffers move and are written again. SofaPython3 takes unsigned numbers for signed ones."""
    values = data.value
    return (values if values.flags.owndata else values.copy()).view(dtype)


def assign_array(data: Any, values: NDArray[Any]) -> None:
    """Of any length. SofaPython3 takes bytes only as signed ones."""
    data.value = values if is_embedded(data) or values.dtype != np.uint8 else values.view(np.int8)


def write_array(data: Any, values: RGBImage) -> None:
    if is_embedded(data):
        data.value = values.ravel()
    else:
        with data.writeableArray() as target:
            target.view(np.uint8)[:] = values.ravel()


@contextmanager
def raising() -> Iterator[None]:
    """SofaPython3 only logs what a callback raises. Within this block it is kept, and raised at the end."""
    outer, caught.errors = getattr(caught, "errors", None), []
    try:
        yield
        if caught.errors:
            raise caught.errors[0]
    finally:
        caught.errors = outer


def include(root: Node, path: str | PathLike[str]) -> None:
    """Adds all of an unchanged .scn file to this root, with its time step and gravity.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root):
        ...     sofa_plugin.include(root, "their.scn")
        ...     sofa_plugin.attach(root, classes={"/Liver": "sclera"})
    """
    if not Path(path).is_file():
        raise InputError(f"there is no scene {path}")
    if not is_embedded(root):
        sofapython3()  # which loads our plugin
    root.addObject("SurrealInclude", filename=str(Path(path).absolute()))
