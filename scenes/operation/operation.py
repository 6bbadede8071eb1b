"""The course of the operation: who moves the instruments, and when a phase ends."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sofa_plugin.frames.instrument import Instrument
from sofa_plugin.procedures.procedure import NOT_VALIDATED
from sofa_plugin.scenes.eye.meshes import Array
from sofa_plugin.scenes.operation import phases
from sofa_plugin.scenes.operation.field import CUT, Field
from sofa_plugin.scenes.operation.phases import ARRIVAL, PHASES, Phase
from sofa_plugin.scenes.operation.score import Score
from surreal_native import InputError

FLAP_RAISED = 6  # edges of the tear, after which the forceps take over at the first pause
TREMOR = np.array([0.55, 2.2, 9.5])  # in hertz: drift, sway and the tremor proper


def number_of(phase: object) -> int:
    """Any beginning of a phase's name that no other has will do."""
    found = [
        number for number, name in enumerate(phases.NAMES) if name.startswith(str(phase).lower().replace("-", "_"))
    ]
    if len(found) != 1:
        raise InputError(f"the phase is one of {', '.join(phases.NAMES)}, not {phase!r}")
    return found[0]


class Operation:
    """A `sofa_plugin.Procedure`. Under the script a phase ends on time, and by hand when its goal is reached."""

    keys = ("E", "keep pressing"), ("Z, X", "deeper, higher"), ("G", "skip the phase")

    def __init__(self, field: Field, seed: int, first: int, last: int, pace: float, scripted: bool) -> None:
        if last < first:
            raise InputError(f"the last phase, {phases.NAMES[last]}, comes before the first")
        self.field, self._range, self._pace, self._scripted = field, range(first, last + 1), pace, scripted
        rng = np.random.default_rng([seed, 1])
        self._tremor = (
            rng.uniform(0.8, 1.2, (2, 3, 3)) * TREMOR[:, None],
            rng.uniform(0, math.tau, (2, 3, 3)),
        )
        self.start()

    def start(self) -> None:
        self.inputs: list[list[Any]] = []
        self.steps, self._number, self._clock, self._time = 0, self._range[0], 0.0, 0.0
        self._replaying: list[Sequence[Any]] = []
        self._held: dict[str, tuple[Array, bool]] = {}
        self._score, self.finished = Score(self.field, [phases.NAMES[number] for number in self._range]), False
        self._grasping = self._flap_left = False  # whether the forceps have taken over, and have the flap to take out
        for phase in PHASES[: self._number]:
            self.field.complete(phase.name)
        self.field.amounts["blood"] = 0.12 * self._number
        for name, tool in self._tools().items():
            self.field.hands[name].reset(tool, -2.5)

    @property
    def _phase(self) -> Phase:
        return PHASES[self._number]

    @property
    def phase(self) -> str:
        return self._phase.name

    @property
    def by_hand(self) -> bool:
        return not self._scripted or "main" in self._held

    @property
    def duration(self) -> float | None:
        return sum(self.durations.values()) or None

    @property
    def durations(self) -> Mapping[str, float]:
        return {phases.NAMES[number]: self._seconds(number) for number in self._range if self._scripted}

    @property
    def hint(self) -> str:
        if self.finished or not self.by_hand:
            return f"finished. {NOT_VALIDATED}" if self.finished else self.phase
        tearing = self.phase == "capsulorhexis" and len(self.field.capsule.tear.path) > FLAP_RAISED
        return f"{self.phase}, {self.field.progress(self.phase):.0%}. {phases.TEARING if tearing else self._phase.hint}"

    @property
    def instruments(self) -> Mapping[str, Instrument]:
        globe = self.field.globe
        return {
            name: Instrument(
                hand.tool,
                tuple(globe.to_scene(hand.tip).tolist()),
                tuple((globe.rotation * hand.rotation).as_quat(canonical=True).tolist()),
                hand.active,
            )
            for name, hand in self.field.hands.items()
            if hand.tool
        }

    def hold(self, tip: ArrayLike, active: bool = False, hand: str = "main") -> None:
        place = np.full(3, np.nan)
        with suppress(TypeError, ValueError, OverflowError):
            place = np.array(tip, float).reshape(3)
        if hand not in tuple(self.field.hands) or not (abs(place) < 1e6).all():
            raise InputError(f"hold takes a tip's x, y and z, and the hand main or second; not {tip!r} and {hand!r}")
        self._held[hand] = place, bool(active)
        self.inputs.append([self.steps, hand, *place.tolist(), bool(active)])

    def skip(self) -> None:
        self.inputs.append([self.steps, "skip"])
        if not self.finished:
            self.field.complete(self.phase)
            self._next()

    def replay(self, inputs: Sequence[Sequence[Any]]) -> None:
        for entry in inputs:
            match entry:
                case [int(), "skip"] | [
                    int(),
                    "main" | "second",
                    float() | int(),
                    float() | int(),
                    float() | int(),
                    bool(),
                ]:
                    continue
            raise InputError(f"an input is a step and 'skip', or a step, a hand, x, y, z and a truth; not {entry!r}")
        self._replaying = list(inputs)[::-1]

    def score_sheet(self) -> dict[str, Any]:
        return self._score.sheet()

    def step(self, dt: float) -> None:
        """Before each of SOFA's."""
        while self._replaying and self._replaying[-1][0] <= self.steps:
            _, hand, *values = self._replaying.pop()
            self.skip() if hand == "skip" else self.hold(values[:3], values[3], hand)
        field = self.field
        self.steps, self._clock, self._time = self.steps + 1, self._clock + dt, self._time + dt
        field.read()
        if self.phase == "capsulorhexis" and not field.hands["main"].active:
            self._grasping |= len(field.capsule.tear.path) > FLAP_RAISED
        for index, (name, tool) in enumerate(self._tools().items()):
            wanted, active = self._wish(index, name)
            field.hands[name].move(
                tool, wanted, active, field.is_open(name) or (tool in CUT and active), dt * max(self._pace, 1)
            )
        if self._flap_left and self.phase != "capsulorhexis" and field.hands["main"].reach < 0:
            field.complete("capsulorhexis")  # the flap leaves with the forceps
            self._flap_left = False
        before = field.lens.removed()
        field.work(self.phase, dt * self._pace / self._phase.seconds)
        if not self.finished:
            self._score.note(self.phase, dt, field.lens.removed() - before)
            if field.progress(self.phase) >= 1 if self.by_hand else self._clock >= self._seconds(self._number) - dt / 2:
                self._next()

    def _seconds(self, number: int) -> float:
        return ARRIVAL * (number > self._range[0]) + PHASES[number].seconds / self._pace

    def _next(self) -> None:
        if self.phase == "incision":
            self.field.complete("incision")
        self._flap_left = self.phase == "capsulorhexis"
        self.finished = self._number == self._range[-1]
        self._number, self._clock = min(self._number + 1, self._range[-1]), self._clock * self.finished

    def _tools(self) -> dict[str, str | None]:
        if self.finished:
            return {"main": None, "second": None}
        phase = self._phase
        return {
            "main": "forceps" if self._grasping and phase.name == "capsulorhexis" else phase.tool,
            "second": phase.second_tool,
        }

    def _wish(self, index: int, name: str) -> tuple[Array, bool]:
        field, phase = self.field, self._phase
        if name in self._held:
            return field.globe.to_eye(self._held[name][0]), self._held[name][1]
        if name == "main" and not self._scripted:
            return field.hands[name].along(-2.5), False
        time = 1 - (self._seconds(self._number) - self._clock) * self._pace / phase.seconds
        move = (phase.second_script if index else phase.script)(min(max(time, 0), 1))
        wanted = phases.in_the_eye(move, field.patient.wounds[index], field.patient.hand == "left")
        rates, offsets = (values[index] for values in self._tremor)
        shaking = np.array([1.5, 0.8, 0.7]) @ np.sin(math.tau * rates * self._time + offsets) * [1, 1, 0.5]
        return wanted + field.patient.tremor * shaking, move.active
