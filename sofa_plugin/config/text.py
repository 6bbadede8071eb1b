"""How each of the Settings is written as text: on the command line, and in the controller's Data."""

import re
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from numbers import Real
from typing import Any, NamedTuple

from sofa_plugin.config.layering import OFF, WHEN_OFF, is_off
from surreal_native import InputError, Keyframes, RandomBlend, Weights

TRUTH = {"true": "1", "false": "0"}


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def pair(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise InputError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def pairs(text: str) -> list[tuple[str, str]]:
    return [pair(item) for item in items(text)]


def classes(text: str) -> dict[str, str] | str:
    """A pattern that is named again moves to the end, where it counts most."""
    named: dict[str, str] = {}
    for pattern, name in pairs(text):
        named.pop(pattern, None)
        named[pattern] = name
    return named or OFF


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"expected a number, not {text!r}") from None


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)
    if not match:
        raise InputError(f"expected WIDTHxHEIGHT, such as 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def alpha(text: str) -> float | dict[str, float]:
    return {name: number(value) for name, value in pairs(text)} if "=" in text else number(text)


def weights(text: str) -> Weights:
    """a=2,b blends; iris=a*2+b is for one class; random:seed=7,period=2 draws; 0: a; 2.5: b has keyframes."""
    if re.match(r"\s*-?[\d.]+(e[+-]\d+)?\s*:", text):
        timed = (part.partition(":") for part in re.split(r";|,(?=\s*[\d.]+\s*:)", text) if part.strip())
        return Keyframes({number(time): weights(rest) for time, _, rest in timed})
    if match := re.fullmatch(r"\s*random\s*(?::(.*))?", text):
        given = {name: number(TRUTH.get(value.lower(), value)) for name, value in pairs(match[1] or "")}
        for name in given.keys() - vars(RandomBlend()):
            raise InputError(f"a random blend takes seed, period and by_class, not {name!r}")
        seed: Any = given.get("seed")
        return RandomBlend(
            int(seed) if seed is not None and seed.is_integer() else seed,
            given.get("period"),
            given.get("by_class") != 0,
        )
    if re.fullmatch(r"\s*\[.*\]\s*", text):
        return weight(text.strip())
    named = (pair(item) if "=" in item else (item, "1") for item in items(text))
    return {name: weight(value) for name, value in named} or None


def weight(text: str) -> Any:
    """A number; or for a class, [1 0 2] by the images' order, [] for all alike, or a sum of names such as 007+b*2."""
    if text.startswith("[") and text.endswith("]"):
        return [number(item) for item in text[1:-1].replace(",", " ").split()] or None
    if re.fullmatch(r"0\d+", text):
        return {text: 1.0}
    try:
        return float(text)
    except ValueError:
        terms = (term.partition("*") for term in text.split("+"))
        return {name.strip(): number(factor or "1") for name, _, factor in terms}


def spell_weights(value: Any) -> str:
    if isinstance(value, Keyframes):
        return " ".join(f"{spell(time)}: {spell_weights(own)};" for time, own in value.weights.items())
    if isinstance(value, RandomBlend):
        given = {name: x for name, x in vars(value).items() if x is not None and x is not True}
        return f"random:{spell({name: x + 0 for name, x in given.items()})}".rstrip(":")

    def one(own: Any) -> str:
        if isinstance(own, Mapping):
            return "+".join(f"{name}*{spell(x)}" for name, x in own.items())
        return spell(own) if isinstance(own, str | Real) else f"[{spell(own).replace(',', ' ')}]"

    if not isinstance(value, Mapping):
        return "" if value is None else one(value)
    return ",".join(f"{name}={one(own)}" for name, own in value.items())


def from_json(name: str, value: Any) -> Any:
    """A setting as a manifest has it. Weights that JSON has no form for are spelled there."""
    return weights(value) if name == "weights" and isinstance(value, str) else value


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
    spell: Callable[[Any], str] = spell


SWITCH = Spelling(bool, "bool", "")
SPELLINGS = {
    "style": Spelling(str, "string", "STYLE"),
    "classes": Spelling(classes, "string", "PATH=CLASS,..."),
    "alpha": Spelling(alpha, "string", "A|CLASS=A,..."),
    "weights": Spelling(weights, "string", "NAME[=W],...", spell_weights),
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
    "lookahead": SWITCH,
    "groups": Spelling(items, "string", "PATH,..."),
    "opaque": Spelling(items, "string", "PATH,..."),
    "units": Spelling(str, "string", "NAME"),
    "encoder": Spelling(lambda text: text or None, "string", "DIR"),
    "backend": Spelling(str, "string", "NAME"),
}


def parse(name: str, text: Any) -> Any:
    """One setting, as `Settings.updated` takes it."""
    return OFF if name in WHEN_OFF and is_off(text) else SPELLINGS[name].parse(text)
