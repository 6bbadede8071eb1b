"""What a recording says about itself."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.frame import Frame
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.stereo import StereoRig
from surreal_native import Degradation, Optics, replacing

VERSION = 1


def describe(
    simulation: Simulation,
    first: Frame,
    streams: Sequence[str],
    frames: int,
    disparities: Sequence[float],
    finished: bool,
) -> dict[str, Any]:
    pipeline = simulation.attachment.pipeline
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
        "fps": simulation.fps,
        "size": simulation.size,
        "streams": streams,
        "scene": simulation.name,
        "arguments": simulation.arguments,
        "seed": simulation.seed,
        "dt": simulation.dt,
        "units": simulation.settings.units,
        "camera": first.camera.to_json(),
        "stereo": stereo,
        "labels": [label.to_json() for label in simulation.labels],
        "settings": {**vars(simulation.settings), "backend": pipeline.stylizer.backend},
        "style_credit": pipeline.style.credit,
        "versions": {"surreal": version("surreal-sofa"), "sofa": host().sofa_version},
    }


def write(path: Path, manifest: Mapping[str, Any]) -> None:
    def plain(value: object) -> object:
        if isinstance(value, Optics | Degradation):
            return vars(value)
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    with replacing(path) as partial:
        partial.write_text(json.dumps(manifest, indent=2, default=plain) + "\n")
