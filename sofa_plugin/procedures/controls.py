"""The hands and the pedal under a mouse and keys, or a gamepad."""

import numpy as np

from sofa_plugin.frames import Gamepad, Pointer
from sofa_plugin.procedures.hand import clamp
from sofa_plugin.procedures.pose import Array
from sofa_plugin.procedures.task import Task

MOST_LIFTS = 10  # presses of Z or X that add up
PEDAL_STEP = 0.2  # of K and L within the last position, which is the graded one
STICK_SPEED, RISE_SPEED = 15, 8  # in a second at full tilt, as multiples of the task's `lift`
LEASH = 12  # how many of those a gamepad's goal may be ahead of the tip
PRESSED = 0.1  # of a trigger


class Mouse:
    """It has two dimensions, so the task chooses the tip's height. It answers to `Task.keys`."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.reset()

    def reset(self) -> None:
        self._pointer: Pointer | None = None
        self._pedal: float | None = None  # where the button takes it, once K or L has been pressed
        self._begin_phase()

    def _begin_phase(self) -> None:
        self._phase = self._task.phase
        self._hand = "main"
        self._latched = False
        self._lift = 0.0

    def point(self, pointer: Pointer) -> None:
        if self._in_task(pointer).direction[2] < 0:
            self._pointer = pointer

    def let_go(self) -> None:
        """Until the next move."""
        self._pointer = None

    def press(self, key: str) -> None:
        task = self._task
        if key == "E":
            self._latched = not self._latched
        elif key in ("Z", "X"):
            self._lift = clamp(self._lift + (task.lift if key == "X" else -task.lift), MOST_LIFTS * task.lift)
        elif key == "G":
            task.skip()
        elif key == "J":
            task.guided = not task.guided
        elif key == "T" and "second" in task.hands:
            self._hand, self._latched, self._lift = "second" if self._hand == "main" else "main", False, 0
            self.let_go()
        elif key == "Y" and task.spare_tools:
            tools = [None, *task.spare_tools]
            task.take(tools[(tools.index(task.taken.get(self._hand)) + 1) % len(tools)], self._hand)
        elif key in ("K", "L") and task.pedal_positions:
            last = task.pedal_positions
            stops = np.concatenate([np.arange(last - 1), np.linspace(last - 1, last, round(1 / PEDAL_STEP) + 1)])
            now = int(abs(stops - (last - 2 * PEDAL_STEP if self._pedal is None else self._pedal)).argmin())
            self._pedal = float(stops[np.clip(now + (1 if key == "L" else -1), 0, len(stops) - 1)])

    def step(self) -> None:
        task = self._task
        if task.phase != self._phase:
            self._begin_phase()
        if self._pointer is None or task.finished:
            return
        pointer = self._in_task(self._pointer)
        tip = pointer.at_height(task.pointer_height(pointer) + self._lift)
        task.hold(task.pose.to_scene(tip), pointer.pressed, self._hand)
        if self._pedal is not None and self._hand == "main":
            set_pedal(task, self._pedal if pointer.pressed else min(self._pedal, 1))

    def _in_task(self, pointer: Pointer) -> Pointer:
        pose = self._task.pose
        pressed = pointer.pressed or self._latched
        return Pointer(pose.from_scene(pointer.origin), pointer.direction @ pose.matrix, pressed)


class Sticks:
    """A gamepad's. Each takes its hand over when it is first used, and moves that hand's goal from then on."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.reset()

    def reset(self) -> None:
        self._goals: dict[str, Array] = {}

    def step(self, pad: Gamepad, dt: float) -> bool:
        """Returns whether it has the main hand."""
        task = self._task
        for name, hand in task.hands.items():
            across = np.array(pad.sticks[name]) @ task.pose.matrix
            motion = np.array([*STICK_SPEED * across[:2], RISE_SPEED * pad.rises[name]]) * task.lift * dt
            pressed = pad.triggers[name] > PRESSED
            if task.finished or not (name in self._goals or motion.any() or pressed):
                continue
            goal = self._goals.get(name, hand.tip) + motion
            if motion.any() and hand.tool and hand.reach > -1:  # or it would run on while the tip is stopped
                goal = hand.tip + (goal - hand.tip).clip(-LEASH * task.lift, LEASH * task.lift)
            self._goals[name] = goal
            task.hold(task.pose.to_scene(goal), pressed, name)
        if task.pedal_positions and "main" in self._goals:
            last = task.pedal_positions
            set_pedal(
                task, 0 if pad.dry else float(np.interp(pad.triggers["main"], [PRESSED, 0.4, 1], [1, last - 1, last]))
            )
        return "main" in self._goals


def set_pedal(task: Task, position: float) -> None:
    """Only a change is an input."""
    if position != task.pedal:
        task.set_pedal(position)
