"""SOFA only logs what goes wrong, and carries on. Here its errors become ours."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

from sofa_plugin.errors import SceneError
from sofa_plugin.frames import Frame
from surreal_native import SurrealWarning

MISSING_FILE = re.compile(r"File (.+?) NOT FOUND in")


def describe(message: Any) -> str:
    return f"{message.source}: {' '.join(message.text.split())}"


def raise_errors(scene_name: str, messages: Sequence[Any]) -> None:
    """Fails by the first cause; most of SOFA's later errors follow from it."""
    missing = dict.fromkeys(name for message in messages for name in MISSING_FILE.findall(message.text))
    if missing:
        raise SceneError(f"{scene_name}: cannot find {', '.join(missing)}; name the folder that holds it with --data")
    for message in messages:
        if message.error:
            raise SceneError(f"{scene_name}: {describe(message)[:400]}")


class Watch:
    """Warns once of each thing that is amiss in a running scene. An exception in its Python is raised."""

    def __init__(self, scene_name: str) -> None:
        self._scene_name = scene_name
        self._warned: set[str] = set()

    def check(self, frame: Frame, messages: Sequence[Any]) -> None:
        errors = [message for message in messages if message.error]
        raise_errors(self._scene_name, [message for message in errors if "Python exception" in message.text])
        problems = {message.source: describe(message) for message in errors}
        if not frame.labels.max():
            unlabelled = "what is in view has no labels: it is transparent (see --opaque), or made by a shader"
            problems["no labels"] = unlabelled if frame.raw.any() else "nothing is in the camera's view"
        elif not frame.raw.max():
            problems["black"] = "the frame is black: the scene's lights do not reach what the camera sees"
        for kind in sorted(problems.keys() - self._warned):
            warnings.warn(f"at {frame.time:.3f} s, {problems[kind]}", SurrealWarning, stacklevel=4)
        self._warned.update(problems)
