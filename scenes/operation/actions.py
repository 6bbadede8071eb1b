"""What each instrument does to the eye in one step. Times are at a pace of 1."""

import cmath
import math

import numpy as np

from sofa_plugin.procedures import Hand

from ..eye import anatomy
from ..eye.meshes import Array, place_of, smoothstep, vector_of
from ..eye.posterior import ALL_FALLS, PIECES_FALL
from ..eye.rhexis import dot, unit
from .field import Field
from .fluidics import BURNING, approach

KNIVES = ("keratome", "lancet")
HANDPIECES = ("phaco", "aspirator")
CUTTING, TEARING, STRETCHING, DENTING = 6000, 20_000, 3000, 8000  # µN; but for the first, for each millimetre
ZONES = np.array([-2.4, 0, 2.4])  # of the chamber, toward the main wound
SLOWEST = 0.4  # at a slower pace, no more is asked of a hand's steadiness
STEADY = 5.5  # mm/s
IN_THE_WOUND = 1.7  # a cannula that reaches no further swells the wound shut


def over_the_lens(hand: Hand) -> float:
    """How far its tip is above the front of the whole lens."""
    return float(hand.tip[2] - anatomy.lens_front(abs(place_of(hand.tip))))


class Actions:
    def __init__(self, field: Field) -> None:
        self._field = field
        self._jaws_shut = False
        self._tips: dict[str, Array] = {}  # in the scene, a step ago
        self._cutting = dict.fromkeys(field.hands, 0.0)  # the force that each knife meets

    def step(self, pedal: float, dt: float, pace: float, saline: bool) -> None:
        """With `saline`, the cannula gives that, and else viscoelastic."""
        field, main = self._field, self._field.hands["main"]
        inside = [hand for hand in field.hands.values() if hand.inside]
        field.fluidics.operate(pedal if main.inside and main.tool in HANDPIECES else 0, main.tool == "phaco")
        self._pass_the_wounds(dt, pace)
        for hand in inside:
            self._meet_the_iris(hand, dt)
            self._meet_the_lens(hand, dt)
            self._nudge_the_implant(hand, dt / pace)
            if hand.active:
                self._use(hand, dt, pace, saline)
        self._tear(main)
        if field.is_opened and field.nucleus.left:
            field.phaco.work(dt, field.wave)
        else:
            field.phaco.rest()
        self._run_the_fluids(main, dt)
        field.lens.load([] if field.nucleus.is_opened else [hand.tip for hand in inside], field.phaco.drag, dt)
        field.implant.unfold(dt)
        field.capsule.work(field.rhexis, main.tip)
        field.iris.pull(
            0.5 * field.fluidics.bulge * field.wetness,
            cmath.phase(field.axis),
            1.2 * max(field.leak, field.posterior.vitreous),
        )
        if field.wounds["main"].cut:
            field.blood = min(field.blood + 0.03 * dt, 1)

    def _pass_the_wounds(self, dt: float, pace: float) -> None:
        """The eye gives way to a knife and springs back, which is no speed of the hand's."""
        field = self._field
        for name, hand in field.hands.items():
            tip = field.globe.to_scene(hand.tip)
            speed = min(math.hypot(*hand.velocity) / pace, math.dist(tip, self._tips.get(name, tip + 99)) / dt)
            speed *= pace / max(pace, SLOWEST)
            self._tips[name] = tip
            cutting = hand.tool in KNIVES and field.wounds[name].advance(hand.reach, speed, hand.slope, hand.swing)
            self._cutting[name] = approach(self._cutting[name], CUTTING * cutting, dt / pace, 0.2)
            hand.force = hand.force - self._cutting[name] * hand.axes[0] * (hand.reach > 0)
        field.globe.push([(hand.port, hand.force) for hand in field.hands.values()])

    def _is_sucking(self, hand: Hand) -> bool:
        return hand.tool in HANDPIECES and self._field.fluidics.pump > 0.3

    def _meet_the_iris(self, hand: Hand, dt: float) -> None:
        field, tip, port = self._field, hand.tip, hand.port
        place = place_of(tip)
        level = float(anatomy.iris_height(abs(place)))
        if tip[2] > level + 0.15:
            return
        at_the_tip = tip[2] > level - 0.45
        if not at_the_tip:
            place = place_of(port + (tip - port) * (port[2] - level) / (port[2] - tip[2]))
            if dot(unit(place), unit(place_of(port))) > 0.25:  # under its own wound, a shaft presses the iris down
                return
        sucking = self._is_sucking(hand)
        biting = at_the_tip and (
            sucking or hand.tool in KNIVES or (hand.active and hand.tool in ("cystotome", "vitrector"))
        )
        hand.load -= vector_of(STRETCHING * field.iris.stretch(place, biting, dt) * unit(place))

    def _meet_the_lens(self, hand: Hand, dt: float) -> None:
        field, place, depth = self._field, place_of(hand.tip), -over_the_lens(hand)
        if depth > 0 and not field.nucleus.is_opened:
            hand.load[2] += DENTING * min(depth, 1.5)
        piercing = hand.tool in KNIVES or (hand.tool == "cannula" and hand.active)
        if not field.is_opened and field.puncture is None and depth > (0.15 if piercing else 0.9):
            field.puncture = place
        clearance = hand.tip[2] - field.floor(place)
        sucking = self._is_sucking(hand)
        if sucking and clearance < 0.15:
            field.posterior.caught += dt * (10 if hand.tool == "phaco" else 1)
        emulsifying = hand.tool == "phaco" and field.fluidics.power > 0 and clearance < 0.35
        if emulsifying or clearance < -0.45 or field.posterior.caught > 0.6:
            field.posterior.rupture(place)
        if emulsifying:
            field.posterior.wash(dt)

    def _nudge_the_implant(self, hand: Hand, dt: float) -> None:
        field = self._field
        on_it = field.implant.unfolded > 0.5 and hand.tip[2] < -3.8 and hand.tool != "injector"
        if on_it and abs(place_of(hand.tip) - field.implant_offset) < 3:
            field.implant.nudge(place_of(hand.velocity) * dt)

    def _use(self, hand: Hand, dt: float, pace: float, saline: bool) -> None:
        field, tip = self._field, hand.tip
        match hand.tool:
            case "cannula" if hand.reach < IN_THE_WOUND:
                wound = field.wounds["main" if hand is field.hands["main"] else "second"]
                wound.sealed = min(wound.sealed + 1.3 * dt * (wound.leak > 0), 1)
            case "cannula" if saline:
                placed = field.capsule.covers(tip) and -1.2 < over_the_lens(hand) < 0.3
                steady = abs(place_of(hand.velocity)) < STEADY * max(pace, SLOWEST)
                if placed and field.wave < 1:  # beside a tip that moves, the fluid runs back
                    field.wave = min(max(field.wave + (1.35 if steady else -1.35) * dt, 0), 1)
            case "cannula" if field.is_opened or over_the_lens(hand) > -0.15:
                near = np.exp(-(((ZONES - dot(place_of(tip), field.axis)) / 1.5) ** 2))
                near *= near > 0.15
                field.viscoelastic = np.minimum(field.viscoelastic + 3.2 * dt * near / max(near.sum(), 0.5), 1)
                field.wetness = max(field.wetness, float(field.viscoelastic.mean()))
                if field.viscoelastic.mean() > 0.3:
                    field.posterior.plugged = field.posterior.hole is not None
                    field.iris.reposited = bool(field.iris.damage.any())
            case "vitrector" if tip[2] < -3:
                field.posterior.cut_vitreous(dt)
                field.posterior.caught += dt * (over_the_lens(hand) < 0.2)  # it cuts capsule as readily
            case "inserter" if field.is_opened and over_the_lens(hand) < 0.3:
                field.lens.ring = min(field.lens.ring + 1.2 * dt, 1)
            case "injector" if hand.reach > 1.5:
                field.implant.deliver(hand, dt, max(pace, SLOWEST))

    def _tear(self, main: Hand) -> None:
        """The forceps take what is between their jaws as they close, and nothing after that."""
        rhexis, place = self._field.rhexis, place_of(main.tip)
        working = main.active and main.inside and not self._field.is_opened
        on_the_capsule = working and over_the_lens(main) < 0.3
        if on_the_capsule and main.tool == "cystotome":
            rhexis.cut(place)
        if not working or main.tool != "forceps":
            self._jaws_shut = False
            rhexis.release()
        elif on_the_capsule and not self._jaws_shut:
            self._jaws_shut = True
            rhexis.grasp(place)
        elif rhexis.held is not None:
            rhexis.pull(place, self._field.fluidics.bulge)
            main.load += vector_of(TEARING * rhexis.tension * unit(rhexis.front - place))

    def _run_the_fluids(self, main: Hand, dt: float) -> None:
        field, machine, posterior = self._field, self._field.fluidics, self._field.posterior
        occlusion = field.phaco.occlusion
        if main.tool == "aspirator" and machine.pump and main.tip[2] < -3.9:
            occlusion = 0.5 * field.cortex.strip(place_of(main.tip) - field.lens.slip, 0.42 * machine.pump * dt)
        levering = float(smoothstep(0.55, 0.9, np.array(abs(main.swing)))) * main.inside  # which gapes the wound
        field.viscoelastic = field.viscoelastic * math.exp(
            -dt * (0.8 * levering + 0.3 * field.leak + 2 * machine.irrigating)
        )
        closed = not field.wounds["main"].cut
        machine.step(dt, occlusion, levering, field.leak, 1 if closed else float(field.viscoelastic.mean()))
        wound = field.wounds["main"]
        if machine.temperature > BURNING:
            wound.burn, wound.sealed = min(wound.burn + 2 * dt, 1), 0
        if machine.irrigating:
            posterior.wash(dt)
            if posterior.size > PIECES_FALL and not posterior.plugged:
                loose = field.nucleus.free() | (posterior.size > ALL_FALLS)
                field.nucleus.drop(loose & (field.nucleus.pieces != field.phaco.held))
