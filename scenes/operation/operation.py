"""The cataract operation as a training task: what it adds to the kit's course of phases."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sofa_plugin import Pointer
from sofa_plugin.procedures import Hand, Move, Task

from ..eye import anatomy
from . import score
from .field import CUT, Field
from .phases import PHASES, TEARING

FLAP_RAISED = 6  # edges of the tear, after which the forceps take over at the first pause
TREMOR = np.array([0.55, 2.2, 9.5])  # in hertz: drift, sway and the tremor proper


class Operation(Task):
    """Its coordinates are the eye's own, and move with the globe."""

    touch_costs = score.TOUCH_COSTS
    lift = 0.2

    def __init__(self, field: Field, seed: int, **options: Any) -> None:
        self.field = field
        rng = np.random.default_rng([seed, 1])
        self._tremor_rates = rng.uniform(0.8, 1.2, (2, 3, 3)) * TREMOR[:, None]  # by hand, frequency and axis
        self._tremor_offsets = rng.uniform(0, math.tau, (2, 3, 3))
        super().__init__(PHASES, field.hands["main"], field.hands["second"], pose=field.globe, **options)

    def reset(self) -> None:
        self.field.reset()
        super().reset()

    def begin(self) -> None:
        self._measures = score.Measures(self.field)
        self._grasping = False  # whether the forceps have taken over
        self._flap_left = False  # whether they have the flap to take out
        self.field.amounts["blood"] = 0.12 * self.number

    def prepare(self) -> None:
        self.field.read()
        if self._tearing and not self.hands["main"].active:
            self._grasping = True

    def work(self, share: float) -> None:
        field = self.field
        if self._flap_left and self.phase != "capsulorhexis" and self.hands["main"].reach < 0:
            field.complete("capsulorhexis")  # the flap leaves with the forceps
            self._flap_left = False
        before = field.lens.removed()
        field.work(self.phase, share)
        if not self.finished:
            self._measures.note(self.phase, field.lens.removed() - before)

    def progress(self) -> float:
        return self.field.progress(self.phase)

    def complete(self, phase: str) -> None:
        self.field.complete(phase)

    def end_phase(self) -> None:
        if self.phase == "incision":
            self.field.complete("incision")
        self._flap_left = self.phase == "capsulorhexis"

    def touching(self, hand: Hand) -> Iterable[str]:
        return score.touching(hand, self.field.patient.pupil / 2)

    def measures(self) -> dict[str, Any]:
        return self._measures.entries()

    def penalty(self, sheet: Mapping[str, Any]) -> float:
        return score.penalty(sheet, super().penalty(sheet))

    def instruction(self) -> str:
        return TEARING if self._tearing else super().instruction()

    def tool(self, hand: str) -> str | None:
        if hand == "main" and self._grasping and self.phase == "capsulorhexis":
            return "forceps"
        return super().tool(hand)

    def may_enter(self, hand: str, tool: str | None, active: bool) -> bool:
        return self.field.is_open(hand) or (tool in CUT and active)

    def scripted_move(self, hand: str, time: float) -> Move:
        """The script, turned to this hand's incision, mirrored for a left-handed surgeon, and with a tremor."""
        patient = self.field.patient
        index = list(self.hands).index(hand)
        (x, y, height), active = super().scripted_move(hand, time)
        place = complex(x, -y if patient.hand == "left" else y) * np.exp(1j * patient.wounds[index])
        waves = np.sin(math.tau * self._tremor_rates[index] * self.time + self._tremor_offsets[index])
        shaking = np.array([1.5, 0.8, 0.7]) @ waves * [1, 1, 0.5]
        tip = np.array([place.real, place.imag, height]) + patient.tremor * shaking
        return Move(tip.tolist(), active)

    def pointer_height(self, pointer: Pointer) -> float:
        x, y, _ = pointer.at_height(-anatomy.CHAMBER_DEPTH)
        radius = math.hypot(x, y)
        if pointer.pressed and self.phase in ("capsulorhexis", "hydrodissection"):
            return float(anatomy.lens_front(radius))
        if pointer.pressed and self.phase in ("phacoemulsification", "irrigation_aspiration"):
            return max(self.field.lens.height(x, y) - 0.9, float(anatomy.lens_back(radius)) + 1)
        # Clear of the lens, and farther out between iris and cornea.
        return float(np.interp(radius, [3, 5], [-2.65, -2.8]))

    @property
    def _tearing(self) -> bool:
        return self.phase == "capsulorhexis" and len(self.field.capsule.tear.path) > FLAP_RAISED
