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
    errors = [describe(message)[:400] for message in messages if message.error]
    # Older scenes name plugins that SOFA has since merged. One that is needed also fails at its first component.
    gone = [error for error in errors if error.startswith("RequiredPlugin: Plugin not found")]
    if failures := [error for error in errors if error not in gone]:
        advice = "; name SOFA's share folder with --data" if "From File: shaders/" in failures[0] else ""
        raise SceneError(f"{scene_name}: {errors[0] if gone else failures[0]}{advice}")
    for error in gone:
        warnings.warn(f"{scene_name}: {error}", SurrealWarning, stacklevel=2)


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
