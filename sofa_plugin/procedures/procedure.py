"""What a training scene tells SurReal: its phase, its instruments and its score; and how they are moved."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import ArrayLike

from sofa_plugin.frames.instrument import Instrument

NOT_VALIDATED = "For practice only: these measures are not validated for assessment."


class Procedure(Protocol):
    """A scene sets `attach(root).procedure` to one.

    Attributes:
        inputs: every `hold` and `skip` since the start, with its step, as JSON.
        steps: how many there have been.
    """

    inputs: list[list[Any]]
    steps: int

    @property
    def keys(self) -> Sequence[tuple[str, str]]:
        """Those that the scene answers to, and what each does."""

    @property
    def duration(self) -> float | None:
        """Of the script, in seconds; None if there is none."""

    @property
    def durations(self) -> Mapping[str, float]:
        """The seconds that each phase takes under the script, in order; empty if there is none."""

    @property
    def phase(self) -> str: ...

    @property
    def instruments(self) -> Mapping[str, Instrument]:
        """By the hand that holds each."""

    @property
    def finished(self) -> bool: ...

    @property
    def hint(self) -> str:
        """What to do now, in a sentence."""

    def hold(self, tip: ArrayLike, active: bool = False, hand: str = "main") -> None:
        """Takes a hand over from the script. Its instrument's tip makes for this point in the scene."""

    def skip(self) -> None:
        """Goes on to the next phase."""

    def replay(self, inputs: Sequence[Sequence[Any]]) -> None:
        """Makes each of these calls again at its step."""

    def score_sheet(self) -> dict[str, Any]:
        """With `score`, a list of `phases` that are each a mapping, other measures, and a `note`."""


def sheet_rows(sheet: Mapping[str, Any], not_done: str) -> list[tuple[str, str]]:
    """A score sheet as names and values to read."""

    def text(value: Any) -> str:
        if isinstance(value, bool) or value is None:
            return {True: "yes", False: "no", None: "-"}[value]
        return f"{value:.2f}" if isinstance(value, float) else str(value)

    rows = [
        (p["name"], f"{p['seconds']:.1f} s, {p['path_mm']:.0f} mm" + not_done * (not p["done"]))
        for p in sheet["phases"]
    ]
    rows += [(name.replace("_", " "), text(value)) for name, value in sheet.items() if name not in ("phases", "note")]
    return rows


def sheet_text(sheet: Mapping[str, Any]) -> str:
    rows = sheet_rows(sheet, ", not done")
    width = max(len(name) for name, _ in rows) + 2
    return "\n".join([*(f"{name:{width}}{value}" for name, value in rows), sheet["note"]])
