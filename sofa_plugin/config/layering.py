"""How a setting goes on top of an earlier value of it: a part changes only that part, and `off` clears the whole."""

from collections.abc import Mapping
from dataclasses import fields
from numbers import Real
from typing import Any

from surreal_native import Degradation, InputError, Keyframes, Optics
from surreal_native.backend.classes import WHOLE

OFF = "off"
WHEN_OFF: dict[str, Any] = {
    **dict.fromkeys(["optics", "degrade", "weights", "focus"]),
    **dict.fromkeys(["groups", "opaque", "save"], ()),
    **dict.fromkeys(["photorealism", "restore", "overlay", "record", "record_overlay", "lookahead"], False),
    "classes": {},
    "alpha": 0.0,
}
STAGES = {"optics": Optics, "degrade": Degradation}


def is_off(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() == OFF


def require_fields(what: str, names: Mapping[str, Any], of: Any) -> None:
    known = [entry.name for entry in fields(of)]
    for name in names.keys() - known:
        raise InputError(f"there is no {what} {name!r}; there are {', '.join(known)}")


def as_stage(name: str, value: Any) -> Any:
    """A stage may also be given as a mapping of its arguments."""
    stage = STAGES[name]
    if value is None or isinstance(value, stage):
        return value
    if not isinstance(value, Mapping):
        raise InputError(f"{name} is a {stage.__name__}, a mapping of its arguments or off, not {value!r}")
    require_fields(f"{name} setting", value, stage)
    return stage(**value)


def stacked(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """Two sets of changes as one, which has the effect of both in turn."""
    return {**lower, **{name: layered(name, lower[name], x) if name in lower else x for name, x in upper.items()}}


def layered(name: str, old: Any, new: Any) -> Any:
    """A mapping names parts. Any other value is the whole setting."""
    if name not in WHEN_OFF or not isinstance(new, Mapping):
        return new
    old = WHEN_OFF[name] if is_off(old) else old
    if name in STAGES:
        if isinstance(old, Mapping):
            return merged(old, new)
        return as_stage(name, merged(vars(as_stage(name, old)) if old else {}, new))
    if name == "alpha" and WHOLE not in new:
        return {**(old if isinstance(old, Mapping) else {WHOLE: old}), **new}
    if name == "classes" and isinstance(old, Mapping):  # the last match counts
        return {**{pattern: x for pattern, x in old.items() if pattern not in new}, **new}
    if name == "weights" and new and not any(isinstance(x, Real) for x in new.values()):  # of single classes
        if isinstance(old, Keyframes):
            return Keyframes({time: layered(name, own, new) for time, own in old.weights.items()})
        return {**({old: 1} if isinstance(old, str) else old if isinstance(old, Mapping) else {}), **new}
    return new


def merged(old: Any, new: Any) -> Any:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{name: merged(old.get(name), value) for name, value in new.items()}}
    return new
