"""What SurReal writes gets passed around, and the names of people's files may be those of patients."""

import os
import re
from collections.abc import Collection, Mapping
from numbers import Number
from typing import Any

import numpy as np

from sofa_plugin.installation import BUNDLED
from surreal_native.style.storage import bundled

WITHHELD = "(withheld)"
LIKE_A_PATH = re.compile(r"[/\\]|\w\.[A-Za-z]\w{0,5}\b")


def names_a_file(value: object, any_text: bool) -> bool:
    """In doubt it does."""
    if value is None or isinstance(value, Number | np.ndarray | np.generic):
        return False
    if any_text or isinstance(value, os.PathLike):
        return True
    return bool(LIKE_A_PATH.search(str(value))) or os.path.lexists(str(value))


def public(value: Any, any_text: bool = False) -> Any:
    """The same without what may name a file or a folder, at any depth."""
    if isinstance(value, Mapping):
        return {WITHHELD if LIKE_A_PATH.search(str(name)) else name: public(x, any_text) for name, x in value.items()}
    if isinstance(value, list | tuple):
        return [public(x, any_text) for x in value]
    return WITHHELD if names_a_file(value, any_text) else value


def public_arguments(scene: object, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A user's scene can make a file's name of any text. `phase` and `last` name phases."""
    own_scene = scene not in BUNDLED
    return {name: public(value, own_scene and name not in ("phase", "last")) for name, value in arguments.items()}


def public_name(value: Any, known: Collection[Any] = ()) -> Any:
    """For what is either one of SurReal's own, or a file."""
    return value if value is None or (isinstance(value, str) and value in known) else WITHHELD


def public_scene(name: str) -> str:
    """A bundled scene, a function and a root node keep their names. A scene's file always has a suffix."""
    return WITHHELD if LIKE_A_PATH.search(name) or "." in name else name


def public_style(style: Any) -> Any:
    return public_name(style, list(bundled()))
