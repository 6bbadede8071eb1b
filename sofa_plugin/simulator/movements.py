"""How a camera moves: round what it looks at, in an unsteady hand, after a model, or along a path."""

import csv
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from sofa_plugin.config import text
from sofa_plugin.config.schema import require_among
from sofa_plugin.config.viewing import Viewpoint
from surreal_native import InputError, as_number

# The numbers that each takes: the least, the usual and the greatest value.
ORBIT = {"seconds": (0.1, 8, 1e6), "degrees": (0, 25, 360)}
HANDHELD = {"amount": (0, 1, 10)}
PATH_COLUMNS = ("time", "x", "y", "z", "target_x", "target_y", "target_z")


def unit(vector: Any) -> Any:
    return vector / max(math.hypot(*vector), 1e-300)


@dataclass(frozen=True)
class Shot:
    """Where a camera is, the point that it looks at, which way is up, and its field of view in degrees."""

    position: Any
    target: Any
    up: Any
    degrees: float

    @property
    def distance(self) -> float:
        return math.dist(self.position, self.target)

    @property
    def axes(self) -> Any:
        """Right, up and back, as rows."""
        back = unit(self.position - self.target)
        right = np.cross(self.up, back)
        right = unit(right if math.hypot(*right) > 1e-9 else np.cross(np.roll(self.up, 1) + 0.1, back))
        return np.array([right, np.cross(back, right), back])

    def moved(self, by: Viewpoint) -> Self:
        right, up, back = self.axes
        across, above, roll = np.radians([by.azimuth, by.elevation, by.roll])
        level = math.cos(across) * back + math.sin(across) * right
        back, up = math.cos(above) * level + math.sin(above) * up, math.cos(above) * up - math.sin(above) * level
        right, distance = np.cross(up, back), by.distance * self.distance
        return replace(
            self,
            position=self.target + distance * back,
            target=self.target + distance * (by.aim_x * right + by.aim_y * up),
            up=math.cos(roll) * up - math.sin(roll) * right,
        )

    def port(self, angle: float) -> Any:
        """That of a scope which takes this shot, and looks down from its shaft by so many degrees."""
        _, up, back = self.axes
        return self.position + self.distance * (
            math.cos(math.radians(angle)) * back - math.sin(math.radians(angle)) * up
        )

    def through(self, port: Any, angle: float) -> Self:
        """The nearest shot of the same target, from as far, that a scope in this port can take."""
        span, angle = math.dist(port, self.target), math.radians(angle)
        distance, outward = min(self.distance, 0.99 * span), unit(port - self.target)
        aside = self.position - self.target
        aside = unit(aside - (aside @ outward) * outward + 1e-6 * span * self.axes[1])
        # The port, the lens and the target make a triangle, whose angle at the lens is fixed.
        at_the_target = angle - math.asin(distance * math.sin(angle) / span)
        way = math.cos(at_the_target) * outward + math.sin(at_the_target) * aside
        return replace(self, position=self.target + distance * way)


@dataclass(frozen=True)
class Movement:
    """`shot(time, still)` gives the shot at a time, from the one that the camera would take if it stood still."""

    shot: Callable[[float, Shot], Shot]
    exact: bool = False  # whether it says where the camera is, so that no port holds it
    circles: bool = False  # whether it goes round its target, which a straight scope in a port cannot


def movement_for(wanted: Any, seed: int, middle_of: Callable[[str], Any]) -> Movement | None:
    """None if it names a camera that stands still."""
    if callable(wanted):
        return Movement(lambda time, still: shot_at(wanted(time), still), exact=True)
    if not isinstance(wanted, str | PathLike):
        return None
    if str(wanted).lower().endswith(".csv"):
        return movement_for(read_path(Path(wanted).expanduser()), seed, middle_of)
    kind, _, rest = (part.strip() for part in str(wanted).partition(":"))
    if kind == "orbit":
        return orbit(**numbers_in(rest, ORBIT))
    if kind == "handheld":
        return handheld(seed, **numbers_in(rest, HANDHELD))
    if kind == "follow":
        middle_of(rest)  # which refuses a pattern that matches nothing
        return Movement(lambda _, still: replace(still, target=middle_of(rest)))
    return None


def numbers_in(given: str, limits: dict[str, Any]) -> dict[str, float]:
    named = text.numbers(given)
    require_among("number of that camera", named, limits)
    return {name: as_number(name, named.get(name, usual), low, high) for name, (low, usual, high) in limits.items()}


def orbit(seconds: float, degrees: float) -> Movement:
    """To and fro by so many degrees, and a little up and down. From 180 on, it goes right round."""

    def shot(time: float, still: Shot) -> Shot:
        turn = math.tau * time / seconds
        if degrees >= 180:
            return still.moved(Viewpoint(azimuth=math.degrees(turn) % 360))
        return still.moved(Viewpoint(degrees * math.sin(turn), degrees / 4 * (math.cos(turn) - 1)))

    return Movement(shot, exact=degrees >= 180, circles=True)


def handheld(seed: int, amount: float) -> Movement:
    rng = np.random.default_rng([seed, 12])
    rates = math.tau * np.array([[0.07], [0.23], [0.7], [6]]) * rng.uniform(0.7, 1.3, (4, 6))  # drift to tremor
    offsets = rng.uniform(0, math.tau, (4, 6))

    def shot(time: float, still: Shot) -> Shot:
        sway = amount * np.array([0.6, 0.3, 0.1, 0.008]) @ np.sin(rates * time + offsets)
        across, above, roll, nearer, aim_x, aim_y = sway * [4, 4, 4, 0.06, 0.05, 0.05]
        return still.moved(Viewpoint(across, above, roll, 1 + nearer, aim_x, aim_y))

    return Movement(shot)


def shot_at(numbers: Sequence[float], still: Shot) -> Shot:
    """From a position, a target and perhaps a field of view."""
    try:
        values = np.array(numbers, float).ravel()
    except (TypeError, ValueError):
        values = np.zeros(0)
    degrees = float(values[6]) if len(values) == 7 else still.degrees
    if (
        len(values) not in (6, 7)
        or not np.isfinite(values).all()
        or not 0 < degrees < 180
        or (values[:3] == values[3:6]).all()
    ):
        raise InputError(
            f"a camera must be X,Y,Z, X,Y,Z of another point to look at, and optionally degrees, got {numbers!r}"
        )
    return Shot(values[:3], values[3:6], still.up, degrees)


def read_path(path: Path) -> Callable[[float], list[float]]:
    """Straight from row to row. Before the first and after the last, the camera stands still."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [{str(name).strip().lower(): value for name, value in row.items()} for row in csv.DictReader(file)]
        columns = [*PATH_COLUMNS, *(["degrees"] if "degrees" in rows[0] else [])]
        if rows[0].keys() - {""} != set(columns):
            raise ValueError(f"it has {', '.join(map(repr, rows[0]))}")
        times, *values = np.array([[float(row[name]) for name in columns] for row in rows if any(row.values())]).T
    except (OSError, LookupError, TypeError, ValueError, csv.Error) as error:
        needs = f"numbers in the columns {','.join(PATH_COLUMNS)} and perhaps degrees, with commas between them"
        raise InputError(f"{path} is no camera path, which has {needs}: {error}") from None
    if not (np.diff(times) > 0).all():
        raise InputError(f"the times in {path} must rise from row to row")
    return lambda time: [float(np.interp(time, times, column)) for column in values]


def is_relative(wanted: Any) -> bool:
    """Whether it names a movement about a view, and not a view."""
    return isinstance(wanted, str) and wanted.partition(":")[0].strip() in ("orbit", "handheld", "follow")
