"""Places the camera before each draw: a movement, the setting viewpoint, and a laparoscope in its port."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sofa_plugin.config.run import CameraSpec
from sofa_plugin.config.viewing import Laparoscope, Viewpoint
from sofa_plugin.frames.labels import is_within, listed, matches
from sofa_plugin.simulator.cavity import Cavity
from sofa_plugin.simulator.movements import Movement, Shot, movement_for
from sofa_plugin.simulator.still_camera import StillCamera
from surreal_native import InputError

INSTRUMENT = "instrument"  # an object of this name marks a node that the view need not take in
FILLED = 0.76  # of a laparoscope's height, by a scene that has no camera of its own


class Rig:
    """Made before SOFA's init; `start()` it afterwards. It draws through a camera of its own, when it has to.

    Attributes:
        reach: the distance from the camera to what it looks at.
    """

    def __init__(self, scene: Any, wanted: CameraSpec, scene_path: Any, seed: int) -> None:
        self._scene, self._seed = scene, seed
        self._wanted = wanted
        self.still = StillCamera(scene, None if self._moves(wanted) else wanted, scene_path)
        self._movement: Movement | None = None
        self._own: Any = None
        self._framing: tuple[Any, float, float] | None = None
        self._active: Any = None
        self.reach = 0.0

    def start(self) -> None:
        self.still.use()
        self._instruments = [x.getPathName() for x in self._scene.root().children if x.getObject(INSTRUMENT)]
        self._at_the_start = self._points(without=self._instruments)
        self._cavity = Cavity(self._scene, self._at_the_start, self._seed)
        if self._moves(self._wanted):
            self.change(self._wanted)

    def change(self, wanted: CameraSpec) -> None:
        """A movement starts from the camera that stood still last."""
        if self._moves(wanted):
            self._movement = movement_for(wanted, self._seed, self._middle_of)
            return
        if wanted is not None:
            self.still = StillCamera(self._scene, wanted, None)
            self.still.use()
            self._framing = self._active = None
        self._movement = None

    def place(self, viewpoint: Viewpoint | None, scope: Laparoscope | None) -> None:
        if not (scope and scope.cavity):
            self._cavity.remove()
        if not (self._movement or viewpoint or scope or (self._instruments and not self.still.is_chosen)):
            return self._use(self.still.camera)
        home = self._still_shot(scope)
        shot = still = home.moved(viewpoint) if viewpoint else home
        if movement := self._movement:
            shot = movement.shot(self._scene.root().getTime(), still)
            if movement.exact:
                home = shot
            elif scope and (scope.angle or not movement.circles):
                shot = shot.through(still.port(scope.angle), scope.angle)
        if scope and scope.cavity:
            self._cavity.stay_behind(shot, home)
        self._take(shot, perspective=bool(scope))

    def _moves(self, wanted: CameraSpec) -> bool:
        """The scene's own camera may be named orbit."""
        named = isinstance(wanted, str) and any(camera.getName() == wanted for camera in self._scene.cameras())
        return not named and movement_for(wanted, 0, lambda _: None) is not None

    def _points(self, pattern: str = "/", without: Sequence[str] = ()) -> Any:
        meshes = [mesh for mesh in self._scene.meshes() if matches(pattern, mesh.getPathName())]
        meshes = [mesh for mesh in meshes if not any(is_within(mesh.getPathName(), path) for path in without)]
        return np.vstack([np.zeros((0, 3)), *(np.reshape(mesh.findData("position").value, (-1, 3)) for mesh in meshes)])

    def _middle_of(self, pattern: str) -> Any:
        if not pattern or not len(points := self._points(pattern)):
            paths = listed([mesh.getPathName() for mesh in self._scene.meshes()])
            raise InputError(
                f"follow needs the path of a model, as in follow:/Liver, got {pattern!r}; there are {paths}"
            )
        return points.mean(0)

    def _still_shot(self, scope: Laparoscope | None) -> Shot:
        position, axes, degrees = self.still.pose()
        self._framing = self._framing or self._frame(position, axes, degrees)
        middle, depth, radius = self._framing
        shot = Shot(position, position - depth * axes[2], axes[1], scope.field_of_view if scope else degrees)
        if (scope or self._instruments) and not self.still.is_chosen:
            distance = radius / FILLED / math.tan(math.radians(shot.degrees) / 2)
            return replace(shot, position=middle + distance * axes[2], target=middle)
        return shot

    def _frame(self, position: Any, axes: Any, degrees: float) -> tuple[Any, float, float]:
        """The middle of what the camera saw at the start, the depth of that, and its radius across the view."""
        points = self._at_the_start
        if not len(points):  # the scene draws only force fields or the like
            points = np.reshape(self._scene.root().findData("bbox").value, (2, 3))
        local = np.einsum("ni,ji->nj", points - position, axes)
        seen = np.hypot(local[:, 0], local[:, 1]) < -local[:, 2] * math.tan(math.radians(degrees) / 2)
        local = local[seen] if self.still.is_chosen and seen.any() else local
        low, high = local.min(0), local.max(0)
        middle = (low + high) / 2
        depth = float(np.median(abs(local[:, 2]))) if self.still.is_chosen else abs(middle[2])
        radius = max(0.5 * (high - low)[1], 0.36 * (high - low)[0], 0.5 * (high - low)[2], 1e-9)
        return position + middle @ axes, max(depth, 1e-9), float(radius)

    def _take(self, shot: Shot, perspective: bool) -> None:
        from trimesh.transformations import quaternion_from_matrix

        if self._own is None:
            self._own = self._scene.root().addObject(
                "InteractiveCamera", name="SurrealRig", position=[0, 0, 1], lookAt=[0, 0, 0], activated=False
            )
            self._scene.send("rig")  # at which the host initializes it, and that would undo the pose
        matrix = np.eye(4)
        matrix[:3, :3] = shot.axes.T
        self.reach = shot.distance
        values = {
            "position": shot.position,
            "lookAt": shot.target,
            "orientation": np.roll(quaternion_from_matrix(matrix, isprecise=False), -1),
            "fieldOfView": shot.degrees,
            "projectionType": "Perspective" if perspective else self.still.camera.findData("projectionType").value,
            "computeZClip": False,
            "zNear": shot.distance / 50,
            "zFar": shot.distance * 200,
        }
        for name, value in values.items():
            self._own.findData(name).value = value
        self._use(self._own)

    def _use(self, camera: Any) -> None:
        if camera is not self._active:
            self._scene.use_camera(camera, False)
        self._active = camera
