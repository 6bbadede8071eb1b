"""The inside of an abdomen, to put behind a scene that has nothing there: its wall, a sheet of fat, and bowel."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sofa_plugin.config.materials import CAVITY
from sofa_plugin.simulator.movements import Shot, unit

# How far round, and how much farther away, the camera may go before it would be inside the fat or the wall.
SWING, RETREAT = math.radians(55), 1.8


def grid_triangles(rows: int, columns: int, closed: bool = False) -> Any:
    """If it is `closed`, each row's last point is joined to its first."""
    index = np.arange(rows * columns).reshape(rows, columns)
    index = np.column_stack([index, index[:, 0]]) if closed else index
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def tube(path: Any, radii: Any, sides: int = 10) -> tuple[Any, Any]:
    """Round a path, (N, 3), that nowhere runs along z."""
    along = np.gradient(path, axis=0)
    side = np.cross(along, [0, 0, 1])
    side, up = (x / np.linalg.norm(x, axis=1, keepdims=True) for x in (side, np.cross(side, along)))
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    rings = np.cos(turns) * side[:, None] + np.sin(turns) * up[:, None]
    points = path[:, None] + np.reshape(radii, (-1, 1, 1)) * rings
    return points.reshape(-1, 3), grid_triangles(len(path), sides, closed=True)


def waves(points: Any, length: float, rng: np.random.Generator) -> Any:
    """A smooth field from about −1 to 1."""
    directions = rng.normal(size=(3, 6)) * 2 * np.pi / length / np.sqrt(3)
    return np.sin(np.einsum("...i,ij->...j", points, directions) + rng.uniform(0, 2 * np.pi, 6)).sum(-1) / 3


def parts(behind: float, camera: float, seed: int) -> Iterator[tuple[str, Any, Any]]:
    """Each one's name, points and triangles, in radii of the scene from its middle, with z toward the camera.

    The scene reaches back to −`behind`, and the camera is at `camera`.
    """
    rng = np.random.default_rng([seed, 13])
    behind = max(behind, 0.5)  # so that the bowel stays behind a flat scene

    def bed(x: Any, y: Any) -> Any:
        return -behind - 0.12 + 0.05 * x**2 - 0.13 * y - 0.55 * np.maximum(y - 0.2, 0) ** 2

    x, y = np.meshgrid(2.8 * np.sinh(np.linspace(-1.2, 1.2, 44)) / 1.5, np.linspace(-2.6, 1.5, 34))
    sheet = np.dstack([x, y, bed(x, y)])
    lumps = 0.13 * (1 - 2 * abs(waves(sheet, 1.6, rng))) + 0.04 * waves(sheet, 0.6, rng)
    sheet[..., 2] += lumps - 1.2 * (abs(x) / 2.8) ** 8 - 1.2 * np.maximum(-y / 2.6, 0) ** 8
    yield "Fat", sheet.reshape(-1, 3), grid_triangles(*x.shape)

    along, turn = np.linspace(0, 1, 110), rng.uniform(0, 2 * np.pi)
    across = rng.choice([-1, 1]) * (3 - 3.6 * along) + 0.3 * np.sin(44 * along + 2 * turn)
    up = -0.75 + 0.55 * np.sin(22 * along + turn) - 0.5 * along
    sinking = 0.7 * abs(2 * along - 1) ** 10
    path = np.column_stack([across, up, bed(across, up) + 0.1 + 0.07 * np.sin(31 * along + turn) - sinking])
    yield "Bowel", *tube(path, 0.22 + 0.015 * np.sin(150 * along))

    polar, turns = np.meshgrid(np.linspace(0, np.pi, 22), np.linspace(0, 2 * np.pi, 32, endpoint=False), indexing="ij")
    ball = np.dstack([np.sin(polar) * np.cos(turns), np.cos(polar), np.sin(polar) * np.sin(turns)])
    front, back = max(2.2 * camera, 2), behind + 1.5
    wall = ball * (1 + 0.04 * waves(ball, 0.8, rng))[..., None] * (front + back) / 2 * [1.2, 1, 1]
    yield (
        "Wall",
        (wall + np.array([0, 0, (front - back) / 2])).reshape(-1, 3),
        grid_triangles(*polar.shape, closed=True),
    )


class Cavity:
    """Its node in a scene of these `points`. A scene that has such a node of its own keeps that."""

    def __init__(self, scene: Any, points: Any, seed: int) -> None:
        self._scene, self._root, self._points, self._seed = scene, scene.root(), points, seed
        self._node: Any = None

    def remove(self) -> None:
        if self._node is not None:
            self._root.removeChild(self._node)
        self._node = None

    def stay_behind(self, shot: Shot, home: Shot) -> None:
        """It is laid out for the first `home`, and stands still until the camera drags it along."""
        if self._node is None:
            if self._root.getChild(CAVITY[1:]):
                return
            self._node = self._root.addChild(CAVITY[1:])
            self._node.addObject("VisualStyle", displayFlags="showVisualModels hideWireframe hideNormals")
            return self._lay_out(dragged(home, shot.position))
        if (moved := dragged(self._home, shot.position)) is not self._home:
            self._lay_out(moved)
            self._scene.send("cavity")  # after an event, the host looks for models that have moved

    def _lay_out(self, home: Shot) -> None:
        self._home = home
        radius = home.distance * math.tan(math.radians(home.degrees) / 2)
        local = np.einsum("ni,ji->nj", self._points - home.target, home.axes) / radius
        behind = -local[np.hypot(local[:, 0], local[:, 1]) < 2.5, 2].min(initial=0)
        for name, points, triangles in parts(behind, home.distance / radius, self._seed):
            placed = home.target + radius * np.einsum("ni,ij->nj", points, home.axes)
            if part := self._node.getChild(name):
                part.getObject("model").findData("position").value = placed
            else:
                self._node.addChild(name).addObject("OglModel", name="model", position=placed, triangles=triangles)


def dragged(home: Shot, camera: Any) -> Shot:
    """The nearest shot from which the camera has strayed no farther than it may."""
    way, back = unit(camera - home.target), home.axes[2]
    distance = max(home.distance, math.dist(camera, home.target) / RETREAT)
    if way @ back < math.cos(SWING) - 1e-9:
        back = unit(math.cos(SWING) * way + math.sin(SWING) * unit(back - (back @ way) * way))
    elif distance < home.distance * (1 + 1e-9):
        return home
    return replace(home, position=home.target + distance * back)
