"""Visibility over time, as the columns of a table and as a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from surreal_native import Visibility

PARTS = ["visibility", *(part.name for part in fields(Visibility)[1:])]
RESTORED_PARTS = [f"restored_{part}" for part in PARTS]
FORMULAS = ("=", "+", "-", "@", "\t", "\r")  # how they begin


def metrics_columns(restored: bool) -> list[str]:
    return ["time", *PARTS, *(RESTORED_PARTS if restored else ())]


def metrics_row(time: float | None, before: Visibility, after: Visibility | None) -> list[str]:
    values = [time, *astuple(before), *(astuple(after) if after else ())]
    return ["" if value is None else f"{value:.6f}" for value in values]


def as_text(cell: str) -> str:
    """A name that a spreadsheet will not take for a formula."""
    return f"'{cell}" if cell.lstrip("'").startswith(FORMULAS) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULAS) else cell


def plot(path: Path, times: Sequence[float | None], curves: Mapping[str, Sequence[Visibility | None]]) -> None:
    """The score and its three parts, with a line for each of the `curves`. Without times, over the frames' numbers."""
    from matplotlib.figure import Figure

    figure = Figure((9, 7), layout="constrained")
    panels = figure.subplots(len(PARTS), sharex=True, height_ratios=[2, 1, 1, 1])
    along = range(len(times)) if None in times else times
    for index, (panel, part) in enumerate(zip(panels, PARTS)):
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
