"""Keeps each attempt at a phase, and shows its score."""

from pathlib import Path
from typing import Any

from sofa_plugin.procedures.attempts import Attempt
from sofa_plugin.procedures.procedure import sheet_rows
from sofa_plugin.simulator.simulation import Simulation


class Practice:
    def __init__(self, simulation: Simulation) -> None:
        self.attempts: list[dict[str, Any]] = []  # each one's file and score sheet
        self._simulation = simulation
        self._procedure = simulation.procedure
        self._overlay = simulation.attachment.sinks.viewport.overlay
        self._saved = False

    def after_step(self) -> None:
        if self._procedure.finished and not self._saved:
            self.save()
            rows = sheet_rows(self._procedure.score_sheet(), " !")
            self._overlay.help = [*((value, name) for name, value in rows), ("R", "try again")]

    def before_reset(self) -> None:
        self.save()
        self._saved = False
        self._overlay.help = ()

    def save(self) -> None:
        """Finished or not, if the user has done anything."""
        if self._procedure.inputs and not self._saved:
            self._saved = True
            attempt = Attempt.of(self._simulation)
            path = attempt.save(Path(self._simulation.settings.out).expanduser())
            self.attempts.append({"file": str(path), "score": attempt.score})
            self._overlay.notify(f"saved {path}")
