"""How each of the Settings is written as text: on the command line, and in the controller's Data."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from numbers import Real
from typing import Any, NamedTuple

from surreal_native import InputError


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def pair(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise InputError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def pairs(text: str) -> list[tuple[str, str]]:
    return [pair(item) for item in items(text)]


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"expected a number, not {text!r}") from None


def alpha(text: str) -> float | dict[str, float]:
    return {name: number(value) for name, value in pairs(text)} if "=" in text else number(text)


def weights(text: str) -> dict[str, float] | None:
    named = (pair(item) if "=" in item else (item, "1") for item in items(text))
    return {name: number(value) for name, value in named} or None


def amounts(text: str) -> dict[str, Any] | None:
    """blur=1,gain.iris=2 gives {"blur": 1, "gain": {"iris": 2}}."""
    values = {name: number(value) for name, value in pairs(text)}
    gain = {name.removeprefix("gain."): values.pop(name) for name in list(values) if name.startswith("gain.")}
    return values | ({"gain": gain} if gain else {}) or None


def spell(value: Any, prefix: str = "") -> str:
    """The reverse of all those."""
    if hasattr(value, "codec"):
        return "(a Style from Python)"
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        parts = (
            spell(v, f"{prefix}{k}.") if isinstance(v, Mapping) else f"{prefix}{k}={spell(v)}" for k, v in value.items()
        )
        return ",".join(filter(None, parts))
    if isinstance(value, Real):
        return str(value).removesuffix(".0")
    if hasattr(value, "__len__") and not isinstance(value, str):
        return ",".join(map(spell, value))
    return "" if value is None else str(value)


class Spelling(NamedTuple):
    parse: Callable[[Any], Any]
    data_type: str  # SOFA's; any but a string is taken as it is
    example: str


SWITCH = Spelling(bool, "bool", "")
SPELLINGS = {
    "style": Spelling(str, "string", "STYLE"),
    "classes": Spelling(pairs, "string", "PATH=CLASS,..."),
    "alpha": Spelling(alpha, "string", "A|CLASS=A,..."),
    "weights": Spelling(weights, "string", "NAME[=W],..."),
    "depth": Spelling(int, "int", "N"),
    "smoothing": Spelling(number, "double", "S"),
    "photorealism": SWITCH,
    "optics": Spelling(amounts, "string", "NAME=VALUE,..."),
    "degrade": Spelling(amounts, "string", "NAME=VALUE,..."),
    "restore": SWITCH,
    "focus": Spelling(lambda text: number(text) if text else None, "string", "DISTANCE"),
    "seed": Spelling(int, "string", "S"),
    "shrink": Spelling(int, "int", "N"),
    "view": Spelling(str, "string", "NAME"),
    "overlay": SWITCH,
    "record": SWITCH,
    "record_overlay": SWITCH,
    "out": Spelling(str, "string", "DIR"),
    "save": Spelling(items, "string", "STREAM,..."),
    "groups": Spelling(items, "string", "PATH,..."),
    "opaque": Spelling(items, "string", "PATH,..."),
    "units": Spelling(str, "string", "NAME"),
    "backend": Spelling(str, "string", "NAME"),
}
