"""Domain randomization: what a recipe varies, over which ranges and choices."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sofa_plugin.config import text
from sofa_plugin.config.settings import Settings
from sofa_plugin.experiments.parameters import is_setting
from surreal_native import InputError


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
    whole, _, part = name.removeprefix("scene.").partition(".")
    if whole not in values:
        return False
    return not part or not isinstance(values[whole], Mapping) or is_fixed_by(part, values[whole])
