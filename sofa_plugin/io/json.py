"""Writes manifests and score sheets."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.config.text import format_weights
from surreal_native import Degradation, Keyframes, Optics, RandomBlend, replacing


def plain(value: object) -> object:
    """For `json.dumps`."""
    if isinstance(value, Optics | Degradation):
        return vars(value)
    if isinstance(value, Keyframes | RandomBlend):
        return format_weights(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=2, default=plain) + "\n")
