"""The pose of each label: the rigid motion that best takes its mesh from where it was at the start to where it is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames import Label
from sofa_plugin.frames.labels import is_within


class PoseTracker:
    def __init__(self, scene: Any) -> None:
        self._scene = scene
        self._start = self._points()

    def _points(self) -> dict[str, Any]:
        points: dict[str, Any] = {}
        for mesh in self._scene.meshes():
            path = mesh.getPathName()
            name = next(x for x in (path, *(f"{path}#{n}" for n in range(2, len(points) + 3))) if x not in points)
            points[name] = np.reshape(mesh.findData("position").value, (-1, 3))
        return points

    def __call__(self, labels: Sequence[Label]) -> NDArray[np.float32]:
        """(labels + 1, 4, 4), by id. NaN for the background, for what is no mesh, and for a mesh that was cut."""
        now = self._points()
        self._start = now | self._start
        poses = np.full((len(labels) + 1, 4, 4), np.nan, np.float32)
        for label in labels:
            paths = [label.name] if label.name in now else [path for path in now if is_within(path, label.name)]
            if paths and all(len(now[path]) == len(self._start[path]) > 0 for path in paths):
                poses[label.id] = best_fit(*(np.vstack([points[x] for x in paths]) for points in (self._start, now)))
        return poses


def best_fit(start: Any, now: Any) -> Any:
    """By Kabsch's method. The object's origin is the mean of its vertices, and its axes are at first the scene's."""
    left, _, right = np.linalg.svd(np.einsum("ni,nj->ij", now - now.mean(0), start - start.mean(0)))
    pose = np.eye(4)
    pose[:3, :3] = left * [1, 1, np.sign(np.linalg.det(left @ right))] @ right
    pose[:3, 3] = now.mean(0)
    return pose
