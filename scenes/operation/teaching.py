"""Hints that answer to the mistake at hand, and guides to draw over the field."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..eye.capsule import RHEXIS
from ..eye.meshes import Array
from ..eye.nucleus import THIN
from ..eye.rhexis import LONGEST_FLAP, NEEDLE, RAISED, SAFE
from .events import CENTRED, on_the_lens
from .field import Field
from .fluidics import BURNING
from .phaco import SHAVING


def hint(field: Field, phase: str, events: Mapping[str, object]) -> str | None:
    """The most urgent. With None, the phase's own will do."""
    return next((text for applies, text in (*dangers(field, events), *next_steps(field, phase)) if applies), None)


def dangers(field: Field, events: Mapping[str, object]) -> Iterator[tuple[object, str]]:
    main, machine, posterior = field.hands["main"], field.fluidics, field.posterior
    ruptured = posterior.hole is not None
    yield (
        ruptured and not posterior.plugged,
        "The capsule has ruptured. Take the cannula (Y), and press to plug the hole.",
    )
    yield posterior.vitreous, "Take the vitrector (Y), and press in the pupil until the vitreous is gone."
    yield machine.temperature > BURNING - 10, "The wound is getting hot. Let go, and straighten the handpiece."
    near_the_floor = main.inside and main.tip[2] < field.floor(complex(*main.tip[:2])) + 0.6
    yield near_the_floor, "The tip is at the back of the capsule. Come up (X)."
    yield abs(field.phaco.drag) > 0.7, "You are dragging the lens. Move no faster than the tip cuts."
    yield field.leak > 0.35, "The wound leaks. Take the cannula (Y), and press with its tip 1 mm into the wound."
    yield (
        "zonular_dialysis" in events and field.lens.ring < 1,
        "The zonule has torn. Take the inserter (Y), and press in the bag.",
    )
    yield (
        "iris_damage" in events and not field.iris.reposited,
        "The iris is torn. Take the cannula (Y), and press to put it back.",
    )
    yield main.inside and abs(main.swing) > 0.65, "You are levering the wound open. Keep nearer to the middle."


def next_steps(field: Field, phase: str) -> Iterator[tuple[object, str]]:
    rhexis, nucleus, main = field.rhexis, field.nucleus, field.hands["main"]
    if phase == "incision":
        yield field.wounds["main"].tunnel < 1.85, "That is too fast: the tunnel is getting short."
    elif phase == "capsulorhexis":
        yield (
            rhexis.running,
            "The tear is running out. Let go, grasp at the mark, and pull backward and toward the middle.",
        )
        yield (
            field.fluidics.bulge > 0.3,
            "The chamber is shallow, so the tear will run out. Refill it with the cannula (Y).",
        )
        if rhexis.held is not None:
            yield abs(rhexis.front - rhexis.held) > LONGEST_FLAP - 0.3, "Let go, and grasp again at the mark."
            pulled = rhexis.unevenness > 0.12 or abs(rhexis.front) > SAFE - 0.2
            yield pulled, "The tear is pulling outward. Lead the flap a little inside the ring."
            yield True, "Lead the flap along the ring, ahead of the tear."
        yield main.tool == "forceps", "Press at the mark to grasp the flap."
        yield rhexis.length >= NEEDLE - 0.1, "Let go. The forceps will take over."
    elif phase == "phacoemulsification":
        yield field.phaco.held is not None, "Keep the piece in the middle, and press until it is gone."
        yield (nucleus.volumes * nucleus.free()).any(), "Press at a piece to draw it to the middle."
        deep = nucleus.grooves_across().min() < THIN
        yield deep, "Press, and hold still in the middle of the groove: the second hand will crack it."
        yield field.phaco.buried(main) > SHAVING, "The tip is buried. Come up, and shave layer by layer."
        yield nucleus.cracks.any(), "Shave a second groove along the line, across the first."
    elif phase == "irrigation_aspiration":
        yield main.inside and field.fluidics.pump and main.tip[2] > -3.9, "Go deeper: the cortex lines the bag."
    elif phase == "implantation" and field.implant.delivered == 1:
        off = abs(field.implant_offset) > CENTRED
        yield off, "The implant is off centre. Take the cannula (Y), press on it, and push it to the middle."


def circle(middle: complex, radius: float) -> Array:
    return on_the_lens(middle + radius * np.exp(2j * np.pi * np.arange(41) / 40))


def guides(field: Field, phase: str) -> Iterator[Array]:
    main, rhexis = field.hands["main"], field.rhexis
    if phase in ("incision", "implantation"):
        yield np.array([main.along(-2), main.along(3.2)])
    elif phase == "capsulorhexis":
        yield circle(0, min(RHEXIS, field.iris.radius - 0.2))
        if rhexis.length >= RAISED and rhexis.held is None:
            yield circle(rhexis.behind(0.6), 0.25)
    elif phase == "phacoemulsification" and not field.nucleus.free().all():
        yield on_the_lens(field.axis * np.array([-2.1, 2.1]))
