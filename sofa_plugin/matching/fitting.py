"""The steps from frames of real eyes to a whole style, and how close that comes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np

import surreal_native as sn
from sofa_plugin.matching.camera import fit_camera, fit_sharpening, fit_tone
from sofa_plugin.matching.classes import NAMES, TISSUES, cores
from sofa_plugin.matching.eyes import Eye
from sofa_plugin.matching.framing import fit_framing
from sofa_plugin.matching.lamp import fit_lamp, fit_reflections
from sofa_plugin.matching.population import as_filmed, classes_of, finished, render_population, toned
from sofa_plugin.matching.ranges import around
from sofa_plugin.matching.vessels import fit_vessels
from surreal_native.style.fitting import MIN_PIXELS
from surreal_native.style.population import Labelled, Solver

HEIGHT = 360  # at which renders and real frames are compared
APERTURE = 12  # for each unit of zoom. A video does not tell it; this blurs what is 5 mm out of focus noticeably


class Match(NamedTuple):
    style: sn.Style
    real: list[Labelled]  # both at the same height
    matched: list[Labelled]


def fit_statistics(surgeries: Sequence[Sequence[Eye]], credit: str, progress: sn.Progress | None) -> sn.Style:
    eyes = [eye for surgery in surgeries for eye in surgery]
    masks = [cores(eye.mask) for eye in eyes]
    pixels = sum(np.bincount(mask.ravel(), minlength=len(NAMES) + 1) for mask in masks)
    classes = {value: name for value, name in NAMES.items() if np.asarray(pixels)[value] >= MIN_PIXELS}
    names = [f"frame{number}" for number in range(1, len(eyes) + 1)]
    groups = (
        [f"surgery{number}" for number, own in enumerate(surgeries, 1) for _ in own] if len(surgeries) > 1 else None
    )
    images = [eye.image for eye in eyes]
    return sn.Style.fit(images, masks, classes, names=names, groups=groups, credit=credit, progress=progress)


def measure_clinic(surgeries: Sequence[Sequence[Eye]]) -> sn.Clinic:
    """All that the video tells without a render to compare it with."""
    eyes = [eye for surgery in surgeries for eye in surgery]
    microscope, patients = fit_framing(surgeries)
    microscope |= fit_lamp(eyes) | {"focus_height": (-2.5, 0.5)}
    patients["vessels"] = fit_vessels(eyes)
    aperture = APERTURE * float(np.mean(microscope["zoom"]))
    camera = fit_camera(eyes) | {"aperture": around(aperture, 0.4 * aperture, (0, 400))}
    aspect = float(np.clip(np.median([eye.image.shape[1] / len(eye.image) for eye in eyes]), 0.25, 4))
    return sn.Clinic(microscope, fit_reflections(eyes), round(aspect, 4), camera, patients=patients)


def fit_colours(style: sn.Style, clinic: sn.Clinic, eyes: Sequence[Eye], progress: sn.Progress | None) -> Match:
    """Adds the clinic to the style, with the tone curves and the fixed maps that take the scene to these frames."""
    real = [scaled(eye) for eye in eyes]
    size = round(np.median([image.shape[1] for image, _ in real])), HEIGHT
    population = render_population(replace(style, clinic=clinic), size, progress)
    masks = [classes_of(frame) for frame in population]
    # A class that the video hardly shows, as the skin may be at a high zoom, is left to the camera.
    tissues = {x: name for x, name in TISSUES.items() if name in style.classes and any(x in mask for mask in masks)}
    clinic = replace(clinic, tone=fit_tone([(x.raw, mask) for x, mask in zip(population, masks)], real, tissues))
    sharp = [(toned(x, clinic), mask) for x, mask in zip(population[::3], masks[::3])]
    sharpen = fit_sharpening(sharp, real, usual_optics(clinic))
    clinic = replace(clinic, camera={**clinic.camera, "sharpen": sharpen})
    filmed = [(as_filmed(frame, clinic), mask) for frame, mask in zip(population, masks)]
    style = replace(style, clinic=replace(clinic, maps=Solver(filmed, real, tissues).maps()))
    return Match(style, real, [(frame.stylized, mask) for frame, mask in zip(finished(population, style), masks)])


def usual_optics(clinic: sn.Clinic) -> sn.Optics:
    middles = {name: (sum(ends) / 2,) * 2 for name, ends in clinic.camera.items() if name != "aperture"}
    return replace(clinic, camera=middles).optics_of(0, HEIGHT)


def scaled(eye: Eye) -> Labelled:
    """With a class for all but text, also where that is unsure, as a render has its borders and shadows too."""
    mask = np.where(eye.overlay, 0, eye.whole).astype(np.uint8)
    size = round(eye.image.shape[1] * HEIGHT / len(eye.image)), HEIGHT
    small = np.asarray(cv2.resize(eye.image, size, interpolation=cv2.INTER_AREA), np.uint8)
    return small, np.asarray(cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)


def closeness(match: Match) -> dict[str, dict[str, Any]]:
    """Each class's mean share of the image and its mean colour, in the video and in the matched frames."""

    def measured(frames: Sequence[Labelled], value: int) -> tuple[float, list[int] | None]:
        pixels = np.concatenate([image[::2, ::2][mask[::2, ::2] == value] for image, mask in frames])
        area = round(float(np.mean([np.mean(mask == value) for _, mask in frames])), 4)
        return area, pixels.mean(0).round().astype(int).tolist() if area >= 0.001 else None

    keys = ("real_area", "real_colour", "matched_area", "matched_colour")
    return {name: dict(zip(keys, (*measured(match.real, x), *measured(match.matched, x)))) for x, name in NAMES.items()}
