"""The main instrument under a mouse or a trackpad. Those have two dimensions, so the task chooses the tip's height."""

from sofa_plugin.frames.pointer import Pointer
from sofa_plugin.procedures.hand import clamp
from sofa_plugin.procedures.task import Task

MOST_LIFTS = 10  # presses of Z or X that add up


class Mouse:
    """It answers to `Task.keys`."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.reset()

    def reset(self) -> None:
        self._pointer: Pointer | None = None
        self._begin_phase()

    def _begin_phase(self) -> None:
        self._phase = self._task.phase
        self._latched = False
        self._lift = 0.0

    def point(self, pointer: Pointer) -> None:
        if self._in_task(pointer).direction[2] < 0:
            self._pointer = pointer

    def press(self, key: str) -> None:
        lift = self._task.lift
        if key == "E":
            self._latched = not self._latched
        elif key in ("Z", "X"):
            self._lift = clamp(self._lift + (lift if key == "X" else -lift), MOST_LIFTS * lift)
        elif key == "G":
            self._task.skip()

    def step(self) -> None:
        task = self._task
        if task.phase != self._phase:
            self._begin_phase()
        if self._pointer is None or task.finished:
            return
        pointer = self._in_task(self._pointer)
        tip = pointer.at_height(task.pointer_height(pointer) + self._lift)
        task.hold(task.pose.to_scene(tip), pointer.pressed)

    def _in_task(self, pointer: Pointer) -> Pointer:
        pose = self._task.pose
        pressed = pointer.pressed or self._latched
        return Pointer(pose.from_scene(pointer.origin), pointer.direction @ pose.matrix, pressed)
