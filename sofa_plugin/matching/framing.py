"""How a clinic frames the eye: the microscope's zoom, aim and roll, and the lids and incisions that go with them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sofa_plugin.matching.classes import INSTRUMENT, SCLERA, SKIN
from sofa_plugin.matching.eyes import Eye
from sofa_plugin.matching.ranges import Range, around, spanning
from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.lids import Lids
from sofa_plugin.scenes.eye.patient import NUMBERS
from sofa_plugin.simulator.microscope import FIELD, LIMITS
from surreal_native import InputError

# How far the limbus moves for each degree of gaze, in millimetres.
GAZE = math.radians(float(anatomy.cornea_height(anatomy.LIMBUS_RADIUS)) - anatomy.GLOBE_CENTRE)
MOST_GAZE = 9
CONSTRICTION = 0.6  # other patients dilate less well more often than better


class Opening(NamedTuple):
    """The scene's lids, laid over those of the video."""

    roll: float  # degrees
    wide: float
    high: float
    gaze: complex  # from their middle to that of the cornea, in millimetres along their axes


def fit_framing(surgeries: Sequence[Sequence[Eye]]) -> tuple[dict[str, Range], dict[str, Range]]:
    """The ranges of the microscope, and those of the patients."""
    eyes = [eye for surgery in surgeries for eye in surgery]
    zooms = np.array([FIELD * eye.scale / len(eye.image) for eye in eyes])
    least, _, most = LIMITS["zoom"]
    if not 0.85 * least < (zoom := np.median(zooms)) < 1.15 * most:
        raise InputError(
            f"the cornea spans {zoom * 2 * anatomy.LIMBUS_RADIUS / FIELD:.0%} of the image's height, which is a zoom of"
            f" {zoom:.1f}. The scene's microscope goes from {least} to {most}: crop the video, or take another"
        )
    openings = [fit_opening(surgery) for surgery in surgeries]
    incisions = [fit_incision(surgery) for surgery in surgeries]
    # The lids look much the same upside down. The surgeon's hands tell which way is up.
    rolls, directions = [], []
    for opening, incision in zip(openings, incisions):
        direction = (incision + opening.roll + 180) % 360 - 180 if incision is not None else -75
        rolls.append(opening.roll + (180 if direction > 0 else 0))
        directions.append(direction - (180 if direction > 0 else 0))
    rolls = list(np.unwrap(rolls, period=360))
    gazes = np.array([x.gaze * np.exp(1j * np.radians(roll - x.roll)) for x, roll in zip(openings, rolls)]) / GAZE
    # The aim is taken from the middle of the lids, where the scene's origin is.
    shift = np.mean([x.gaze * np.exp(-1j * np.radians(x.roll)) for x in openings])
    aims = np.array([eye.millimetres(eye.middle, eye.limbus.centre) for eye in eyes]) + shift
    drift = float(np.clip(abs(aims - aims.mean()).mean(), 0.3, 4))
    moving = 0.12 * drift**2 + (4 * GAZE) ** 2 / 3  # the variance that drift and gaze add
    microscope = {
        "zoom": spanning(zooms, 0.12 * zoom, (least, most)),
        "aim_x": spanning(aims.real, 0.6, (-20, 20), moving),
        "aim_y": spanning(aims.imag, 0.6, (-20, 20), moving),
        "roll": spanning(rolls, 10, (-360, 360)),
        "drift": around(0.7 * drift, 0.4 * drift, (0, 10)),
    }
    pupils = [2 * eye.pupil.radius / eye.scale for eye in eyes]
    narrowest, widest = spanning(pupils, 0.7, NUMBERS["pupil"][:2])
    patients = {
        "pupil": (max(narrowest - CONSTRICTION, NUMBERS["pupil"][0]), widest),
        "lids_wide": spanning([x.wide for x in openings], 0.07, NUMBERS["lids_wide"][:2]),
        "lids_high": spanning([x.high for x in openings], 0.09, NUMBERS["lids_high"][:2]),
        "gaze_x": spanning(gazes.real, 4, (-15, 15)),
        "gaze_y": spanning(gazes.imag, 4, (-15, 15)),
        "incision": spanning(np.clip(directions, -130, -50), 18, NUMBERS["incision"][:2]),
        "side_port": (55, 100),
    }
    return microscope, patients


def sampled(eyes: Sequence[Eye], across: int) -> tuple[Any, Any]:
    """About so many pixels down each frame: where each is from the middle of the cornea, and its class."""
    steps = [max(len(eye.image) // across, 1) for eye in eyes]
    places = [eye.millimetres(eye.grid(step), eye.limbus.centre).ravel() for eye, step in zip(eyes, steps)]
    return np.concatenate(places), np.concatenate([eye.mask[::step, ::step].ravel() for eye, step in zip(eyes, steps)])


def fit_opening(eyes: Sequence[Eye]) -> Opening:
    """The lids that part skin from sclera best. Where the video shows little of them, they stay the usual ones."""
    places, classes = sampled(eyes[:: max(len(eyes) // 16, 1)], 24)
    known = np.isin(classes, (SKIN, SCLERA))
    places, is_skin = places[known], classes[known] == SKIN

    def misfit(values: Any) -> float:
        roll, wide, high, x, y = values
        own = places * np.exp(1j * roll) + complex(x, y)
        outside = expit((abs(own) - Lids(wide, high).margin(np.angle(own))) / 0.6)
        unusual = 0.01 * roll**2 + 0.1 * ((wide - 1) ** 2 + (high - 1) ** 2) + 0.001 * (x * x + y * y)
        return float(np.mean((outside - is_skin) ** 2) + (outside.mean() - is_skin.mean()) ** 2 + unusual)

    reach = (-MOST_GAZE * GAZE, MOST_GAZE * GAZE)
    bounds = [(-1.7, 1.7), NUMBERS["lids_wide"][:2], NUMBERS["lids_high"][:2], reach, reach]
    best = min((minimize(misfit, [roll, 1, 1, 0, 0], bounds=bounds) for roll in (-1, 0, 1)), key=lambda fit: fit.fun)
    roll, wide, high, x, y = best.x
    return Opening(math.degrees(roll), wide, high, complex(x, y))


def fit_incision(eyes: Sequence[Eye]) -> float | None:
    """The direction in the image, in degrees, in which instruments cross the limbus most."""
    places, classes = sampled(eyes, 96)
    crossing = places[(classes == INSTRUMENT) & (abs(abs(places) - anatomy.LIMBUS_RADIUS) < 1)]
    if len(crossing) < 2 * len(eyes):
        return None
    directions = np.arange(-180, 180, 5)
    nearness = np.exp(20 * np.cos(np.radians(directions)[:, None] - np.angle(crossing)) - 20)
    return float(directions[nearness.sum(1).argmax()])
