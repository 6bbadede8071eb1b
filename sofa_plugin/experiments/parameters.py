"""What varies, by name: a setting (alpha), a part of one (degrade.light), a scene's argument (grade), any of its
Data (/Liver/FEM.youngModulus), or the camera.
"""

from collections.abc import Mapping
from typing import Any

from sofa_plugin.config import RunOptions, Settings, stacked
from sofa_plugin.config.layering import merged
from surreal_native import InputError, Style

IN_PARTS = [name for name, option in Settings.options().items() if option.merge and name != "classes"]


def is_setting(name: str) -> bool:
    setting, _, part = name.partition(".")
    if setting == "seed" or (setting in Settings.options() and part and setting not in IN_PARTS):
        raise InputError(f"{name} cannot be varied; {', '.join(IN_PARTS)} have parts, and each run has its own seed")
    return setting in Settings.options()


def arguments_in(values: Mapping[str, Any]) -> dict[str, Any]:
    """scene.NAME is for an argument that has a setting's name."""
    own = {name: value for name, value in values.items() if not is_setting(name) and name != "camera"}
    return {name.removeprefix("scene."): value for name, value in own.items()}


def camera_in(values: Mapping[str, Any]) -> dict[str, Any]:
    return {"camera": RunOptions.parse("camera", values["camera"])} if "camera" in values else {}


def settings_in(values: Mapping[str, Any], base: Settings, style: Style) -> dict[str, Any]:
    """The changes to `base` that these values make. A part leaves the rest of its setting as it is."""
    changes: dict[str, Any] = {}
    for name in sorted(filter(is_setting, values)):
        setting, *parts = name.split(".", 1 if name.startswith("materials.") else -1)
        value = values[name] if parts else Settings.parse(setting, values[name])
        for part in reversed(parts):
            value = {part: value}
        if setting == "weights" and parts:  # the other surgeries weigh as before, or 1
            old = changes.get(setting, base.weights)
            if not isinstance(old, Mapping):
                old = dict.fromkeys([old] if isinstance(old, str) else style.groups or style.images, 1)
            value = merged(old, value)
        changes = stacked(changes, {setting: value})
    return changes
