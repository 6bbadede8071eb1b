"""Which camera looks at the scene: the user's, the scene's own, that of its .view file, or one that sees it all."""

import math
import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from sofa_plugin.config.run import CameraSpec
from surreal_native import InputError, SurrealWarning

POSE = ("position", "lookAt", "orientation", "distance")
OPTICS = ("fieldOfView", "projectionType")


class StillCamera:
    """Made before SOFA's init, since it may add cameras; `use()` it afterwards.

    Attributes:
        is_chosen: whether the user or the scene has said where it is.
    """

    def __init__(self, scene: Any, wanted: CameraSpec, scene_path: Path | None) -> None:
        self._scene = scene
        cameras = scene.cameras()
        if wanted is not None and not callable(wanted):
            self.camera = self._named(wanted, cameras)
        elif cameras:
            self.camera = max(cameras, key=lambda camera: (camera.findData("activated").value, is_placed(camera)))
        else:
            self.camera = self._add({})
        self.is_chosen = is_placed(self.camera)
        # SOFA's init fills in the rest, and then it counts as set too.
        self._given = {name: data.value for name in POSE + OPTICS if (data := self.camera.findData(name)).isSet()}
        self._optics = {name: self.camera.findData(name).value for name in OPTICS}
        self._guide: Any = None if is_placed(self.camera) else self._add({})
        self._view_file: Path | None = None
        if scene_path and self._guide is not None and self._given.keys().isdisjoint(POSE):
            views = (Path(f"{scene_path}{suffix}") for suffix in (".view", ".qglviewer.view"))
            self._view_file = next((path for path in views if path.is_file()), None)
        if self._view_file:
            self._set(read_view(self._view_file) | self._given)
        # SOFA turns an orientation into a point to look at and back again, which loses it at the default distance, 0.
        if not self.camera.findData("distance").value:
            self._set({"distance": 1})

    def use(self) -> None:
        if self._guide is not None and not self._view_file:
            self._fit()
        self._scene.use_camera(self.camera, False)
        # Many .view files are older than their scene, or were saved in an earlier convention.
        if self._view_file and not self._sees_anything():
            warnings.warn(f"{self._view_file} looks past the scene, so it is not used", SurrealWarning, stacklevel=1)
            self._view_file = None
            self._set(self._optics)
            self.use()

    def pose(self) -> tuple[Any, Any, float]:
        """Its position now; right, up and back, as rows; and its field of view in degrees."""
        from trimesh.transformations import quaternion_matrix

        position, orientation = (np.ravel(self.camera.findData(name).value) for name in ("position", "orientation"))
        return position, quaternion_matrix(np.roll(orientation, 1))[:3, :3].T, self.camera.findData("fieldOfView").value

    def _fit(self) -> None:
        """Takes what the camera was not given from the guide, a camera of SOFA's defaults that sees the whole scene."""
        self._scene.use_camera(self._guide, True)
        position, centre, orientation = (np.ravel(self._guide.findData(name).value) for name in POSE[:3])
        target = np.ravel(self._given.get("lookAt", centre))
        orientation = np.ravel(self._given.get("orientation", orientation))
        x, y, z, w = orientation = orientation / np.linalg.norm(orientation)
        backwards = np.array([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)])
        own, usual = (math.radians(camera.findData("fieldOfView").value) for camera in (self.camera, self._guide))
        radius = np.linalg.norm(position - centre) * math.sin(usual / 2) + np.linalg.norm(target - centre)
        distance = self._given.get("distance") or radius / math.sin(own / 2)
        if math.isfinite(distance):  # a scene that draws nothing has no size, and is refused at its first frame
            self._set(dict(zip(POSE, (target + distance * backwards, target, orientation, distance))))

    def _set(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            self.camera.findData(name).value = value

    def _sees_anything(self) -> bool:
        capturing = self._scene.root().getObject("SurrealCapture").findData("enable")
        capturing.value = False
        self._scene.draw()
        capturing.value = True
        return bool(self._scene.read_pixels().any())

    def _add(self, data: dict[str, Any]) -> Any:
        return self._scene.root().addObject("InteractiveCamera", **data)

    def _named(self, wanted: str | PathLike[str] | Sequence[float], cameras: Sequence[Any]) -> Any:
        if not isinstance(wanted, str | PathLike):
            return self._add(look_at(wanted))
        for camera in cameras:
            if wanted in (camera.getName(), camera.getPathName()):
                return camera
        if Path(wanted).is_file():
            return self._add(read_view(Path(wanted)))
        names = ", ".join(camera.getName() for camera in cameras) or "none"
        others = ".view or .csv file, X,Y,Z,X,Y,Z, orbit, handheld, follow:PATH"
        raise InputError(f"camera {str(wanted)!r} is no {others} or camera of the scene's ({names})")


def is_placed(camera: Any) -> bool:
    return bool(camera.findData("position").isSet() or camera.getClassName() == "RecordedCamera")


def look_at(numbers: Sequence[float]) -> dict[str, Any]:
    position, target = list(numbers[:3]), list(numbers[3:6])
    field_of_view = numbers[6] if len(numbers) == 7 else 45
    complete = len(numbers) in (6, 7) and np.isfinite(numbers).all()
    if not complete or position == target or not 0 < field_of_view < 180:
        raise InputError("a camera is X,Y,Z of its position, X,Y,Z of another point to look at, and optionally degrees")
    return {"position": position, "lookAt": target, "fieldOfView": field_of_view}


def read_view(path: Path) -> dict[str, Any]:
    """SOFA's GUIs save a view as XML, and used to save a position and a quaternion as plain numbers."""
    try:
        text = path.read_text("utf-8-sig").strip()
        if text.startswith("<"):
            saved = {element.tag: element.get("value", "") for element in ElementTree.fromstring(text)}
        else:
            saved = {"position": " ".join(text.split()[:3]), "orientation": " ".join(text.split()[3:7])}
        position = np.array(saved["position"].split(), float).reshape(3)
        orientation = np.array(saved["orientation"].split(), float).reshape(4)
        if not (math.isfinite(position.sum()) and 0 < np.linalg.norm(orientation) < math.inf):
            raise ValueError("not a pose")
    except (ElementTree.ParseError, KeyError, ValueError):
        raise InputError(f"{path} is not a SOFA view: it needs a position (3 numbers) and an orientation (4)") from None
    optics: dict[str, Any] = {name: saved[name] for name in (*OPTICS, "distance") if name in saved}
    return {"position": position, "orientation": orientation / np.linalg.norm(orientation), **optics}
