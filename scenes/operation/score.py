"""What the score sheet says about the eye, and the points that each fault costs. Its items follow ICO-OSCAR's.

No measure is a mean over time, so waiting never gains.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from sofa_plugin.procedures import Fault, Hand

from ..eye import anatomy
from ..eye.meshes import Array, place_of
from ..eye.wound import TUNNEL
from .events import at, on_the_lens
from .field import Field
from .phaco import CUTTING
from .phases import PHASES

TOUCH_COSTS = {"iris": 6, "cornea": 6, "posterior_capsule": 15, "other_instrument": 0.5}
UNFINISHED = 0.4  # the share of its score that counts until the last phase has ended
MOST_FOR_TOUCHES = 60  # of any one part
CLEAR_CORNEA = 5.1  # its radius
SMALLEST, LARGEST, ROUND, CENTRAL = 5, 6, 0.85, 0.25  # of a good opening
EVENTS = {
    "leaking_wound": Fault(
        "wound",
        "The wound leaks",
        60,
        "Push the knife in slowly, level and straight, so that it makes a long tunnel.",
    ),
    "wound_burn": Fault(
        "wound",
        "The wound was burnt",
        35,
        "Use ultrasound in short bursts, and keep the sleeve from being pinched in the wound.",
    ),
    "lens_puncture": Fault(
        "viscoelastic",
        "The lens was pierced",
        60,
        "Until the capsule is open, keep tips and what they inject above the lens.",
    ),
    "runaway_tear": Fault(
        "opening",
        "The tear ran outward",
        10,
        "Keep the chamber full, take a new grasp each quarter turn, and lead the flap along the ring.",
    ),
    "radial_tear": Fault(
        "opening",
        "The tear reached the equator",
        45,
        "When it runs out, stop. Grasp near its front, and pull back and toward the middle.",
    ),
    "zonular_dialysis": Fault(
        "damage",
        "The zonule tore",
        45,
        "Move the tip no faster than it cuts, and do not push the nucleus about.",
    ),
    "posterior_capsule_rupture": Fault(
        "damage",
        "The back of the capsule ruptured",
        60,
        "Emulsify in the middle, at the level of the iris, and ease the pedal as a piece goes.",
    ),
    "dropped_nucleus": Fault(
        "damage",
        "Nucleus fell into the vitreous",
        25,
        "After a rupture, stop irrigating, and plug the hole with viscoelastic.",
    ),
}
# For each rescue: the events that call for it, and what it costs further to go without.
UNRESCUED = {
    "implant_centred": (
        ("decentred_implant",),
        Fault("implant", "The implant was left askew", 25, "Push it to the middle with the cannula."),
    ),
    "wound_sealed": (
        ("leaking_wound", "wound_burn"),
        Fault("wound", "The wound was left open", 10, "Swell it shut with the cannula."),
    ),
    "iris_reposited": (
        ("iris_damage",),
        Fault("damage", "The torn iris was left loose", 5, "Put it back with viscoelastic."),
    ),
    "tension_ring": (
        ("zonular_dialysis",),
        Fault("damage", "The bag was left unsupported", 15, "Put a tension ring in with the inserter."),
    ),
    "vitreous_cleared": (
        ("posterior_capsule_rupture",),
        Fault("left behind", "Vitreous was left in the chamber", 15, "Cut it away with the vitrector."),
    ),
}
# What it costs, beyond its share of the progress, to leave all of a phase undone.
UNDONE = {
    "incision": ("wound", "The incision was not made", 30),
    "viscoelastic": ("viscoelastic", "The chamber was not filled", 30),
    "capsulorhexis": ("opening", "The opening was not completed", 60),
    "hydrodissection": ("hydrodissection", "The nucleus was not loosened", 30),
    "phacoemulsification": ("left behind", "Nucleus was left behind", 60),
    "irrigation_aspiration": ("left behind", "Cortex was left behind", 60),
    "implantation": ("implant", "The implant was not placed", 60),
}
# The path in millimetres that each phase may take for nothing: about twice the built-in surgeon's.
PATHS = dict(zip(UNDONE, (12, 25, 130, 25, 260, 110, 15)))


def touching(hand: Hand, field: Field) -> set[str]:
    z, place = hand.tip[2], place_of(hand.tip)
    radius = abs(place)
    tests = {
        "iris": radius > field.iris.radius and abs(z - anatomy.iris_height(radius)) < 0.25,
        "cornea": hand.reach > 2.2 and z > anatomy.cornea_height(min(radius, CLEAR_CORNEA)) - anatomy.CORNEA_THICKNESS,
        "posterior_capsule": radius < anatomy.LENS_RADIUS and z < field.floor(place) + 0.15,
    }
    return {name for name, touched in tests.items() if touched}


class Measures:
    """`undone` is the share of each phase that was left as it ended. `events` has the place of each so far."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self.undone: dict[str, float] = {}
        self.events: dict[str, Array] = {}
        self._steps = 0
        self._total_decentration = self._most_decentration = 0.0
        self._removed = self._rubbing = 0.0
        self._paths, self._seconds = dict.fromkeys(PATHS, 0.0), dict.fromkeys(PATHS, 0.0)

    def note(self, phase: str, removed: float, dt: float, pace: float) -> None:
        """After a step of a phase, in which the instruments took this share of the lens."""
        decentration, main = self._field.globe.decentration, self._field.hands["main"]
        self._steps += 1
        self._total_decentration += decentration
        self._most_decentration = max(self._most_decentration, decentration)
        self._removed += removed
        self._rubbing += dt * sum("cornea" in touching(x, self._field) for x in self._field.hands.values() if x.inside)
        self._seconds[phase] += dt
        self._paths[phase] += math.hypot(*main.velocity) * dt / pace * main.inside

    def entries(self) -> dict[str, Any]:
        field = self._field
        diameter, roundness, centre = field.rhexis.opening or (None, None, None)
        return {
            "wound_tunnel_mm": field.wounds["main"].tunnel if field.wounds["main"].cut else None,
            "mean_decentration_mm": self._total_decentration / max(self._steps, 1),
            "most_decentration_mm": self._most_decentration,
            "opening_diameter_mm": diameter,
            "opening_roundness": roundness,
            "opening_offset_mm": None if centre is None else abs(centre),
            "lens_removed": self._removed,
            "ultrasound_energy": field.fluidics.energy,
            "implant_offset_mm": abs(field.implant_offset) if field.implant.unfolded == 1 else None,
        }

    def faults(self) -> Iterator[Fault]:
        yield from self._complications(self.events)
        yield from self._technique()
        yield from self._economy()
        for phase, share in self.undone.items():
            item, name, points = UNDONE[phase]
            yield Fault(item, name, points * share, "Finish each phase before you go on.", at(0j, anatomy.LENS_EQUATOR))

    def _complications(self, events: Mapping[str, Array]) -> Iterator[Fault]:
        for event in events:
            if event in EVENTS:
                yield EVENTS[event]._replace(place=events[event])
        for rescue, (causes, fault) in UNRESCUED.items():
            if rescue not in events and (places := [events[cause] for cause in causes if cause in events]):
                yield fault._replace(place=places[0])
        if "iris_damage" in events:
            points = min(15 + 200 * float(self._field.iris.damage.mean()), 70)
            yield Fault(
                "damage",
                "The iris was torn",
                points,
                "Work within the pupil, however small it is.",
                events["iris_damage"],
            )

    def _technique(self) -> Iterator[Fault]:
        field, wound, port = self._field, self._field.wounds["main"], self._field.hands["main"].port
        if "leaking_wound" not in self.events:
            yield Fault(
                "wound",
                "The tunnel is short",
                25 * (0.9 * TUNNEL - wound.tunnel),
                "Push the knife in more slowly.",
                port,
            )
            yield Fault("wound", "The wound is wide", 20 * wound.widening, "Keep the knife on its line.", port)
        if field.rhexis.opening:
            diameter, roundness, centre = field.rhexis.opening
            place, ring = on_the_lens(centre), "Lead the tear along a ring of 5.5 mm about the middle of the pupil."
            yield Fault("opening", "The opening is too small", 30 * (SMALLEST - diameter), ring, place)
            yield Fault("opening", "The opening is too large", 30 * (diameter - LARGEST), ring, place)
            yield Fault("opening", "The opening is not round", 80 * (ROUND - roundness), ring, place)
            yield Fault("opening", "The opening is off centre", 25 * (abs(centre) - CENTRAL), ring, place)
        advice = "Keep the tip near the iris's plane: the cornea's lining does not grow back."
        yield Fault("damage", "The cornea was scraped", min(50 * (self._rubbing - 0.2), 60), advice)
        advice = "Shave a groove layer by layer, with the tip's mouth half clear."
        yield Fault(
            "sculpting", "The tip was forced through the nucleus", min(120 * (field.phaco.ploughed - 0.4), 70), advice
        )
        needed = field.nucleus.hardness * field.nucleus.volume / CUTTING
        advice = "Crack the nucleus, hold each piece by vacuum, and use ultrasound only while the tip is on it."
        yield Fault(
            "energy", "More ultrasound than the lens needed", 6 * (field.fluidics.energy - 1.5 * needed), advice
        )
        if field.implant.unfolded == 1:
            offset = field.implant_offset
            advice = "Hold the injector still and straight, and nudge the implant to the middle with the cannula."
            yield Fault(
                "implant",
                "The implant is off centre",
                30 * (abs(offset) - 0.3),
                advice,
                at(offset, anatomy.LENS_EQUATOR),
            )

    def _economy(self) -> Iterator[Fault]:
        """Path and time count as shares of what each phase allows."""
        advice = "Pivot in the wound, and do not lever against it."
        yield Fault("economy", "The eye was pushed off centre", 10 * (self._most_decentration - 1.1), advice)
        paths = sum(max(self._paths[phase] / allowed - 1, 0) for phase, allowed in PATHS.items())
        yield Fault("economy", "Needless movement", 10 * paths, "Plan each move, and keep the tip still between them.")
        times = sum(max(self._seconds[phase.name] / phase.seconds - 4, 0) for phase in PHASES)
        yield Fault("economy", "Slow progress", min(0.5 * times, 10), "Speed comes with practice. Be careful first.")
