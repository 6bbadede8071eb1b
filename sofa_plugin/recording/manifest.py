"""What a recording says about itself."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sofa_plugin.config.privacy import public_arguments, public_scene, public_settings
from sofa_plugin.config.text import spell_weights
from sofa_plugin.frames.camera import Camera
from sofa_plugin.frames.frame import Frame
from sofa_plugin.frames.stereo import StereoRig
from sofa_plugin.installation import built_for
from sofa_plugin.recording.layout import MANIFEST
from surreal_native import Degradation, InputError, Keyframes, Optics, RandomBlend, replacing
from surreal_native.backend.arrays import as_number, as_size, as_whole_number

if TYPE_CHECKING:
    from sofa_plugin import Attachment

VERSION = 1


@dataclass(frozen=True)
class Run:
    """What is being simulated, and how it is cut into frames."""

    scene: str
    arguments: Mapping[str, Any]
    size: tuple[int, int]
    fps: float
    dt: float
    stereo: float | None = None


class History:
    """The first frame's settings, and what changed at which frame."""

    def __init__(self, first: Frame) -> None:
        self.first = self._last = first
        self.settings: list[dict[str, Any]] = []
        self.legends = [{"frame": 0, **legend_of(first)}]
        self.credits = [first.style.credit] if first.style else []

    def note(self, number: int, frame: Frame) -> None:
        last, self._last = self._last, frame
        if frame.settings is not last.settings:
            before, now = vars(last.settings), vars(frame.settings)
            changed = public_settings({name: x for name, x in now.items() if repr(x) != repr(before[name])})
            if frame.style and frame.style is not last.style:
                changed |= public_settings({"style": now["style"]}) | {"style_digest": frame.style.digest}
                self.credits += [frame.style.credit] * (frame.style.credit not in self.credits)
            self.settings += [{"frame": number, **changed}] if changed else []
        if frame.legend is not last.legend and legend_of(frame) != legend_of(last):
            self.legends.append({"frame": number, **legend_of(frame)})


def legend_of(frame: Frame) -> dict[str, Any]:
    return {"count": len(frame.legend), "see_through": [label.id for label in frame.legend if label.see_through]}


@cache
def own_version() -> str:
    return version("surreal-sofa")


def describe(
    attachment: "Attachment",
    run: Run,
    history: History,
    files: Sequence[str],
    streams: Sequence[str],
    frames: int,
    disparities: Sequence[float],
    finished: bool,
) -> dict[str, Any]:
    pipeline, first = attachment.pipeline, history.first
    stereo = first.right and {
        **vars(StereoRig.of(first.camera, first.right.camera)),
        "focus": pipeline.focus,
        "disparity_range": disparities,
        "right_camera": first.right.camera.to_json(),
    }
    return {
        "version": VERSION,
        "finished": finished,
        "frames": frames,
        "fps": run.fps,
        "size": run.size,
        "streams": streams,
        "files": files,
        "scene": public_scene(run.scene),
        "arguments": public_arguments(run.scene, run.arguments),
        "seed": attachment.settings.seed,
        "dt": run.dt,
        "units": attachment.settings.units,
        "camera": first.camera.to_json(),
        "stereo": stereo,
        "labels": [label.to_json() for label in attachment.labels],
        "settings": {**public_settings(vars(first.settings)), "backend": pipeline.stylizer.backend},
        "setting_changes": history.settings,
        "label_changes": history.legends,
        "style_digest": first.style and first.style.digest,
        "style_credit": " ".join(history.credits),
        "versions": {"surreal": own_version(), "sofa": built_for().version},
    }


def check(manifest: Mapping[str, Any]) -> None:
    """Raises a ValueError, TypeError or KeyError for one that was not written by `describe`, or has been corrupt."""
    if manifest["version"] != VERSION:
        raise InputError(f"it has version {manifest['version']!r}, and this SurReal reads {VERSION}")
    as_size(manifest["size"])
    as_whole_number("frames", manifest["frames"], 0, 10**9), as_number("fps", manifest["fps"], 0.01, 1000)
    kinds = {"finished": bool, "streams": list, "labels": list, "camera": dict, "settings": dict}
    values: list[tuple[str, Any, type]] = [(name, manifest[name], kind) for name, kind in kinds.items()]
    values.append(("files", manifest.get("files", []), list))
    values += [("a stream", stream, str) for stream in manifest["streams"]]
    values += [("the style", manifest["settings"]["style"], str), ("stereo", manifest["stereo"] or {}, dict)]
    for label in manifest["labels"]:
        as_whole_number("a label's id", label["id"], 1, 65535)
        values += [(f"a label's {part}", label[part], str) for part in ("name", "class")]
    for name in ("setting_changes", "label_changes"):
        for change in manifest.get(name, ()):
            as_whole_number("the frame of a change", change["frame"], 0)
    for legend in manifest.get("label_changes", ()):
        as_whole_number("a count of labels", legend["count"], 0)
        values.append(("see_through", legend["see_through"], list))
    if stereo := manifest["stereo"]:
        least, most = stereo["disparity_range"] or (0, 0)
        for number in (least, most, stereo["focal"], stereo["baseline"], stereo["offset"]):
            as_number("each measure of the stereo pair", number, -1e18, 1e18)
    for name, value, kind in values:
        if not isinstance(value, kind):
            raise InputError(f"{name} cannot be {value!r:.40}")
    if Camera.from_json(manifest["camera"]).matrix.shape != (3, 3):
        raise InputError("the camera's matrix is not 3×3")


def plain(value: object) -> object:
    """For `json.dumps`."""
    if isinstance(value, Optics | Degradation):
        return vars(value)
    if isinstance(value, Keyframes | RandomBlend):
        return spell_weights(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def write(path: Path, manifest: Mapping[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(manifest, indent=2, default=plain) + "\n")


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty unless the folder is a recording. What its readers rely on is checked here."""
    if not (folder / MANIFEST).is_file():
        return {}
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if not isinstance(manifest, dict) or not {"streams", "labels", "size"} <= manifest.keys():
            return {}
        check(manifest)
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
        lacking = "it lacks " * isinstance(error, KeyError)
        raise InputError(f"{folder / MANIFEST} is damaged: {lacking}{error}") from None
    return manifest
