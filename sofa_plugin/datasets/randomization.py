"""Domain randomization: what a recipe varies, over which ranges and choices."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sofa_plugin.config import Settings, text
from sofa_plugin.experiments.parameters import is_setting
from surreal_native import InputError

VIEWS = {
    "azimuth": (-30, 30),
    "elevation": (-15, 20),
    "roll": (-20, 20),
    "distance": (0.8, 1.1),
    "aim_x": (-0.1, 0.1),
    "aim_y": (-0.07, 0.07),
}
LIGHTS = {"azimuth": (-45, 45), "elevation": (-10, 45), "brightness": (0.75, 1.2), "warmth": (-0.6, 0.6)}
TINT = 0.5


class Range(NamedTuple):
    low: float
    high: float


def parse_variation(given: str) -> dict[str, Any]:
    name, values = text.pair(given)
    is_range = ".." in values and "/" not in values
    return {name: values if is_range else [text.literal(value) for value in text.items(values)]}


def as_variations(what: str, vary: Any, prefix: str = "") -> dict[str, Any]:
    """Text such as "0.5..1" is a range, and a list is a choice. TOML nests what has a dot in its name."""
    if not isinstance(vary, Mapping):
        raise InputError(f"{what} must map names to ranges or choices, got {vary!r}")
    found: dict[str, Any] = {}
    for part, values in vary.items():
        name = prefix + part
        is_setting(name)  # which refuses what cannot vary
        if isinstance(values, Mapping):
            found |= as_variations(what, values, f"{name}.")
        elif isinstance(values, str) and ".." in values:
            found[name] = as_range(name, values)
        elif isinstance(values, Sequence) and values and not isinstance(values, str):
            found[name] = values if isinstance(values, Range) else list(values)
        else:
            raise InputError(f'{name} must vary over a range such as "0.5..1" or a list of choices, got {values!r}')
    return found


def as_range(name: str, given: str) -> Range:
    ends = Range(*map(text.number, given.split("..", 1)))
    if name in Settings.options() and isinstance(Settings.options()[name].default, int):
        raise InputError(f"{name} is a whole number, so it must vary over a list such as 1,2,4, got {given!r}")
    if not 0 <= ends.high - ends.low < math.inf:
        raise InputError(f"{name} must vary from a lower number to a higher one, got {given!r}")
    return ends


def is_fixed_by(name: str, values: Mapping[str, Any]) -> bool:
    """Whether these settings and arguments give this parameter a value."""
    if name in values:
        return True
    whole, _, part = name.removeprefix("scene.").partition(".")
    if whole not in values:
        return False
    return not part or not isinstance(values[whole], Mapping) or is_fixed_by(part, values[whole])


def draw_appearance(seed: int, base: Settings) -> dict[str, Any]:
    """An episode's own view, light and colours, as changes of the settings. What is set already stays as it is."""
    rng = np.random.default_rng([seed, 14])
    # A scope's light stays at its lens.
    lamp = {name: ends for name, ends in LIGHTS.items() if not base.scope or name in ("brightness", "warmth")}
    viewpoint, light = ({name: rng.uniform(*ends) for name, ends in ranges.items()} for ranges in (VIEWS, lamp))
    return {"viewpoint": base.viewpoint or viewpoint, "light": base.light or light, "tint": base.tint or TINT}
