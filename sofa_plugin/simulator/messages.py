"""SOFA only logs what goes wrong, and carries on. Here its errors become ours."""

import re
from collections.abc import Sequence
from typing import Any

from sofa_plugin.errors import SceneError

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
