"""Drives a training task by a scene's events."""

from collections.abc import Callable

from sofa_plugin.frames import Gamepad
from sofa_plugin.procedures.controls import Mouse, Sticks
from sofa_plugin.procedures.task import Task
from sofa_plugin.simulator.events import on_key, on_pointer, on_reset, on_step
from sofa_plugin.simulator.hosts import Node, listen


def connect_task(root: Node, task: Task, show: Callable[[float], object]) -> None:
    """Steps and resets a task with its scene, and gives it the mouse, the keys and the gamepad.

    Also set `attach(root).procedure = task`, by which recordings, practice and data sets find it.

    Args:
        root: the scene's root node.
        task: the task.
        show: moves the scene's models to where the task has them. It is called now, after each of the task's steps
            and after a reset, with the simulated time in seconds.

    Example:
        >>> import numpy as np, sofa_plugin
        >>> from sofa_plugin.procedures import Hand, Phase, Task, through
        >>> class Insertion(Task):
        ...     def progress(self):
        ...         return min(max(self.hands["main"].reach / 20, 0), 1)
        >>> def createScene(root):
        ...     phase = Phase("insert", 2, "needle", through((0, 0, 0, 0), (1, 20, 0, -10)))
        ...     task = Insertion([phase], Hand(np.zeros(3), inward=0, entry=0.5))
        ...     sofa_plugin.connect_task(root, task, lambda time: print(task.instruments))
        ...     sofa_plugin.attach(root).procedure = task
    """
    mouse, sticks = Mouse(task), Sticks(task)
    pad: Gamepad | None = None

    def on_event(event: str) -> None:
        nonlocal pad
        if event.startswith("gamepad "):
            pad = Gamepad.from_event(event)

    def step(time: float) -> None:
        dt = root.findData("dt").value
        if pad and sticks.step(pad, dt):
            mouse.let_go()
        mouse.step()
        task.step(dt)
        show(time)

    def reset() -> None:
        task.reset()
        mouse.reset()
        sticks.reset()
        show(0)

    show(0)
    on_step(root, step)
    on_reset(root, reset)
    on_pointer(root, mouse.point)
    on_key(root, mouse.press)
    listen(root, "on_gamepad", on_event)
