"""Scene logic, driven by SOFA's own events."""

from collections.abc import Callable

from sofa_plugin.simulator.host import Node, listen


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
