"""How the parts of a setting go on top of an earlier value of it."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from sofa_plugin.config.schema import require_fields
from surreal_native import InputError, Keyframes
from surreal_native.backend.classes import WHOLE


def merged(old: Any, new: Any) -> Any:
    """At any depth."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{name: merged(old.get(name), value) for name, value in new.items()}}
    return new


def as_effect(kind: type, name: str, value: Any) -> Any:
    """An `Optics` or a `Degradation`, which may also be given as a mapping of its arguments."""
    if value is None or isinstance(value, kind):
        return value
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a {kind.__name__}, a mapping of its arguments or off, got {value!r}")
    require_fields(f"{name} setting", value, kind)
    return kind(**value)


def merged_effect(kind: type, name: str, old: Any, new: Mapping[str, Any]) -> Any:
    """Parts on top of parts are still parts. On top of a whole effect, or of none, they make a whole one."""
    if isinstance(old, Mapping):
        return merged(old, new)
    return as_effect(kind, name, merged(vars(as_effect(kind, name, old)) if old else {}, new))


def merged_alpha(old: Any, new: Mapping[str, Any]) -> Any:
    if WHOLE in new:
        return new
    return {**(old if isinstance(old, Mapping) else {WHOLE: old}), **new}


def merged_classes(old: Any, new: Mapping[str, Any]) -> Any:
    """The last match counts, so a pattern that is named again moves to the end."""
    kept = {pattern: name for pattern, name in old.items() if pattern not in new} if isinstance(old, Mapping) else {}
    return {**kept, **new}


def merged_weights(old: Any, new: Mapping[str, Any]) -> Any:
    """Only the weights of single classes are parts."""
    if not new or any(isinstance(weight, Real) for weight in new.values()):
        return new
    if isinstance(old, Keyframes):
        return Keyframes({time: merged_weights(own, new) for time, own in old.weights.items()})
    if isinstance(old, str):
        return {old: 1, **new}
    return {**old, **new} if isinstance(old, Mapping) else new
