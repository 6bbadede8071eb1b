"""What a recording says about itself."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from sofa_plugin.config import Settings
from sofa_plugin.config.privacy import public_arguments, public_scene
from sofa_plugin.config.run import Rate
from sofa_plugin.frames import Camera, StereoRig
from sofa_plugin.installation import built_for, own_version
from sofa_plugin.io.metrics import OURS
from sofa_plugin.recording.history import History
from sofa_plugin.recording.layout import MANIFEST
from sofa_plugin.recording.source import Run
from surreal_native import InputError
from surreal_native.backend.arrays import as_size

VERSION = 1
Count = Annotated[int, Meta(ge=0, le=10**9)]
Finite = Annotated[float, Meta(ge=-1e18, le=1e18)]


def describe(run: Run, history: History, files: Sequence[str], streams: Sequence[str]) -> dict[str, Any]:
    """Of a recording that is unfinished, and has no frame yet."""
    first, last = history.first, history.last
    assert first.settings and last.settings
    settings = Settings.public(vars(first.settings)) | {"backend": run.backend}
    if not settings["stages"]:
        del settings["stages"]
    stereo = first.right and {
        **vars(StereoRig.of(first.camera, first.right.camera)),
        "focus": last.focus,
        "disparity_range": history.disparities,
        "right_camera": first.right.camera.to_json(),
    }
    return {
        "version": VERSION,
        "finished": False,
        "frames": 0,
        "fps": run.fps,
        "size": run.size,
        "streams": streams,
        "visibility_score": OURS,
        "files": files,
        "scene": public_scene(run.scene),
        "arguments": public_arguments(run.scene, run.arguments),
        "seed": last.settings.seed,
        "dt": run.dt,
        "units": last.settings.units,
        "camera": first.camera.to_json(),
        "stereo": stereo,
        "labels": [label.to_json() for label in last.legend],
        "settings": settings,
        "setting_changes": history.settings,
        "label_changes": history.legends,
        "style_digest": first.style and first.style.digest,
        "style_credit": " ".join(history.credits),
        "versions": {"surreal": own_version(), "sofa": built_for().version},
    }


class StoredLabel(Struct, rename={"class_name": "class"}):
    id: Annotated[int, Meta(ge=1, le=65535)]
    name: str
    class_name: str


class StoredSettings(Struct):
    style: str
    stages: list[str] = []


class SettingChange(Struct):
    frame: Count
    stages: list[str] = []


class LabelChange(Struct):
    frame: Count
    count: Count
    see_through: list[int]


class StoredRig(Struct):
    focal: Finite
    baseline: Finite
    offset: Finite
    disparity_range: Annotated[list[Finite], Meta(max_length=2)]


class Stored(Struct):
    """What readers rely on. The first release wrote no `files` and no changes."""

    finished: bool
    frames: Count
    fps: Rate
    streams: list[str]
    stereo: StoredRig | None
    labels: list[StoredLabel]
    settings: StoredSettings
    visibility_score: Literal["surreal", "luo2018"] = "luo2018"
    files: list[str] = []
    setting_changes: list[SettingChange] = []
    label_changes: list[LabelChange] = []


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty unless the folder is a recording."""
    if not (folder / MANIFEST).is_file():
        return {}
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if not isinstance(manifest, dict) or not {"streams", "labels", "size"} <= manifest.keys():
            return {}
        if manifest["version"] != VERSION:
            raise InputError(f"it has version {manifest['version']!r}, and this SurReal reads {VERSION}")
        rig = msgspec.convert(manifest, Stored).stereo
        as_size(manifest["size"])
        if Camera.from_json(manifest["camera"]).matrix.shape != (3, 3) or (rig and len(rig.disparity_range) == 1):
            raise InputError("its camera's matrix is not 3×3, or its range of disparities has one end")
    except KeyError as error:
        raise InputError(f"{folder / MANIFEST} is damaged: it lacks {error}") from None
    except (msgspec.ValidationError, ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error}") from None
    return manifest
