"""A clinic's lamp: the spot that it lights, its images on the cornea, and the red reflex that it gives."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from scipy.optimize import least_squares

from sofa_plugin.matching.classes import INSTRUMENT, PUPIL, SCLERA, SKIN
from sofa_plugin.matching.eyes import Eye
from sofa_plugin.matching.ranges import Range, around, spanning
from sofa_plugin.scenes.eye.meshes import smoothstep
from surreal_native.style.clinic import MAX_REFLECTIONS

REACH, DENSITY = 1.2, 40  # of the patch about the brightest reflection: millimetres, and pixels to each


def light(places: Any, diameter: float, ambient: float) -> Any:
    """What the scene's lamp.vert gives in green, at these places from the middle of the spot."""
    square = abs(2 * places / diameter) ** 2
    spot = smoothstep(0, 0.59, 1.15 - square) * (1 - 0.3 * square)
    return spot + ambient * (1 - spot) / np.maximum(0.6 + 0.4 * square, 1)


def fit_lamp(eyes: Sequence[Eye]) -> dict[str, Range]:
    """The spot is found from how sclera and skin darken toward the image's edges."""
    samples = []
    for eye in eyes:
        step = max(len(eye.image) // 24, 1)
        classes = eye.whole[::step, ::step]
        own = np.isin(classes, (SKIN, SCLERA))
        places = eye.millimetres(eye.grid(step), eye.middle)[own]
        samples.append((places, classes[own] == SKIN, eye.image[::step, ::step, 1][own] / 255))
    places, is_skin, seen = map(np.concatenate, zip(*samples))

    def misfit(values: Any) -> Any:
        x, y, diameter, ambient, sclera, skin = values
        lit = sclera * np.where(is_skin, skin, 1) * light(places - complex(x, y), diameter, ambient)
        return np.minimum(lit, 0.92) - seen

    bounds = [-5, -5, 10, 0.1, 0.05, 0.55], [5, 5, 60, 0.5, 2, 0.9]
    fits = (least_squares(misfit, [0, 0, size, 0.2, 0.7, 0.7], bounds=bounds, max_nfev=30) for size in (20, 45))
    x, y, diameter, ambient = min(fits, key=lambda fit: fit.cost).x[:4]
    brightness = np.array([np.percentile(eye.image[..., 1][eye.whole == SCLERA], 80) for eye in eyes]) + 1
    return {
        "spot": around(diameter, 0.07 * diameter, (8, 60)),
        "spot_x": around(x, 0.5, (-30, 30)),
        "spot_y": around(y, 0.5, (-30, 30)),
        "ambient": around(ambient, 0.15 * ambient, (0, 1)),
        "lamp": spanning(brightness / brightness.mean(), 0.06, (0.88, 1.1)),
        "reflex": spanning([red_reflex(eye) for eye in eyes], 0.15, (0, 1)),
    }


def red_reflex(eye: Eye) -> float:
    """From 0 to 1, by how much redder than the sclera the pupil is."""
    pupil, sclera = eye.colour(PUPIL), eye.colour(SCLERA)
    return float(np.interp(pupil[0] / pupil[1] / (sclera[0] / sclera[1]), [0.8, 2.1], [0, 1]))


def fit_reflections(eyes: Sequence[Eye]) -> list[tuple[float, float, float]]:
    """Their pattern moves with the gaze, so the frames are laid over each other at the brightest one.

    The pattern is put in the middle of the cornea. It is empty if the video shows none.
    """
    side = round(2 * REACH * DENSITY)
    patches = []
    for eye in eyes:
        white = eye.image.min(2).astype(np.float32)
        central = (abs(eye.grid() - eye.limbus.centre) < 0.55 * eye.limbus.radius) & (eye.whole != INSTRUMENT)
        standing_out = cv2.GaussianBlur(white, (0, 0), 0.1 * eye.scale) * central
        y, x = np.unravel_index(standing_out.argmax(), white.shape)
        zoom = DENSITY / eye.scale
        placing = np.array([[zoom, 0, side / 2 - zoom * x], [0, zoom, side / 2 - zoom * y]])
        patch = cv2.warpAffine(white, placing, (side, side))
        if (peak := white[y, x] - np.median(patch)) > 50:
            patches.append(((patch - np.median(patch)) / peak).clip(0, 1))
    if len(patches) < len(eyes) / 3:
        return []
    pattern = cv2.GaussianBlur(np.mean(patches, 0, np.float32), (0, 0), 1)
    is_peak = (pattern == cv2.dilate(pattern, np.ones((9, 9), np.uint8))) & (pattern > 0.25)
    peaks = np.argwhere(is_peak)[np.argsort(-pattern[is_peak])][:MAX_REFLECTIONS]
    if not len(peaks):
        return []
    pixels = np.indices(pattern.shape).transpose(1, 2, 0)
    nearest = np.linalg.norm(pixels[:, :, None] - peaks, axis=3).argmin(2)
    found = []
    for number, peak in enumerate(peaks):
        height = pattern[tuple(peak)]
        area = np.count_nonzero((nearest == number) & (pattern > 0.6 * height)) * height  # wandering spreads it
        down, across = (peak - peaks.mean(0)) / DENSITY
        radius = np.clip(0.85 * np.sqrt(area / np.pi) / DENSITY, 0.05, 0.25)
        found.append((round(float(across), 3), round(float(-down), 3), round(float(radius), 3)))
    return found
