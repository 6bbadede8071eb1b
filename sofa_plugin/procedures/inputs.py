"""Checks what users and their saved attempts give a task."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import ArrayLike

from sofa_plugin.procedures.pose import Array
from surreal_native import InputError

FORMS = "[step, hand, x, y, z, active], [step, 'pedal', position], [step, 'take', instrument, hand] or [step, 'skip']"


def require_inputs(inputs: Iterable[object], hands: Collection[str]) -> None:
    for entry in inputs:
        if not is_input(entry, hands):
            raise InputError(f"an input must be {FORMS}, got {entry!r}")


def is_input(entry: object, hands: Collection[str]) -> bool:
    match entry:
        case [int(), "skip"] | [int(), "pedal", float() | int() | None]:
            return True
        case [int(), "take", str() | None, str(hand)]:
            return hand in hands
        case [int(), str(hand), float() | int(), float() | int(), float() | int(), bool()]:
            return hand in hands
    return False


def as_point(tip: ArrayLike) -> Array:
    try:
        point = np.array(tip, float).reshape(3)
    except (TypeError, ValueError, OverflowError):
        point = np.full(3, np.nan)
    if not (abs(point) < 1e6).all():
        raise InputError(f"tip must be x, y and z, each from -1e6 to 1e6, got {tip!r}")
    return point
