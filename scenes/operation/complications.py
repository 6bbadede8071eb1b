"""The mistakes that the built-in surgeon can be told to make, and how each is rescued."""

import cmath
from collections.abc import Callable
from typing import NamedTuple

from ..eye import anatomy
from ..eye.rhexis import unit
from . import surgeon
from .pilot import CLEAR, Pilot, Script


def stab_quickly(pilot: Pilot) -> Script:
    yield from pilot.wait(1)
    yield from surgeon.stab(pilot, 3.4, 0.12)


def pull_outward(pilot: Pilot) -> Script:
    rhexis = pilot.field.rhexis
    yield from surgeon.raise_flap(pilot)
    yield from surgeon.grasp(pilot)
    yield from surgeon.lead(pilot, surgeon.ring_radius(pilot))
    yield from surgeon.grasp(pilot)
    yield from drag_flap(pilot, lambda: rhexis.running)


def drag_flap(pilot: Pilot, until: Callable[[], object]) -> Script:
    """Onward and outward, above the iris."""
    rhexis = pilot.field.rhexis
    for _ in pilot.wait(1.5, lambda: rhexis.is_over or until()):
        tip = pilot.to_eye(pilot.place) + 6 * pilot.dt * unit(rhexis.onward + 0.6 * unit(rhexis.front))
        pilot.place, pilot.height = pilot.from_eye(tip / max(abs(tip) / 4.6, 1)), CLEAR - 0.1
        yield


def pull_back(pilot: Pilot) -> Script:
    """Little's manoeuvre: the flap is laid flat, and pulled backward and toward the middle."""
    rhexis = pilot.field.rhexis
    for _ in range(4):
        if abs(rhexis.front) > 2.95 and not rhexis.is_over:
            yield from surgeon.grasp(pilot, 0.8)
            for _ in pilot.wait(0.5, lambda: abs(rhexis.front) < 2.95):
                tip = pilot.to_eye(pilot.place) + 5 * pilot.dt * unit(-rhexis.onward - 0.9 * unit(rhexis.front))
                pilot.place, pilot.height = pilot.from_eye(tip), CLEAR - 0.1
                yield


def emulsify_deep(pilot: Pilot, seconds: float) -> Script:
    pilot.pedal, pilot.active = 3, True
    yield from pilot.glide(-0.5 + 0j, float(anatomy.lens_back(0.5)) + 0.25, 0.6, lambda: pilot.field.posterior.size)
    yield from pilot.wait(seconds, lambda: pilot.field.nucleus.dropped.any())
    pilot.pedal, pilot.active = 0, False
    yield from pilot.glide(1 + 0j, -3, 0.3)


def chase_the_last_piece(pilot: Pilot) -> Script:
    yield from emulsify_deep(pilot, 0.4)


def sculpt_through(pilot: Pilot) -> Script:
    yield from surgeon.divide(pilot)
    yield from surgeon.groove(pilot)
    yield from emulsify_deep(pilot, 2)


def catch_the_iris(pilot: Pilot) -> Script:
    edge = pilot.field.iris.radius + 0.35
    yield from pilot.reach(-1.5 + 0j, tool="phaco")
    pilot.pedal, pilot.active = 2, True
    yield from pilot.glide(cmath.rect(edge - 0.5, 2.8), CLEAR, 0.3)
    yield from pilot.glide(cmath.rect(edge, 2.8), float(anatomy.iris_height(edge)), 0.2)
    yield from pilot.wait(0.25)
    pilot.pedal, pilot.active = 1, False
    yield from pilot.glide(-1.5 + 0j, CLEAR, 0.3)


def shove_the_nucleus(pilot: Pilot) -> Script:
    lens = pilot.field.lens
    for _ in range(8):
        if lens.dialysis < 0.8:
            yield from pilot.reach(1.9 + 0j, tool="phaco")
            yield from pilot.glide(pilot.place, -4.6, 0.07)
            yield from pilot.glide(-2 + 0j, -4.6, 0.2)
            yield from pilot.glide(pilot.place, CLEAR, 0.07)


def lever_at_full_power(pilot: Pilot) -> Script:
    yield from pilot.reach(3.1 + 2.9j, CLEAR - 0.1, "phaco")
    pilot.pedal, pilot.active = 3, True
    yield from pilot.wait(2.5, lambda: pilot.field.wounds["main"].burn > 0.8)
    pilot.pedal, pilot.active = 1, False


def inject_askew(pilot: Pilot) -> Script:
    yield from surgeon.inject(pilot, 2.9 + 1.9j)


def use(pilot: Pilot, tool: str, place: complex, height: float, until: Callable[[], object]) -> Script:
    yield from pilot.take(tool, place, max(height, CLEAR))
    yield from pilot.glide(place, height, 0.15)
    pilot.active = True
    yield from pilot.wait(1.5, until)
    pilot.active = False
    yield from pilot.glide(place, max(height, CLEAR), 0.15)
    pilot.tool = None


def seal(pilot: Pilot) -> Script:
    yield from use(
        pilot, "cannula", anatomy.WOUND_RADIUS - 1.1 + 0j, -2.45, lambda: pilot.field.wounds["main"].sealed == 1
    )


def reposit(pilot: Pilot) -> Script:
    yield from use(pilot, "cannula", -1.5 + 0j, CLEAR, lambda: pilot.field.iris.reposited)


def support(pilot: Pilot) -> Script:
    yield from use(pilot, "inserter", -1 + 0j, -3.1, lambda: pilot.field.lens.ring == 1)


def clear_vitreous(pilot: Pilot) -> Script:
    posterior = pilot.field.posterior
    yield from use(pilot, "cannula", 0j, -3.5, lambda: posterior.plugged)
    yield from use(pilot, "vitrector", 0j, -4.5, lambda: posterior.cleared)


def recentre(pilot: Pilot) -> Script:
    yield from pilot.take("cannula", pilot.from_eye(pilot.field.implant_offset))
    yield from pilot.wait(1.5, lambda: pilot.field.implant.unfolded == 1)
    yield from pilot.glide(pilot.place, -4.1, 0.2)
    yield from pilot.glide(pilot.place - pilot.from_eye(pilot.field.implant_offset), -4.1, 0.5)
    yield from pilot.glide(pilot.place, CLEAR, 0.2)


def go_on_pulling(pilot: Pilot) -> Script:
    for _ in range(3):
        yield from drag_flap(pilot, lambda: False)
        if not pilot.field.rhexis.is_over:
            yield from surgeon.grasp(pilot)


class Complication(NamedTuple):
    """The mistake comes before the phase's own work, or if it is `late`, after it. Both take some more seconds."""

    phase: str
    mistake: Callable[[Pilot], Script]
    seconds: float
    rescue: Callable[[Pilot], Script]
    rescue_seconds: float
    late: bool = False
    neglect: Callable[[Pilot], Script] | None = None  # what the surgeon does instead of the rescue

    def script(self, pilot: Pilot, rescued: bool) -> Script:
        if self.late:
            yield from surgeon.TECHNIQUES[self.phase](pilot)
        yield from self.mistake(pilot)
        if then := self.rescue if rescued else self.neglect:
            yield from then(pilot)
        if not self.late:
            yield from surgeon.TECHNIQUES[self.phase](pilot)


PHACO = "phacoemulsification"
COMPLICATIONS = {
    "leaking_wound": Complication("incision", stab_quickly, 0, seal, 1.5),
    "runaway_tear": Complication("capsulorhexis", pull_outward, 0, pull_back, 2.5, neglect=go_on_pulling),
    "iris_damage": Complication(PHACO, catch_the_iris, 1.5, reposit, 2),
    "wound_burn": Complication(PHACO, lever_at_full_power, 2.2, seal, 2.5),
    "zonular_dialysis": Complication(PHACO, shove_the_nucleus, 3, support, 2.5),
    "posterior_capsule_rupture": Complication(PHACO, chase_the_last_piece, 1.5, clear_vitreous, 3.5, late=True),
    "dropped_nucleus": Complication(PHACO, sculpt_through, -1.5, clear_vitreous, 3.5),
    "decentred_implant": Complication("implantation", inject_askew, 0, recentre, 2),
}
