"""Reads and writes manifests and score sheets."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.config.materials import Material
from sofa_plugin.config.text import format_weights
from sofa_plugin.config.viewing import Ranged
from surreal_native import Degradation, Keyframes, Optics, RandomBlend, replacing


def plain(value: object) -> object:
    """For `json.dumps`."""
    if isinstance(value, Optics | Degradation | Material | Ranged):
        return vars(value)
    if isinstance(value, Keyframes | RandomBlend):
        return format_weights(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file, or it is damaged."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return {}


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=2, default=plain) + "\n")
