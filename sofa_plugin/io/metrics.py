"""Visibility over time, as the columns of a table and as a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

from surreal_native import LuoVisibility, Visibility

type Score = Visibility | LuoVisibility
OURS, LUO = "surreal", "luo2018"  # as manifests name the scores. One that names none holds Luo's
SCORES: dict[str, type[Score]] = {OURS: Visibility, LUO: LuoVisibility}
FORMULAS = ("=", "+", "-", "@", "\t", "\r")  # how they begin


def columns_for(kind: type[Score], prefix: str = "") -> list[str]:
    return [prefix + name for name in ("visibility", *(part.name for part in fields(kind)[1:]))]


COLUMNS = columns_for(Visibility)
PARTS = [name for name in COLUMNS if name != "cause"]  # the numbers


def numbers_of(score: Score, prefix: str = "") -> dict[str, float]:
    """By their columns' names."""
    entries = zip(columns_for(type(score), prefix), astuple(score))
    return {name: value for name, value in entries if not isinstance(value, str)}


def metrics_columns(restored: bool, kind: type[Score] = Visibility) -> list[str]:
    return ["time", *columns_for(kind), *(columns_for(kind, "restored_") if restored else ())]


def metrics_row(time: float | None, before: Score, after: Score | None) -> list[str]:
    values: list[Any] = ["" if time is None else time, *astuple(before), *(astuple(after) if after else ())]
    return [value if isinstance(value, str) else f"{value:.6f}" for value in values]


def as_text(cell: str) -> str:
    """A name that a spreadsheet will not take for a formula."""
    return f"'{cell}" if cell.lstrip("'").startswith(FORMULAS) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULAS) else cell


def plot(path: Path, times: Sequence[float | None], curves: Mapping[str, Sequence[Score | None]]) -> None:
    """The score and its parts, with a line for each of the `curves`. Without times, over the frames' numbers."""
    from matplotlib.figure import Figure

    parts = list(numbers_of(next(score for scores in curves.values() for score in scores if score)))
    figure = Figure((9, 8), layout="constrained")
    panels = figure.subplots(len(parts), sharex=True, height_ratios=[2, *[1] * (len(parts) - 1)])
    along = range(len(times)) if None in times else times
    for index, (panel, part) in enumerate(zip(panels, parts)):
        for scores in curves.values():
            values = [astuple(score)[index] if score else float("nan") for score in scores]
            panel.plot(along, values, marker="." if len(times) < 60 else "")
        panel.set_ylabel(part)
        panel.set_ylim(bottom=0, top=1.1 * panel.get_ylim()[1])
        panel.grid(alpha=0.3)
    if len(curves) > 1:
        for text in figure.legend(panels[0].lines, list(curves), loc="outside right upper").get_texts():
            text.set_parse_math(False)  # a class's name is the user's text
    panels[-1].set_xlabel("image" if None in times else "seconds")
    figure.savefig(path, dpi=110)
