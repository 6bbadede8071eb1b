"""The course of a training task: who moves the instruments, when a phase ends, and the score."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sofa_plugin.frames import Instrument, Pointer
from sofa_plugin.procedures.hand import WAITING, Hand
from sofa_plugin.procedures.phases import Move, Phase, select
from sofa_plugin.procedures.pose import Array, Pose
from sofa_plugin.procedures.procedure import NOT_VALIDATED, Procedure
from sofa_plugin.procedures.tally import Tally
from surreal_native import InputError, as_number

CHANGEOVER = 0.6  # seconds between two scripts, for the instruments to change, at any pace


class Task(Procedure):
    """A `Procedure` made from phases. Subclass it, and give an instance to `sofa_plugin.connect_task`.

    Under the script a phase ends on time. By hand, it ends when its `progress` reaches 1.

    A subclass must write `progress`. Most also write `begin`, `work` and `complete`, and for the score `touching`,
    `measures` or `penalty`. The constructor calls `begin`, so set what that needs before `super().__init__`.

    Args:
        phases: all of the task's, in order.
        main: the hand that the user takes over.
        second: the other hand, if there is one.
        phase: the name of the phase to start with, or a beginning of that name.
        last: likewise, the phase to end with.
        scripted: if False, the main hand waits for the mouse or for `hold`.
        pace: of the script, and of what the instruments do: from 0.05 to 2.
        pose: where the task's coordinates lie in the scene. By default they are the scene's.

    Attributes:
        hands: the `Hand`s, as "main" and "second".
        number: the index of the current phase among all `phases`.
        time: the seconds since the start.
        touch_costs: the parts that no tip should touch, and the points that each touch costs. A subclass sets it.
        lift: how far the keys Z and X move the tip. A subclass may set it.

    Example:
        >>> import numpy as np
        >>> from sofa_plugin.procedures import Hand, Phase, Task, through
        >>> class Insertion(Task):
        ...     def progress(self):
        ...         return min(max(self.hands["main"].reach / 20, 0), 1)
        >>> phase = Phase("insert", 2, "needle", through((0, 0, 0, 0), (1, 20, 0, -10)))
        >>> task = Insertion([phase], Hand(np.zeros(3), inward=0, entry=0.5))
        >>> while not task.finished:
        ...     task.step(1 / 30)
        >>> task.score_sheet()["score"]
        100.0
    """

    touch_costs: Mapping[str, float] = {}
    lift = 1.0

    def __init__(
        self,
        phases: Sequence[Phase],
        main: Hand,
        second: Hand | None = None,
        *,
        phase: str | None = None,
        last: str | None = None,
        scripted: bool = True,
        pace: float = 1,
        pose: Pose | None = None,
    ) -> None:
        if scripted not in (True, False):
            raise InputError(f"scripted must be True or False, got {scripted!r}")
        self.phases = phases
        self.hands = {"main": main, "second": second} if second else {"main": main}
        self.pose = pose or Pose()
        self._selected = select(phases, phase, last)
        self._scripted = scripted
        self._pace = as_number("pace", pace, 0.05, 2)
        self._start()

    # What a subclass writes.

    @abstractmethod
    def progress(self) -> float:
        """How much of the current phase is done: from 0, to 1 when its goal is reached."""

    def begin(self) -> None:
        """Sets the task's own state as it is at the start, and again after each reset."""

    def prepare(self) -> None:
        """Runs at each step before the hands move, to read what SOFA has simulated."""

    def work(self, share: float) -> None:
        """Does what the instruments do in one step, which is this share of the time that the phase's script takes."""

    def complete(self, phase: str) -> None:
        """Leaves things as this phase should, when it is skipped or lies before the first."""

    def end_phase(self) -> None:
        """Runs as the current phase ends, whether it is done or not."""

    def touching(self, hand: Hand) -> Iterable[str]:
        """Which of the parts in `touch_costs` this hand touches now. Its tip is inside."""
        return ()

    def measures(self) -> dict[str, Any]:
        """The task's own entries on the score sheet, each a number, a truth value or None."""
        return {}

    def penalty(self, sheet: Mapping[str, Any]) -> float:
        """The points to take off the mean progress in percent, given the rest of the sheet: by default for touches."""
        return sum(cost * sheet[f"{part}_touches"] for part, cost in self.touch_costs.items())

    def instruction(self) -> str:
        """What the user should do now: by default the phase's hint."""
        return self.phases[self.number].hint

    def tool(self, hand: str) -> str | None:
        """The instrument that this hand should hold now: by default the phase's."""
        phase = self.phases[self.number]
        return phase.tool if hand == "main" else phase.second_tool

    def may_enter(self, hand: str, tool: str | None, active: bool) -> bool:
        """Whether this instrument can pass its port: by default it always can."""
        return True

    def scripted_move(self, hand: str, time: float) -> Move:
        """What the script asks of this hand, at a time from 0 to 1: by default what the phase's script does."""
        phase = self.phases[self.number]
        script = phase.script if hand == "main" else phase.second_script
        return script(time) if script else self._waiting(hand)

    def pointer_height(self, pointer: Pointer) -> float:
        """The z at which the tip follows this pointer, whose ray is in the task's coordinates.

        By default it is that of the nearest point on the script's path: where the script is active if the button is
        down, and else where it is not.
        """
        moves = [self.scripted_move("main", index / 20) for index in range(21)]
        tips = [move.tip for move in moves if move.active == pointer.pressed] or [move.tip for move in moves]
        return min(tips, key=lambda tip: math.dist(tip, pointer.at_height(tip[2])))[2]

    # What makes it a Procedure.

    @property
    def keys(self) -> Sequence[tuple[str, str]]:
        return ("E", "keep pressing"), ("Z, X", "deeper, higher"), ("G", "skip the phase")

    @property
    def phase(self) -> str:
        return self.phases[self.number].name

    @property
    def finished(self) -> bool:
        return self._finished

    @property
    def duration(self) -> float | None:
        return sum(self.durations.values()) or None

    @property
    def durations(self) -> Mapping[str, float]:
        if not self._scripted:
            return {}
        return {self.phases[number].name: self._seconds(number) for number in self._selected}

    @property
    def hint(self) -> str:
        if self.finished:
            return f"finished. {NOT_VALIDATED}"
        return f"{self.phase}, {self.progress():.0%}. {self.instruction()}" if self._by_hand else self.phase

    @property
    def instruments(self) -> Mapping[str, Instrument]:
        return {
            name: Instrument(
                hand.tool,
                tuple(self.pose.to_scene(hand.tip).tolist()),
                tuple((self.pose.rotation * hand.rotation).as_quat(canonical=True).tolist()),
                hand.active,
            )
            for name, hand in self.hands.items()
            if hand.tool
        }

    def hold(self, tip: ArrayLike, active: bool = False, hand: str = "main") -> None:
        if hand not in list(self.hands):
            raise InputError(f"hand must be {' or '.join(self.hands)}, got {hand!r}")
        goal = as_point(tip)
        self._held[hand] = goal, bool(active)
        self.inputs.append([self.steps, hand, *goal.tolist(), bool(active)])

    def skip(self) -> None:
        self.inputs.append([self.steps, "skip"])
        if not self.finished:
            self.complete(self.phase)
            self._next_phase()

    def replay(self, inputs: Sequence[Sequence[Any]]) -> None:
        for entry in inputs:
            if not is_input(entry, self.hands):
                raise InputError(f"an input must be [step, 'skip'] or [step, hand, x, y, z, active], got {entry!r}")
        self._replaying: list[Sequence[Any]] = list(reversed(inputs))  # the next one comes last

    def score_sheet(self) -> dict[str, Any]:
        records = self._tally.records.values()
        measures = {name: np.asarray(value).tolist() for name, value in self.measures().items()}  # as JSON takes them
        if taken := sorted(measures.keys() & {"phases", "score", "note"}):
            raise InputError(f"a measure must not be named phases, score or note, got {taken[0]!r}")
        sheet = {
            "phases": [asdict(record) | {"done": record.progress >= 1} for record in records],
            **measures,
            **{f"{part}_touches": count for part, count in self._tally.touches.items()},
        }
        earned = 100 * float(np.mean([record.progress for record in records]))
        return sheet | {"score": max(earned - float(self.penalty(sheet)), 0.0), "note": NOT_VALIDATED}

    # What the scene's events call.

    def reset(self) -> None:
        """Goes back to the start."""
        self._start()

    def step(self, dt: float) -> None:
        """Moves the hands, lets them work, and keeps the score. It runs before each of SOFA's steps."""
        self._replay_inputs()
        self.steps += 1
        self.time += dt
        self._phase_time += dt
        self.prepare()
        for name, hand in self.hands.items():
            tool = None if self.finished else self.tool(name)
            goal, active = self._move_of(name)
            hand.move(tool, np.array(goal), active, dt * max(self._pace, 1), self.may_enter(name, tool, active))
        self.work(dt * self._pace / self.phases[self.number].seconds)
        if self.finished:
            return
        progress = np.asarray(self.progress()).tolist()  # as JSON takes no NumPy number
        if not isinstance(progress, int | float) or not -1e-6 <= progress <= 1 + 1e-6:
            raise InputError(f"progress() must be from 0 to 1, got {progress!r}")
        tips = {name: hand.tip for name, hand in self.hands.items() if hand.inside}
        contacts = {(name, part) for name in tips for part in self._parts_touched(self.hands[name])}
        self._tally.note(self.phase, dt, progress, tips, contacts)
        time_is_up = self._phase_time >= self._seconds(self.number) - dt / 2
        if progress >= 1 if self._by_hand else time_is_up:
            self._next_phase()

    def _parts_touched(self, hand: Hand) -> list[str]:
        found = self.touching(hand) or ()
        parts = [found] if isinstance(found, str) else list(found)
        if not self.touch_costs.keys() >= {*parts}:
            raise InputError(f"touching() must name parts that are in touch_costs, got {parts}")
        return parts

    def _start(self) -> None:
        self.inputs = []
        self.steps = 0
        self.time = 0.0
        self.number = self._selected[0]
        self._phase_time = 0.0
        self._finished = False
        self._replaying = []
        self._held: dict[str, tuple[Array, bool]] = {}  # in the scene's coordinates
        self._tally = Tally([self.phases[number].name for number in self._selected], self.touch_costs)
        self.begin()
        for phase in self.phases[: self.number]:
            self.complete(phase.name)
        for name, hand in self.hands.items():
            hand.reset(self.tool(name))

    @property
    def _by_hand(self) -> bool:
        return not self._scripted or "main" in self._held

    def _replay_inputs(self) -> None:
        while self._replaying and self._replaying[-1][0] <= self.steps:
            _, hand, *values = self._replaying.pop()
            if hand == "skip":
                self.skip()
            else:
                self.hold(values[:3], values[3], hand)

    def _seconds(self, number: int) -> float:
        changeover = 0 if number == self._selected[0] else CHANGEOVER
        return changeover + self.phases[number].seconds / self._pace

    def _next_phase(self) -> None:
        self.end_phase()
        if self.number == self._selected[-1]:
            self._finished = True
        else:
            self.number += 1
            self._phase_time = 0.0

    def _move_of(self, hand: str) -> Move:
        if hand in self._held:
            goal, active = self._held[hand]
            return Move(self.pose.from_scene(goal).tolist(), active)
        if hand == "main" and not self._scripted:
            return self._waiting(hand)
        left = self._seconds(self.number) - self._phase_time
        time = 1 - left * self._pace / self.phases[self.number].seconds
        move = self.scripted_move(hand, min(max(time, 0), 1))
        if not isinstance(move, Move):
            raise InputError(f"the script of {self.phase} must return a Move, got {move!r}")
        return move

    def _waiting(self, hand: str) -> Move:
        return Move(self.hands[hand].along(WAITING).tolist())


def is_input(entry: object, hands: Mapping[str, Hand]) -> bool:
    match entry:
        case [int(), "skip"]:
            return True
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
