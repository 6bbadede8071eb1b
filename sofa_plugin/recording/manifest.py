"""What a recording says about itself."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.camera import Camera
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.simulation import Simulation
from surreal_native import replacing

VERSION = 1


def describe(
    simulation: Simulation, camera: Camera, streams: Sequence[str], frames: int, finished: bool
) -> dict[str, Any]:
    pipeline = simulation.attachment.pipeline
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
        "camera": camera.to_json(),
        "labels": [label.to_json() for label in simulation.labels],
        "settings": {**vars(simulation.settings), "backend": pipeline.stylizer.backend},
        "style_credit": pipeline.style.credit,
        "versions": {"surreal": version("surreal-sofa"), "sofa": host().sofa_version},
    }


def write(path: Path, manifest: Mapping[str, Any]) -> None:
    def plain(value: object) -> object:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    with replacing(path) as partial:
        partial.write_text(json.dumps(manifest, indent=2, default=plain) + "\n")
