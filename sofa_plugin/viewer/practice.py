"""Keeps each attempt at a phase with its debrief, and shows its score."""

from typing import Any

from sofa_plugin.frames import Frame
from sofa_plugin.procedures import Attempt
from sofa_plugin.procedures.debrief import Debrief
from sofa_plugin.simulator.simulation import Simulation

SHOWN_FAULTS = 5


class Practice:
    def __init__(self, simulation: Simulation) -> None:
        self.attempts: list[dict[str, Any]] = []  # each one's file, debrief and score sheet
        self._simulation = simulation
        self._procedure = simulation.procedure
        self._overlay = simulation.attachment.sinks.viewport.overlay
        self._debrief = Debrief()
        self._saved = False

    def after_step(self) -> None:
        if self._saved:
            return
        sheet = self._procedure.score_sheet()
        self._debrief.note(sheet, self._last_frame)
        if self._procedure.finished:
            self.save()
            worst = sorted(sheet.get("faults", ()), key=lambda fault: -fault["points"])[:SHOWN_FAULTS]
            rows = [(f"-{fault['points']:.0f}", fault["name"]) for fault in worst if fault["points"] >= 0.5]
            self._overlay.help = [(f"{sheet['score']:.0f}", "score"), *rows, ("R", "try again")]

    def before_reset(self) -> None:
        self.save()
        self._debrief = Debrief()
        self._saved = False
        self._overlay.help = ()

    def save(self) -> None:
        """Finished or not, if the user has done anything."""
        if self._procedure.inputs and not self._saved:
            self._saved = True
            attempt = Attempt.of(self._simulation)
            path = attempt.save(self._simulation.settings.out)
            page = self._debrief.write(path, attempt, attempt.score, self._last_frame())
            self.attempts.append({"file": str(path), "debrief": str(page), "score": attempt.score})
            self._overlay.notify(f"saved {page}")

    def _last_frame(self) -> Frame:
        """Another draw would go into a live recording."""
        return self._simulation.attachment.sinks.last or self._simulation.draw()
