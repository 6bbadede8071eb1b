"""The course of a training task: who moves the instruments, when a phase ends, and the score."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sofa_plugin.frames import Event, Instrument, Pointer
from sofa_plugin.procedures.hand import WAITING, Hand
from sofa_plugin.procedures.inputs import as_point, require_inputs
from sofa_plugin.procedures.phases import Move, Phase, select
from sofa_plugin.procedures.pose import Array, Pose
from sofa_plugin.procedures.procedure import NOT_VALIDATED, Procedure
from sofa_plugin.procedures.shafts import Shafts
from sofa_plugin.procedures.tally import LEAST_POINTS, Fault, Tally
from surreal_native import InputError, as_number

CHANGEOVER = 0.6  # seconds between two scripts, for the instruments to change, at any pace


class Task(Procedure):
    """A `Procedure` made from phases. Subclass it, and give an instance to `sofa_plugin.connect_task`.

    Under the script a phase ends on time. By hand, it ends when its `progress` reaches 1.

    A subclass must write `progress`. Most also write `begin`, `work` and `complete`, and for the score `touching`,
    `measures` or `faults`. The constructor calls `begin`, so set what that needs before `super().__init__`.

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
        pace: as it was given.
        time: the seconds since the start.
        touch_costs: the parts that no tip should touch, and the points that each touch costs. A subclass sets it.
        lift: how far the keys Z and X move the tip. A subclass may set it.
        spare_tools: the instruments that `take` gives in any phase. A subclass may set it.
        clearance: how near the two shafts can come, as the sum of their radii. At 0 they pass through each other.
        colliding: whether they touch now.
        pedal_positions: how many positions the task's pedal has, if it has one. A subclass may set it.
        pedal: where `set_pedal` has put it, or None.
        taken: the spare instrument that each hand has taken, if any.
        events: the complications and rescues so far, as `report` has noted them.
        guided: whether the viewport shows the `guides` to whoever practises.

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
    spare_tools: Sequence[str] = ()
    clearance = 0.0
    pedal_positions = 0
    guided = True
    events: tuple[Event, ...]
    pedal: float | None
    taken: dict[str, str | None]
    _shafts: Shafts | None
    _tally: Tally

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
        self.pace = as_number("pace", pace, 0.05, 2)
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

    def abandon(self) -> None:
        """Runs as the current phase is skipped, before `complete`."""

    def end_phase(self) -> None:
        """Runs as the current phase ends, whether it is done or not."""

    def touching(self, hand: Hand) -> Iterable[str]:
        """Which of the parts in `touch_costs` this hand touches now. Its tip is inside."""
        return ()

    def measures(self) -> dict[str, Any]:
        """The task's own entries on the score sheet, each a number, a truth value or None."""
        return {}

    def faults(self) -> Iterable[Fault]:
        """All that costs points by now: by default the touches. The debrief shows each at the moment it first came."""
        for part, count in self._tally.touches.items():
            name = part.replace("_", " ")
            yield Fault(
                "touches", f"The {name} was touched", count * self.touch_costs[part], f"Keep clear of the {name}."
            )

    def penalty(self, sheet: Mapping[str, Any]) -> float:
        """The points to take off the mean progress in percent, given the rest of the sheet: by default its faults'."""
        return sum(fault["points"] for fault in sheet["faults"])

    def is_over(self) -> bool:
        """Whether a phase that is done by hand ends now: by default when its goal is reached."""
        return self.progress() >= 1

    def guides(self) -> Iterable[Array]:
        """Lines to draw over the viewport for whoever practises, each as points (N, 3) in the task's coordinates."""
        return ()

    def state(self) -> dict[str, float]:
        """Numbers that an agent can observe, under the same names at each step. A subclass may add its own."""
        state = {"phase": float(self.number), "progress": float(self.progress())}
        for name, hand in self.hands.items():
            force = hand.load - hand.force
            state |= {f"{name}_{axis}": float(value) for axis, value in zip("xyz", hand.tip)}
            state |= {f"{name}_force_{axis}": float(value) for axis, value in zip("xyz", force)}
            state[f"{name}_active"] = float(hand.active)
        return state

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

    # What a subclass calls.

    def report(self, name: str, place: ArrayLike) -> None:
        """Notes a complication or a rescue, now, at this point (3,) in the task's coordinates."""
        where = tuple(self.pose.to_scene(np.asarray(place, float)).tolist())
        self.events = (*self.events, Event(name, self.time, self.phase, where))

    def is_held(self, hand: str) -> bool:
        """Whether a user, not the script, moves this hand."""
        return hand in self._held or (hand == "main" and not self._scripted)

    # What makes it a Procedure.

    @property
    def keys(self) -> Sequence[tuple[str, str]]:
        keys = [("E", "keep pressing"), ("Z, X", "deeper, higher"), ("G", "skip the phase"), ("J", "guides on, off")]
        if "second" in self.hands:
            keys.append(("T", "the other hand"))
        if self.spare_tools:
            keys.append(("Y", "next instrument"))
        if self.pedal_positions:
            keys.append(("K, L", "pedal up, down"))
        return keys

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
        return f"{self.phase}, {self.progress():.0%}. {self.instruction()}" if self.is_held("main") else self.phase

    @property
    def shown_guides(self) -> list[Array]:
        """The `guides` in the scene's coordinates, while someone practises and wants them."""
        wanted = self.guided and self.is_held("main") and not self.finished
        return [self.pose.to_scene(line) for line in self.guides()] if wanted else []

    @property
    def instruments(self) -> Mapping[str, Instrument]:
        return {
            name: Instrument(
                hand.tool,
                tuple(self.pose.to_scene(hand.tip).tolist()),
                tuple((self.pose.rotation * hand.rotation).as_quat(canonical=True).tolist()),
                hand.active,
                tuple((self.pose.matrix @ (hand.load - hand.force)).tolist()),
            )
            for name, hand in self.hands.items()
            if hand.tool
        }

    def hold(self, tip: ArrayLike, active: bool = False, hand: str = "main") -> None:
        self._require_hand(hand)
        goal = as_point(tip)
        self._held[hand] = goal, bool(active)
        self.inputs.append([self.steps, hand, *goal.tolist(), bool(active)])

    def set_pedal(self, position: float | None) -> None:
        """Puts the pedal at a position from 0 to `pedal_positions`. With None, it follows the main hand's `active`."""
        if not self.pedal_positions:
            raise InputError("this task has no pedal")
        self.pedal = None if position is None else as_number("the pedal", position, 0, self.pedal_positions)
        self.inputs.append([self.steps, "pedal", self.pedal])

    def take(self, tool: str | None, hand: str = "main") -> None:
        """Changes to one of the `spare_tools` until the phase ends. With None, it goes back to the phase's own."""
        self._require_hand(hand)
        if tool not in (None, *self.spare_tools):
            raise InputError(f"the instrument must be one of {', '.join([*self.spare_tools, 'None'])}, got {tool!r}")
        self.taken[hand] = tool
        self.inputs.append([self.steps, "take", tool, hand])

    def skip(self) -> None:
        self.inputs.append([self.steps, "skip"])
        if not self.finished:
            self._next_phase(skipped=True)

    def replay(self, inputs: Sequence[Sequence[Any]]) -> None:
        require_inputs(inputs, self.hands)
        self._replaying: list[Sequence[Any]] = list(reversed(inputs))  # the next one comes last

    def score_sheet(self) -> dict[str, Any]:
        records = self._tally.records.values()
        measures = {name: np.asarray(value).tolist() for name, value in self.measures().items()}  # as JSON takes them
        if taken := sorted(measures.keys() & {"phases", "faults", "events", "score", "note"}):
            raise InputError(f"a measure must not be named phases, faults, events, score or note, got {taken[0]!r}")
        sheet = {
            "phases": [vars(record) | {"done": record.progress >= 1} for record in records],
            **measures,
            **{f"{part}_touches": count for part, count in self._tally.touches.items()},
            "faults": self._tally.faults,
            "events": [vars(event) | {"place": list(event.place)} for event in self.events],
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
            tool = None if self.finished else self.taken.get(name) or self.tool(name)
            goal, active = self._move_of(name)
            hand.move(tool, np.array(goal), active, dt * max(self.pace, 1), self.may_enter(name, tool, active))
        self.colliding = self._shafts is not None and self._shafts.separate()
        self.work(dt * self.pace / self.phases[self.number].seconds)
        if self.finished:
            return
        progress = np.asarray(self.progress()).tolist()  # as JSON takes no NumPy number
        if not isinstance(progress, int | float) or not -1e-6 <= progress <= 1 + 1e-6:
            raise InputError(f"progress() must be from 0 to 1, got {progress!r}")
        tips = {name: hand.tip for name, hand in self.hands.items() if hand.inside}
        contacts = {(name, part) for name in tips for part in self._parts_touched(self.hands[name])}
        self._tally.note(self.phase, dt, progress, tips, contacts)
        time_is_up = self._phase_time >= self._seconds(self.number) - dt / 2
        if self.is_over() if self.is_held("main") else time_is_up:
            self._next_phase()
        else:
            self._charge()

    def _charge(self) -> None:
        tip = self.hands["main"].tip
        faults = [fault for fault in self.faults() if fault.points >= LEAST_POINTS]
        placed = [x._replace(place=self.pose.to_scene(np.array(tip if x.place is None else x.place))) for x in faults]
        self._tally.charge(placed, self.time, self.phase)

    def _require_hand(self, hand: str) -> None:
        if hand not in list(self.hands):
            raise InputError(f"hand must be {' or '.join(self.hands)}, got {hand!r}")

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
        self.events, self.pedal, self.taken = (), None, {}
        self.colliding = False
        second = self.hands.get("second")
        self._shafts = Shafts(self.hands["main"], second, self.clearance) if second else None
        self._held: dict[str, tuple[Array, bool]] = {}  # in the scene's coordinates
        self._tally = Tally([self.phases[number].name for number in self._selected], self.touch_costs)
        self.begin()
        for phase in self.phases[: self.number]:
            self.complete(phase.name)
        for name, hand in self.hands.items():
            hand.reset(self.tool(name))

    def _replay_inputs(self) -> None:
        while self._replaying and self._replaying[-1][0] <= self.steps:
            match self._replaying.pop()[1:]:
                case ["skip"]:
                    self.skip()
                case ["pedal", position]:
                    self.set_pedal(position)
                case ["take", tool, hand]:
                    self.take(tool, hand)
                case [hand, x, y, z, active]:
                    self.hold([x, y, z], active, hand)

    def _seconds(self, number: int) -> float:
        changeover = 0 if number == self._selected[0] else CHANGEOVER
        return changeover + self.phases[number].seconds / self.pace

    def _next_phase(self, skipped: bool = False) -> None:
        if skipped:
            self.abandon()
            self.complete(self.phase)
        self.end_phase()
        self._charge()
        self.taken = {}
        if self.number == self._selected[-1]:
            self._finished = True
        else:
            self.number += 1
            self._phase_time = 0.0

    def _move_of(self, hand: str) -> Move:
        if hand in self._held:
            goal, active = self._held[hand]
            return Move(self.pose.from_scene(goal).tolist(), active)
        if self.is_held(hand):
            return self._waiting(hand)
        left = self._seconds(self.number) - self._phase_time
        time = 1 - left * self.pace / self.phases[self.number].seconds
        move = self.scripted_move(hand, min(max(time, 0), 1))
        if not isinstance(move, Move):
            raise InputError(f"the script of {self.phase} must return a Move, got {move!r}")
        return move

    def _waiting(self, hand: str) -> Move:
        return Move(self.hands[hand].along(WAITING).tolist())
