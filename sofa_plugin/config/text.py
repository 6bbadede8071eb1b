"""Parses and formats values as the command line, the controller's Data and recipes write them."""

import ast
import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from numbers import Real
from typing import Any

from surreal_native import InputError, Keyframes, RandomBlend, Weights
from surreal_native.style.storage import is_bundled

OFF = "off"
TRUTH = {"true": "1", "false": "0"}


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def styles(text: str) -> str | list[str]:
    """A comma parts two styles where it follows a bundled one or a .style file."""
    parts = items(text)
    return parts if len(parts) > 1 and all(is_bundled(x) or x.lower().endswith(".style") for x in parts) else text


def pair(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise InputError(f"expected NAME=VALUE, got {text!r}")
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
        raise InputError(f"expected a number, got {text!r}") from None


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"expected a whole number, got {text!r}") from None


def literal(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text.lower(), text))
    except (SyntaxError, ValueError):
        return text


def argument(text: str) -> dict[str, Any]:
    name, value = pair(text)
    return {name: literal(value)}


def camera(text: str) -> str | list[float]:
    try:
        return [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        return text


def numbers(text: str) -> dict[str, float]:
    return {name: number(value) for name, value in pairs(text)}


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)
    if not match:
        raise InputError(f"expected WIDTHxHEIGHT, such as 1280x720, got {text!r}")
    return int(match[1]), int(match[2])


def alpha(text: str) -> float | dict[str, float]:
    return numbers(text) if "=" in text else number(text)


def weights(text: str) -> Weights:
    """a=2,b blends; iris=a*2+b is for one class; random:seed=7,period=2 draws; 0: a; 2.5: b has keyframes."""
    if re.match(r"\s*-?[\d.]+(e[+-]\d+)?\s*:", text):
        timed = (part.partition(":") for part in re.split(r";|,(?=\s*[\d.]+\s*:)", text) if part.strip())
        return Keyframes({number(time): weights(rest) for time, _, rest in timed})
    if match := re.fullmatch(r"\s*random\s*(?::(.*))?", text):
        given = {name: number(TRUTH.get(value.lower(), value)) for name, value in pairs(match[1] or "")}
        if unknown := sorted(given.keys() - vars(RandomBlend())):
            raise InputError(f"a random blend takes seed, period and by_class, got {unknown[0]!r}")
        seed: Any = given.get("seed")
        if seed is not None and seed.is_integer():
            seed = int(seed)
        return RandomBlend(seed, given.get("period"), by_class=given.get("by_class") != 0)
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


def format_weights(value: Any) -> str:
    if isinstance(value, Keyframes):
        return " ".join(f"{format_value(time)}: {format_weights(own)};" for time, own in value.weights.items())
    if isinstance(value, RandomBlend):
        given = {name: x for name, x in vars(value).items() if x is not None and x is not True}
        return f"random:{format_value({name: x + 0 for name, x in given.items()})}".rstrip(":")

    def one(own: Any) -> str:
        if isinstance(own, Mapping):
            return "+".join(f"{name}*{format_value(x)}" for name, x in own.items())
        return format_value(own) if isinstance(own, str | Real) else f"[{format_value(own).replace(',', ' ')}]"

    if not isinstance(value, Mapping):
        return "" if value is None else one(value)
    return ",".join(f"{name}={one(own)}" for name, own in value.items())


def from_json(name: str, value: Any) -> Any:
    """A setting as a manifest has it. Weights that JSON has no form for are text there."""
    return weights(value) if name == "weights" and isinstance(value, str) else value


def amounts(text: str) -> dict[str, Any] | None:
    """blur=1,gain.iris=2 gives {"blur": 1, "gain": {"iris": 2}}."""
    values = numbers(text)
    gain = {name.removeprefix("gain."): values.pop(name) for name in list(values) if name.startswith("gain.")}
    return values | ({"gain": gain} if gain else {}) or None


def format_value(value: Any, prefix: str = "") -> str:
    """The reverse of parsing."""
    if hasattr(value, "codec"):
        return "(a Style from Python)"
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        parts = (
            format_value(v, f"{prefix}{k}.") if isinstance(v, Mapping) else f"{prefix}{k}={format_value(v)}"
            for k, v in value.items()
        )
        return ",".join(filter(None, parts))
    if isinstance(value, Real):
        return str(value).removesuffix(".0")
    if hasattr(value, "__len__") and not isinstance(value, str):
        return ",".join(map(format_value, value))
    return "" if value is None else str(value)
