"""The cataract operation as a training task: what it adds to the kit's course of phases."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from sofa_plugin import Pointer
from sofa_plugin.procedures import Fault, Hand, Move, Task
from surreal_native import InputError

from ..eye import anatomy
from ..eye.meshes import Array
from ..eye.rhexis import RAISED
from . import events, score, teaching
from .actions import KNIVES, Actions
from .complications import COMPLICATIONS
from .field import ENOUGH_NUCLEUS, Field
from .phases import PHASES
from .pilot import Pilot, Script
from .second_hand import second_hand
from .surgeon import TECHNIQUES, WORKING

TREMOR = np.array([0.55, 2.2, 9.5])  # in hertz: drift, sway and the tremor proper
RESTING, PRESSED = 1, 2.6  # the pedal, where it follows `active`
GRACE = 5  # seconds in which a decentred implant can be taken up before the operation ends


class Operation(Task):
    """Its coordinates are the eye's own, and move with the globe."""

    touch_costs = score.TOUCH_COSTS
    lift = 0.2
    spare_tools = ("cannula", "vitrector", "inserter")
    clearance = 0.55
    pedal_positions = 3

    def __init__(
        self, field: Field, seed: int, complication: str | None = None, rescue: bool = False, **options: Any
    ) -> None:
        if complication not in (None, *COMPLICATIONS):
            raise InputError(f"complication must be one of {', '.join(COMPLICATIONS)}, got {complication!r}")
        if rescue not in (True, False):
            raise InputError(f"rescue must be True or False, got {rescue!r}")
        self.field = field
        self._complication, self._rescue = COMPLICATIONS.get(complication or ""), rescue
        rng = np.random.default_rng([seed, 1])
        self._tremor_rates = rng.uniform(0.8, 1.2, (2, 3, 3)) * TREMOR[:, None]  # by hand, frequency and axis
        self._tremor_offsets = rng.uniform(0, math.tau, (2, 3, 3))
        phases, own = list(PHASES), self._complication
        if own:
            longer = own.seconds + (own.rescue_seconds if rescue else 0)
            phases = [x._replace(seconds=x.seconds + longer) if x.name == own.phase else x for x in phases]
        super().__init__(phases, field.hands["main"], field.hands["second"], pose=field.globe, **options)
        if own and own.phase not in self.durations:
            raise InputError(
                f"the script makes the complication {complication} in {own.phase}, so it has to do that phase"
            )
        if rescue and not own:
            raise InputError("rescue is for a scripted complication: name one, as in complication=runaway_tear")

    def reset(self) -> None:
        self.field.reset()
        super().reset()

    def begin(self) -> None:
        self._actions, self._measures = Actions(self.field), score.Measures(self.field)
        self._grasping = False  # whether the forceps have taken over
        self._flap_left = False  # whether they have the flap to take out
        self._idle = 0.0  # since the implant was last worked on
        self._dt = 0.0  # of this step, at a pace of 1
        self._scripts: dict[str, tuple[Pilot, Script]] = {}
        self.field.blood = 0.12 * self.number

    def step(self, dt: float) -> None:
        self._dt = dt * self.pace
        super().step(dt)

    def prepare(self) -> None:
        self.field.read()
        if self.field.rhexis.length >= RAISED and not self.hands["main"].active:
            self._grasping = True

    def work(self, share: float) -> None:
        field, main = self.field, self.hands["main"]
        if self._flap_left and self.phase != "capsulorhexis" and (main.reach < 0 or main.tool == "cannula"):
            field.complete("capsulorhexis")  # the flap leaves with the forceps
            self._flap_left = False
        before = field.lens_removed
        saline = self.phase == "hydrodissection" and "cannula" not in self.taken.values()
        self._actions.step(self._pedal_now(), self._dt, self.pace, saline)
        if self.finished:
            return
        self._measures.note(self.phase, field.lens_removed - before, self._dt, self.pace)
        for name, place in events.standing(field, self._measures.events):
            if name not in self._measures.events:
                self._measures.events[name] = place
                self.report(name, place)
        self._idle = 0 if self.taken.get("main") or field.implant.unfolded < 1 else self._idle + self._dt

    def progress(self) -> float:
        return self.field.progress(self.phase)

    def is_over(self) -> bool:
        """A phase waits for a rescue that is under way, and for one that cannot be made later."""
        field, busy = self.field, bool(self.taken.get("main")) and self.hands["main"].active
        match self.phase:
            case "capsulorhexis":
                return field.rhexis.is_over
            case "phacoemulsification":
                return field.nucleus.left < 1 - ENOUGH_NUCLEUS and not busy
            case "implantation":
                centred = abs(field.implant_offset) < (
                    events.CENTRED if "decentred_implant" in self._measures.events else events.DECENTRED
                )
                return field.implant.unfolded == 1 and (centred or self._idle > GRACE)
        return super().is_over()

    def complete(self, phase: str) -> None:
        self.field.complete(phase)

    def abandon(self) -> None:
        self._measures.undone[self.phase] = 1 - self.progress()

    def end_phase(self) -> None:
        phase, field = self.phase, self.field
        # What a lost tear or a dropped nucleus leaves undone is charged to that complication.
        beyond_help = {
            "capsulorhexis": field.rhexis.lost,
            "phacoemulsification": field.nucleus.left < 1 - ENOUGH_NUCLEUS,
        }
        self._measures.undone.setdefault(phase, 0 if beyond_help.get(phase) else 1 - self.progress())
        self._flap_left = phase == "capsulorhexis"
        if phase == "incision" or (self.progress() == 1 and not self._flap_left):
            field.complete(phase)
        self._scripts = {}

    def touching(self, hand: Hand) -> Iterable[str]:
        clash = {"other_instrument"} if self.colliding and hand is self.hands["main"] else set()
        return score.touching(hand, self.field) | clash

    def measures(self) -> dict[str, Any]:
        return self._measures.entries() | {"finished": self.finished}

    def faults(self) -> Iterator[Fault]:
        yield from (x._replace(item="damage", points=min(x.points, score.MOST_FOR_TOUCHES)) for x in super().faults())
        yield from self._measures.faults()

    def penalty(self, sheet: Mapping[str, Any]) -> float:
        lost = super().penalty(sheet)
        earned = 100 * float(np.mean([phase["progress"] for phase in sheet["phases"]]))
        return lost if self.finished else lost + (1 - score.UNFINISHED) * max(earned - lost, 0)

    def instruction(self) -> str:
        text = teaching.hint(self.field, self.phase, self._measures.events)
        if taken := self.taken.get("main"):
            text = f"You hold the {taken}. " + (text if text and "(Y)" in text else "Y goes on, and at last back.")
        machine = self.field.fluidics
        dials = f" Pedal {machine.pedal:.1f}, vacuum {round(machine.vacuum, -1):.0f}." if machine.irrigating else ""
        return (text or super().instruction()) + dials

    def guides(self) -> Iterable[Array]:
        return teaching.guides(self.field, self.phase)

    def state(self) -> dict[str, float]:
        field, rhexis, machine = self.field, self.field.rhexis, self.field.fluidics
        front, grasp = (rhexis.front, rhexis.behind(0.6)) if rhexis.course else (0j, 0j)
        places = {
            "wound": field.axis * anatomy.WOUND_RADIUS,
            "tear": front,
            "flap": grasp,
            "implant": field.implant_offset,
        }
        return super().state() | {
            **{f"{name}_{axis}": value for name, x in places.items() for axis, value in zip("xy", (x.real, x.imag))},
            **{name: float(getattr(machine, name)) for name in ("pedal", "vacuum", "flow", "pressure", "temperature")},
            "chamber_depth": machine.depth,
            "occlusion": float(field.phaco.occlusion),
            "pupil": field.patient.pupil,
            "grade": field.patient.grade,
            "flap_held": float(rhexis.held is not None),
            "piece_held": float(field.phaco.held is not None),
            "cracks": float(field.nucleus.cracks.sum()),
            "nucleus_turn": field.nucleus.turn,
        }

    def tool(self, hand: str) -> str | None:
        if hand in self._scripts and not self.is_held(hand) and (taken := self._scripts[hand][0].tool):
            return taken
        if hand == "main" and self._grasping and self.phase == "capsulorhexis":
            return "forceps"
        return super().tool(hand)

    def may_enter(self, hand: str, tool: str | None, active: bool) -> bool:
        return self.field.wounds[hand].cut > 0 or (tool in KNIVES and active)

    def scripted_move(self, hand: str, time: float) -> Move:
        """The next step of this hand's script, with a tremor."""
        if hand not in self._scripts:
            pilot = Pilot(self.field, hand)
            self._scripts[hand] = pilot, self._script_for(hand, pilot)
        pilot, script = self._scripts[hand]
        pilot.dt = self._dt
        if not self.finished:
            next(script, None)
        index = list(self.hands).index(hand)
        waves = np.sin(math.tau * self._tremor_rates[index] * self.time * self.pace + self._tremor_offsets[index])
        shaking = np.array([1.5, 0.8, 0.7]) @ waves * [1, 1, 0.5]
        return Move((pilot.move.tip + self.field.patient.tremor * shaking).tolist(), pilot.active)

    def pointer_height(self, pointer: Pointer) -> float:
        x, y, _ = pointer.at_height(-anatomy.CHAMBER_DEPTH)
        radius, nucleus, tool = math.hypot(x, y), self.field.nucleus, self.hands["main"].tool
        clear = float(np.interp(radius, [3, 5], [-2.65, -2.8]))  # of the lens, and farther out between iris and cornea
        if not pointer.pressed or max(radius, math.hypot(*self.hands["main"].tip[:2])) > self.field.iris.radius:
            return clear
        if tool == "phaco":
            loose = (nucleus.volumes * nucleus.free()).any()
            shaving = min(nucleus.height(complex(x, y), 0.5) - 0.5, WORKING if loose else 0)
            return max(shaving if self.field.phaco.held is None else WORKING, float(anatomy.lens_back(radius)) + 1.7)
        if tool == "aspirator":
            return float(anatomy.lens_back(radius)) + 1.6
        if tool == "vitrector" or (tool == "cannula" and self.field.implant.delivered == 1):
            return -4.1
        on_the_capsule = tool in ("cystotome", "forceps", "inserter") or self.phase == "hydrodissection"
        return float(anatomy.lens_front(radius)) if on_the_capsule else clear

    def _script_for(self, hand: str, pilot: Pilot) -> Script:
        if hand == "second":
            return second_hand(pilot, self.phase, self.pace)
        if self._complication and self._complication.phase == self.phase:
            return self._complication.script(pilot, self._rescue)
        return TECHNIQUES[self.phase](pilot)

    def _pedal_now(self) -> float:
        scripted = None if self.is_held("main") or "main" not in self._scripts else self._scripts["main"][0].pedal
        following = PRESSED if self.hands["main"].active else RESTING
        return next(pedal for pedal in (self.pedal, scripted, following) if pedal is not None)
