"""Scene logic, driven by SOFA's own events."""

from collections.abc import Callable

import numpy as np

from sofa_plugin.frames.pointer import Pointer
from sofa_plugin.simulator.hosts import Node, listen


def on_step(root: Node, callback: Callable[[float], object]) -> None:
    """Calls `callback(time)` before each step, with the simulated time at which the step begins, in seconds.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root):
        ...     sofa_plugin.on_step(root, lambda time: print(f"{time:.2f} s"))
    """

    def handle(event: str) -> None:
        if event == "step":
            callback(root.getTime())

    listen(root, "on_step", handle)


def on_reset(root: Node, callback: Callable[[], object]) -> None:
    """Calls `callback()` when the scene is reset.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root):
        ...     sofa_plugin.on_reset(root, lambda: print("from the start"))
    """

    def handle(event: str) -> None:
        if event == "reset":
            callback()

    listen(root, "on_reset", handle)


def on_key(root: Node, callback: Callable[[str], object]) -> None:
    """Calls `callback(key)` with each key that is pressed, in upper case.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root):
        ...     sofa_plugin.on_key(root, lambda key: print(key, "was pressed"))
    """

    def handle(event: str) -> None:
        if event.startswith("key "):
            callback(event[4:].upper())

    listen(root, "on_key", handle)


def on_pointer(root: Node, callback: Callable[[Pointer], object]) -> None:
    """Calls `callback(pointer)` as the left button goes down, is dragged and comes up in `surreal view`.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root):
        ...     sofa_plugin.on_pointer(root, lambda pointer: print(pointer.at_height(0), pointer.pressed))
    """

    def handle(event: str) -> None:
        if event.startswith("pointer "):
            numbers = np.array(event.split()[1:], float)
            callback(Pointer(numbers[:3], numbers[3:6], bool(numbers[6])))

    listen(root, "on_pointer", handle)
