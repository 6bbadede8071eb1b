"""What varies, by name: a setting (alpha), a part of one (degrade.light) or a scene's argument (grade)."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from sofa_plugin.settings import Settings
from sofa_plugin.spelling import SPELLINGS
from surreal_native import InputError, Style

IN_PARTS = ("alpha", "weights", "optics", "degrade")


def is_setting(name: str) -> bool:
    setting, _, part = name.partition(".")
    if setting == "seed" or (setting in SPELLINGS and part and setting not in IN_PARTS):
        raise InputError(f"{name} cannot be varied; {', '.join(IN_PARTS)} have parts, and each run has its own seed")
    return setting in SPELLINGS


def arguments_in(values: Mapping[str, Any]) -> dict[str, Any]:
    """scene.NAME is for an argument that has a setting's name."""
    return {name.removeprefix("scene."): value for name, value in values.items() if not is_setting(name)}


def settings_in(values: Mapping[str, Any], base: Settings, style: Style) -> dict[str, Any]:
    """The changes to `base` that these values make. A part leaves the rest of its setting as it is."""
    changes: dict[str, Any] = {}
    for name in sorted(filter(is_setting, values)):
        setting, *parts = name.split(".")
        old = changes.get(setting, getattr(base, setting))
        if setting == "alpha" and not isinstance(old, Mapping):
            old = dict.fromkeys(style.classes, old)
        elif setting == "weights" and not isinstance(old, Mapping):
            old = dict.fromkeys([old] if isinstance(old, str) else style.groups or style.images, 1)
        changes[setting] = with_part(old, parts, values[name]) if parts else read_setting(setting, values[name])
    return changes


def with_part(whole: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    parts = dict(vars(whole) if is_dataclass(whole) else whole if isinstance(whole, Mapping) else {})
    return parts | {path[0]: with_part(parts.get(path[0]), path[1:], value)}


def read_setting(name: str, value: Any) -> Any:
    """Text is read as on the command line."""
    if not isinstance(value, str) or name not in SPELLINGS or SPELLINGS[name].data_type != "string":
        return value
    value = SPELLINGS[name].parse(value)
    return dict(value) if name == "classes" else value
