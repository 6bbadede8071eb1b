"""What a training scene tells SurReal: its phase, its instruments and its score; and how they are moved."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import ArrayLike

from sofa_plugin.frames import Instrument

NOT_VALIDATED = "For practice only: these measures are not validated for assessment."


class Procedure(Protocol):
    """The phases, instruments and score of a scene, which sets `attach(root).procedure` to one.

    The easy way to make one is to subclass `sofa_plugin.procedures.Task`.

    Attributes:
        inputs: every `hold`, `skip` and the like since the start, with its step, as JSON.
        steps: how many steps there have been.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("cataract", (64, 36), arguments={"phase": "phaco"}) as simulation:
        ...     simulation.procedure.skip()
        ...     simulation.procedure.phase
        'irrigation_aspiration'
    """

    inputs: list[list[Any]]
    steps: int

    @property
    def keys(self) -> Sequence[tuple[str, str]]:
        """The keys that the scene answers to, and what each does."""

    @property
    def duration(self) -> float | None:
        """The length of the script, in seconds; None if there is none."""

    @property
    def durations(self) -> Mapping[str, float]:
        """The seconds that each phase takes under the script, in order; empty if there is none."""

    @property
    def phase(self) -> str:
        """The name of the current phase."""

    @property
    def instruments(self) -> Mapping[str, Instrument]:
        """The instruments in use, by the name of the hand that holds each."""

    @property
    def finished(self) -> bool:
        """Whether the last phase has ended."""

    @property
    def hint(self) -> str:
        """What to do now, in a sentence."""

    def hold(self, tip: ArrayLike, active: bool = False, hand: str = "main") -> None:
        """Takes a hand over from the script. Its instrument's tip makes for this point, (3,), in the scene."""

    def skip(self) -> None:
        """Goes on to the next phase."""

    def replay(self, inputs: Sequence[Sequence[Any]]) -> None:
        """Makes each call of these `inputs` again at its step."""

    def score_sheet(self) -> dict[str, Any]:
        """With `score`, a list of `phases` that are each a mapping, other measures, and a `note`."""


def sheet_rows(sheet: Mapping[str, Any], not_done: str) -> list[tuple[str, str]]:
    """Formats a score sheet as a table.

    Args:
        sheet: as `Procedure.score_sheet` returns it.
        not_done: the text to add to a phase whose goal was not reached.

    Returns:
        A name and a value for each phase, each measure and each fault.

    Example:
        >>> from sofa_plugin.procedures import sheet_rows
        >>> sheet_rows({"phases": [{"name": "cut", "seconds": 2, "path_mm": 9, "done": False}], "score": 50.0}, " !")
        [('cut', '2.0 s, 9 mm !'), ('score', '50.00')]
    """
    rows = []
    for phase in sheet["phases"]:
        remark = "" if phase["done"] else not_done
        rows.append((phase["name"], f"{phase['seconds']:.1f} s, {phase['path_mm']:.0f} mm{remark}"))
    for name, value in sheet.items():
        if name == "faults":
            rows += [(fault["name"], f"-{fault['points']:.1f}") for fault in value]
        elif name not in ("phases", "events", "note"):
            rows.append((name.replace("_", " "), format_measure(value)))
    return rows


def sheet_text(sheet: Mapping[str, Any]) -> str:
    """Formats a score sheet as the commands print it: its rows in two columns, and then its note.

    Example:
        >>> from sofa_plugin.procedures import sheet_text
        >>> print(sheet_text({"phases": [], "score": 50.0, "note": "For practice only."}))
        score  50.00
        For practice only.
    """
    rows = sheet_rows(sheet, ", not done")
    width = max(len(name) for name, _ in rows) + 2
    lines = [f"{name:{width}}{value}" for name, value in rows]
    return "\n".join([*lines, sheet["note"]])


def format_measure(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "-"}[value]
    return f"{value:.2f}" if isinstance(value, float) else str(value)
