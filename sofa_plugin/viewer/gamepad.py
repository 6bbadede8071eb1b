"""Reads the first gamepad that GLFW knows, in the layout of an Xbox controller."""

import glfw
import numpy as np

from sofa_plugin.frames import Camera, Gamepad

DEAD_ZONE = 0.12
STICKS = {"main": glfw.GAMEPAD_AXIS_RIGHT_X, "second": glfw.GAMEPAD_AXIS_LEFT_X}  # y is the next axis
TRIGGERS = {"main": glfw.GAMEPAD_AXIS_RIGHT_TRIGGER, "second": glfw.GAMEPAD_AXIS_LEFT_TRIGGER}
RISES = {
    "main": (glfw.GAMEPAD_BUTTON_Y, glfw.GAMEPAD_BUTTON_A),
    "second": (glfw.GAMEPAD_BUTTON_DPAD_UP, glfw.GAMEPAD_BUTTON_DPAD_DOWN),
}
KEYS = {glfw.GAMEPAD_BUTTON_X: "Y", glfw.GAMEPAD_BUTTON_BACK: "G", glfw.GAMEPAD_BUTTON_START: "R"}


class GamepadReader:
    def __init__(self) -> None:
        self._down: set[int] = set()
        self._connected = False

    def read(self, camera: Camera) -> tuple[Gamepad | None, list[str]]:
        """Its state, and the keys that its newly pressed buttons stand for. One that is unplugged comes to rest."""
        known = (number for number in range(glfw.JOYSTICK_LAST + 1) if glfw.joystick_is_gamepad(number))
        state = next(map(glfw.get_gamepad_state, known), None)
        was_connected, self._connected = self._connected, state is not None
        if state is None and not was_connected:
            return None, []
        axes = list(state.axes) if state else [0, 0, 0, 0, -1, -1]
        down = {number for number, pressed in enumerate(state.buttons) if pressed} if state else set()
        keys, self._down = [key for button, key in KEYS.items() if button in down - self._down], down
        sticks = {}
        for hand, axis in STICKS.items():
            tilt = np.array(axes[axis : axis + 2])  # right and down, as are the camera's x and y
            length = max(float(np.hypot(*tilt)), DEAD_ZONE)
            share = min((length - DEAD_ZONE) / (1 - DEAD_ZONE), 1) ** 2  # for fine control near the middle
            sticks[hand] = (share * tilt / length @ camera.world_to_camera[:2, :3]).tolist()
        rises = {hand: float((up in down) - (lower in down)) for hand, (up, lower) in RISES.items()}
        triggers = {hand: (axes[axis] + 1) / 2 for hand, axis in TRIGGERS.items()}
        return Gamepad(sticks, rises, triggers, glfw.GAMEPAD_BUTTON_LEFT_BUMPER in down), keys
