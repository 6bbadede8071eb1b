"""Scene logic, driven by SOFA's own events."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.simulator.hosts import Node, listen


@dataclass(frozen=True)
class Pointer:
    """The mouse in `surreal view`, as a ray from the camera into the scene."""

    origin: NDArray[np.float64]
    direction: NDArray[np.float64]
    pressed: bool

    def to_event(self) -> str:
        return " ".join(map(str, ["pointer", *self.origin.tolist(), *self.direction.tolist(), int(self.pressed)]))


def on_step(root: Node, callback: Callable[[float], object]) -> None:
    """Calls `callback(time)` before each step, with the simulated time at which the step begins."""

    def handle(event: str) -> None:
        if event == "step":
            callback(root.getTime())

    listen(root, "on_step", handle)


def on_reset(root: Node, callback: Callable[[], object]) -> None:
    """Calls `callback()` when the scene is reset."""

    def handle(event: str) -> None:
        if event == "reset":
            callback()

    listen(root, "on_reset", handle)


def on_key(root: Node, callback: Callable[[str], object]) -> None:
    """Calls `callback(key)` with each key that is pressed, in upper case."""

    def handle(event: str) -> None:
        if event.startswith("key "):
            callback(event[4:].upper())

    listen(root, "on_key", handle)


def on_pointer(root: Node, callback: Callable[[Pointer], object]) -> None:
    """Calls `callback(pointer)` as the left button goes down, is dragged and comes up in `surreal view`."""

    def handle(event: str) -> None:
        if event.startswith("pointer "):
            numbers = np.array(event.split()[1:], float)
            callback(Pointer(numbers[:3], numbers[3:6], bool(numbers[6])))

    listen(root, "on_pointer", handle)
