"""Which camera looks at the scene: the user's, the scene's own, that of its .view file, or one that sees it all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np

from surreal_native import InputError

CameraSpec: TypeAlias = str | PathLike[str] | Sequence[float] | None


@dataclass(frozen=True)
class Viewpoint:
    """A camera of the scene's own, or the Data for a new one. With neither, a new one is fitted to the scene."""

    own: Any = None
    data: dict[str, Any] = field(default_factory=dict)


def add_camera(scene: Any, wanted: CameraSpec, scene_path: Path | None) -> tuple[Any, bool]:
    """The camera to use, and whether it has yet to be fitted to the scene. Call it before SOFA's init."""
    view = choose(scene.cameras(), wanted, scene_path)
    camera = view.own or scene.root().addObject("InteractiveCamera", name="SurrealCamera", **view.data)
    # SOFA turns an orientation into a point to look at and back again, which loses it at the default distance of 0.
    if not camera.findData("distance").value:
        camera.findData("distance").value = 1
    return camera, not is_placed(camera)


def choose(cameras: Sequence[Any], wanted: CameraSpec, scene_path: Path | None) -> Viewpoint:
    if wanted is None:
        placed = [camera for camera in cameras if is_placed(camera)]
        if placed:
            return Viewpoint(next((camera for camera in placed if camera.findData("activated").value), placed[0]))
        views = [Path(f"{scene_path}{suffix}") for suffix in (".view", ".qglviewer.view") if scene_path]
        return next((read_view(path) for path in views if path.is_file()), Viewpoint())
    if not isinstance(wanted, str | PathLike):
        return look_at(wanted)
    for camera in cameras:
        if wanted in (camera.getName(), camera.getPathName()):
            return Viewpoint(camera)
    if Path(wanted).is_file():
        return read_view(Path(wanted))
    names = ", ".join(camera.getName() for camera in cameras) or "none"
    raise InputError(
        f"camera {str(wanted)!r} is not a .view file, X,Y,Z,X,Y,Z or a camera of the scene (it has {names})"
    )


def is_placed(camera: Any) -> bool:
    position, target, orientation = (camera.findData(name).isSet() for name in ("position", "lookAt", "orientation"))
    return bool(position or (target and orientation) or camera.getClassName() == "RecordedCamera")


def look_at(numbers: Sequence[float]) -> Viewpoint:
    position, target, field_of_view = list(numbers[:3]), list(numbers[3:6]), numbers[6] if len(numbers) == 7 else 45
    if (
        len(numbers) not in (6, 7)
        or not np.isfinite(numbers).all()
        or position == target
        or not 0 < field_of_view < 180
    ):
        raise InputError("a camera is X,Y,Z of its position, X,Y,Z of another point to look at, and optionally degrees")
    return Viewpoint(data={"position": position, "lookAt": target, "fieldOfView": field_of_view})


def read_view(path: Path) -> Viewpoint:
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
    optics = {name: saved[name] for name in ("fieldOfView", "distance", "projectionType") if name in saved}
    return Viewpoint(data={"position": position, "orientation": orientation / np.linalg.norm(orientation), **optics})
