"""What a recording says about itself."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sofa_plugin.frame import Frame
from sofa_plugin.installation import built_for
from sofa_plugin.settings import Settings
from sofa_plugin.spelling import spell_weights
from sofa_plugin.stereo import StereoRig
from surreal_native import Degradation, Keyframes, Optics, RandomBlend, replacing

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


class SettingsHistory:
    """The first frame's settings, and what changed at which frame."""

    def __init__(self, settings: Settings) -> None:
        self.first = self._last = settings
        self.changes: list[dict[str, Any]] = []

    def note(self, frame: int, settings: Settings) -> None:
        if frame == 0:
            self.first = settings
        elif settings is not self._last:
            before = vars(self._last)
            changed = {name: value for name, value in vars(settings).items() if repr(value) != repr(before[name])}
            self.changes += [{"frame": frame, **changed}] if changed else []
        self._last = settings


def describe(
    attachment: "Attachment",
    run: Run,
    history: SettingsHistory,
    first: Frame,
    streams: Sequence[str],
    frames: int,
    disparities: Sequence[float],
    finished: bool,
) -> dict[str, Any]:
    pipeline = attachment.pipeline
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
        "scene": run.scene,
        "arguments": run.arguments,
        "seed": attachment.settings.seed,
        "dt": run.dt,
        "units": attachment.settings.units,
        "camera": first.camera.to_json(),
        "stereo": stereo,
        "labels": [label.to_json() for label in attachment.labels],
        "settings": {**vars(history.first), "backend": pipeline.stylizer.backend},
        "setting_changes": history.changes,
        "style_digest": pipeline.style.digest,
        "style_credit": pipeline.style.credit,
        "versions": {"surreal": version("surreal-sofa"), "sofa": built_for().version},
    }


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
