"""The complications and their rescues, as the eye shows them."""

from collections.abc import Collection, Iterator

import numpy as np

from ..eye import anatomy
from ..eye.meshes import Array
from .field import Field

DECENTRED, CENTRED = 0.7, 0.4


def at(place: complex, height: float | Array) -> Array:
    return np.array([place.real, place.imag, height], float)


def on_the_lens(places: complex | Array) -> Array:
    return np.stack([np.real(places), np.imag(places), anatomy.lens_front(np.abs(places))], -1)


def standing(field: Field, earlier: Collection[str]) -> Iterator[tuple[str, Array]]:
    """The name and the place of each that holds now. A rescue needs its complication among the `earlier` ones."""
    rhexis, lens, posterior, iris = field.rhexis, field.lens, field.posterior, field.iris
    for name, wound in field.wounds.items():
        port = field.hands[name].port
        if wound.is_badly_cut:
            yield "leaking_wound", port
        if wound.burn:
            yield "wound_burn", port
        if (wound.is_badly_cut or wound.burn) and wound.sealed > 0.95:
            yield "wound_sealed", port
    if field.puncture is not None:
        yield "lens_puncture", on_the_lens(field.puncture)
    if rhexis.running:
        yield "runaway_tear", on_the_lens(rhexis.front)
    if rhexis.lost:
        yield "radial_tear", on_the_lens(rhexis.front)
    elif "runaway_tear" in earlier and not rhexis.running:
        yield "tear_rescued", on_the_lens(rhexis.front)
    if iris.damage.max() > 0.3:
        yield "iris_damage", at(iris.worst, anatomy.iris_height(abs(iris.worst)))
        if iris.reposited:
            yield "iris_reposited", at(iris.worst, anatomy.iris_height(abs(iris.worst)))
    if lens.dialysis > 0.25:
        yield "zonular_dialysis", on_the_lens(lens.torn_side * 4)
        if lens.ring == 1:
            yield "tension_ring", on_the_lens(lens.torn_side * 4)
    if posterior.hole is not None:
        hole = at(posterior.hole, anatomy.lens_back(abs(posterior.hole)))
        yield "posterior_capsule_rupture", hole
        if field.nucleus.dropped.any():
            yield "dropped_nucleus", hole
        if posterior.plugged:
            yield "rupture_plugged", hole
        if posterior.cleared:
            yield "vitreous_cleared", hole
    if field.implant.unfolded == 1:
        offset = field.implant_offset
        if abs(offset) > DECENTRED:
            yield "decentred_implant", at(offset, anatomy.LENS_EQUATOR)
        elif "decentred_implant" in earlier and abs(offset) < CENTRED:
            yield "implant_centred", at(offset, anatomy.LENS_EQUATOR)
