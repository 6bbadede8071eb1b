"""The main instrument under a mouse or a trackpad. Those have two dimensions, so its height is chosen for the user."""

import math

import numpy as np

from sofa_plugin import Pointer
from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.meshes import Array
from sofa_plugin.scenes.operation.operation import Operation


def hover(x: float, y: float) -> float:
    """Clear of the lens, and farther out between iris and cornea."""
    return float(np.interp(math.hypot(x, y), [3, 5], [-2.65, -2.8]))


class Mouse:
    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self.reset()

    def reset(self) -> None:
        self._pointer: Pointer | None = None
        self._latched, self._lift, self._phase = False, 0.0, self._operation.phase

    def point(self, pointer: Pointer) -> None:
        if pointer.direction[2] < 0:
            self._pointer = pointer

    def press(self, key: str) -> None:
        self._latched ^= key == "E"
        self._lift = min(max(self._lift + {"Z": -0.2, "X": 0.2}.get(key, 0), -2), 2)
        if key == "G":
            self._operation.skip()

    def step(self) -> None:
        operation, pointer = self._operation, self._pointer
        if operation.phase != self._phase:
            self._latched, self._lift, self._phase = False, 0.0, operation.phase
        if pointer is None or operation.finished:
            return
        globe, active = operation.field.globe, pointer.pressed or self._latched
        origin, direction = globe.to_eye(pointer.origin), pointer.direction @ globe.matrix

        def under_it(height: float) -> Array:
            return np.asarray(origin + direction * (height - origin[2]) / direction[2])

        x, y, _ = under_it(-anatomy.CHAMBER_DEPTH)
        height = self._working_height(x, y) if active else hover(x, y)
        operation.hold(globe.to_scene(under_it(max(height, -anatomy.DEEPEST) + self._lift)), active)

    def _working_height(self, x: float, y: float) -> float:
        radius, field = math.hypot(x, y), self._operation.field
        if self._phase in ("capsulorhexis", "hydrodissection"):
            return float(anatomy.lens_front(radius))
        if self._phase in ("phacoemulsification", "irrigation_aspiration"):
            return max(field.lens.height(x, y) - 0.9, float(anatomy.lens_back(radius)) + 1)
        return hover(x, y)
