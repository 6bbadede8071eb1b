"""Turns and zooms one of SOFA's cameras."""

import math

import numpy as np
from trimesh.transformations import quaternion_from_matrix, rotation_matrix

from sofa_plugin.frames import Camera
from sofa_plugin.frames.camera import OPENGL_TO_OPENCV
from sofa_plugin.simulator.hosts import Component


class Orbit:
    """About the point in focus on the camera's axis."""

    def __init__(self, component: Component, camera: Camera, distance: float) -> None:
        self._component = component
        self._start = np.linalg.inv(OPENGL_TO_OPENCV @ camera.world_to_camera)
        self._pivot = (self._start @ [0, 0, -distance, 1])[:3]
        self._start_angle = component.findData("fieldOfView").value
        self._given = {name: np.ravel(component.findData(name).value).copy() for name in ("position", "orientation")}
        self._given["fieldOfView"] = self._start_angle
        self._pose, self._angle = self._start, self._start_angle

    def turn(self, right: float, down: float) -> None:
        """By these radians, as if the scene were dragged."""
        for angle, axis in ((right, 1), (down, 0)):
            self._pose = rotation_matrix(-angle, self._pose[:3, axis], self._pivot) @ self._pose
        self._apply()

    def zoom(self, factor: float) -> None:
        """As a microscope does: the camera stays where it is."""
        half = math.atan(math.tan(math.radians(self._angle / 2)) / factor)
        self._angle = min(max(2 * math.degrees(half), self._start_angle / 50), 150)
        self._apply()

    def reset(self) -> None:
        self._pose, self._angle = self._start, self._start_angle
        for name, value in self._given.items():  # as they were, since the way back from the pose rounds
            self._component.findData(name).value = value

    def _apply(self) -> None:
        self._component.findData("position").value = self._pose[:3, 3]
        self._component.findData("orientation").value = np.roll(quaternion_from_matrix(self._pose), -1)
        self._component.findData("fieldOfView").value = self._angle
