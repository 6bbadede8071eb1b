"""A clinic's camera: its blur, sharpening and noise, and the tone curves that take the scene's colours to its own."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import least_squares
from scipy.special import erf

from sofa_plugin.matching.classes import INSTRUMENT, IRIS, PUPIL, SCLERA, SKIN, cores
from sofa_plugin.matching.eyes import Eye
from sofa_plugin.matching.ranges import Range, around, spanning
from surreal_native import Optics
from surreal_native.style.clinic import REFERENCE_HEIGHT
from surreal_native.style.population import Labelled

REACH = 9  # pixels of the reference height, to each side of an edge
KNOTS = 33
NOISE_FILTER = np.outer([1, -2, 1], [1, -2, 1]) / 6  # Immerkaer's: blind to ramps, and with a gain of 1 for noise
SAY = {SKIN: 1, SCLERA: 1.5, IRIS: 0.4, PUPIL: 0.4}  # in the tone. The last two tell more of the patient
OWN_BLUR = 0.7  # of the pupil's edge itself and of measuring it, in pixels of the reference height
USUAL_BLUR = 1.4
LEAST_BLUR = 1.2  # a camera's sharpening can hide more, but with less the render's edges are jagged
MOST_SHARPENING = 1.5
COMPRESSION = 12  # about what a recorder takes. A frame that was scaled or stored again does not tell it


def fit_camera(eyes: Sequence[Eye]) -> dict[str, Range]:
    blurs = [blur for eye in eyes if (blur := edge_blur(eye)) is not None] or [USUAL_BLUR]
    sharpest = max(float(np.percentile(blurs, 10)), LEAST_BLUR)  # in the others the pupil is out of focus, or moves
    whites = np.array([eye.colour(SCLERA) for eye in eyes])
    casts = whites / whites[:, 1:2] / (whites / whites[:, 1:2]).mean(0)
    return {
        "blur": around(sharpest, 0.35 * sharpest, (0.3, 8)),
        "grain": spanning(before_compression([noise(eye) for eye in eyes]), 0.4, (0, 24)),
        "compression": around(COMPRESSION, 4, (0, 50)),
        "gamma": (0.95, 1.05),
        "red": spanning(casts[:, 0], 0.03, (0.95, 1.05)),
        "blue": spanning(casts[:, 2], 0.05, (0.93, 1.07)),
    }


def noise(eye: Eye) -> float:
    """Its standard deviation in the smoothest tissue, as white noise at the reference height.

    It is measured at half that height, as compression leaves only the coarser part of it.
    """
    scale = min(REFERENCE_HEIGHT / 2 / len(eye.image), 1)
    image = cv2.resize(eye.image.astype(np.float32), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    classes = cv2.resize(eye.whole, image.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return min(deviation(image, classes == x) for x in (SCLERA, PUPIL)) * REFERENCE_HEIGHT / len(image)


def deviation(image: Any, region: Any = ...) -> float:
    residue = abs(cv2.filter2D(image, -1, NOISE_FILTER))[region]
    # The mean of the quieter half of a normal variable's sizes is 0.325 σ. Its median would be a whole number.
    return float(np.sort(residue, None)[: residue.size // 2].mean() / 0.325)


def before_compression(noises: Sequence[float]) -> Any:
    """For each, the grain of which compression leaves that much in a smooth image."""
    ramp = np.add.outer(np.linspace(60, 120, 128), np.linspace(0, 40, 128))[..., None].repeat(3, 2).astype(np.uint8)
    grains = np.geomspace(1, 64, 19)
    stored = (Optics(grain=x, compression=COMPRESSION)(ramp).astype(np.float32) for x in grains)
    left = [2 * deviation(cv2.resize(x, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)) for x in stored]
    return np.interp(noises, np.maximum.accumulate(left), grains)


def edge_blur(eye: Eye) -> float | None:
    """The σ of the pupil's edge where that is strongest, in pixels of the reference height. None if it is faint."""
    pixel = len(eye.image) / REFERENCE_HEIGHT
    search = round(0.12 * eye.pupil.radius / pixel) + REACH
    radii = eye.pupil.radius + pixel * np.arange(-search, search + 1)
    rays = eye.pupil.centre + np.exp(2j * np.pi * np.arange(180) / 180)[:, None] * radii
    x, y = rays.real.astype(np.float32), rays.imag.astype(np.float32)
    classes = cv2.remap(eye.whole, x, y, cv2.INTER_NEAREST)
    clear = ~np.isin(classes, (0, INSTRUMENT)).any(1)
    lines = cv2.remap(eye.image.astype(np.float32), x, y, cv2.INTER_CUBIC)[clear]
    profiles = []
    for line in lines:
        smooth = gaussian_filter1d(line, 2, 0, order=1)  # or noise would choose the place, and sharpen the edge
        slopes = np.linalg.norm(smooth[REACH:-REACH], axis=1)
        part = line[slopes.argmax() :][: 2 * REACH + 1]
        step = part[-1] - part[0]
        if (contrast := np.linalg.norm(step)) > 30:
            profiles.append((contrast, (part - part[0]) @ step / contrast**2))
    strongest = sorted(profiles, key=lambda profile: -profile[0])[:60]
    if len(strongest) < 20:
        return None
    edge = np.median([profile for _, profile in strongest], 0)
    # How much of the rise over 10 pixels comes within 2. Farther out, the iris's own shading would count as blur.
    share = (edge[REACH + 1] - edge[REACH - 1]) / max(edge[REACH + 5] - edge[REACH - 5], 0.1)
    sigmas = np.geomspace(8, 0.4, 60)
    sigma = np.interp(share, erf(1 / sigmas / 2**0.5) / erf(5 / sigmas / 2**0.5), sigmas)
    return float(max(sigma**2 - OWN_BLUR**2, 0.1) ** 0.5)


def fit_sharpening(renders: Sequence[Labelled], real: Sequence[Labelled], lens: Optics) -> Range:
    """The amount that gives fine detail its real strength beside coarser detail. The renders have no optics yet."""

    def fineness(frames: Sequence[Labelled]) -> float:
        bands = np.zeros(2)
        for image, mask in frames:
            fine, *coarser = (cv2.GaussianBlur(image[..., 1].astype(np.float32), (0, 0), x) for x in (0.5, 1, 2.5, 5))
            textured = np.isin(cores(mask.astype(np.uint8)), (SCLERA, IRIS))
            bands += [abs(band)[textured].sum() for band in (fine - coarser[0], coarser[1] - coarser[2])]
        return float(bands[0] / bands[1])

    amounts = np.linspace(0, MOST_SHARPENING, 4)
    reached = [fineness([(replace(lens, sharpen=x)(image), mask) for image, mask in renders]) for x in amounts]
    amount = float(np.interp(fineness(real), reached, amounts))
    return around(amount, 0.25 * amount, (0, 4))


def fit_tone(renders: Sequence[Labelled], real: Sequence[Labelled], tissues: Collection[int]) -> list[list[float]]:
    """For each channel, a smooth curve that gives each tissue's levels about the video's distribution."""

    def quantiles(frames: Sequence[Labelled]) -> Any:
        pixels = [np.concatenate([x[::4, ::4][own[::4, ::4] == value] for x, own in frames]) for value in tissues]
        return np.concatenate([np.percentile(own, np.linspace(3, 97, 12), 0) for own in pixels]) / 255

    def curve(values: Any, levels: Any) -> Any:
        gain, gamma, toe, floor = values
        rising = np.logaddexp(60 * (gain * levels**gamma - toe), 60 * floor) / 60
        return rising / (1 + rising**12) ** (1 / 12)

    def misfit(values: Any, channel: int) -> Any:
        return np.append(weights * (curve(values, source[:, channel]) - target[:, channel]), 0.15 * (values[1] - 1.1))

    source, target = quantiles(renders), quantiles(real)
    weights = np.repeat([SAY[value] for value in tissues], 12)
    levels, curves = np.linspace(0, 1, KNOTS), []
    for channel in range(3):
        bounds = [0.1, 0.5, -0.1, 0], [3, 2.2, 0.25, 0.2]
        fitted = curve(least_squares(misfit, [1, 1, 0.01, 0.01], bounds=bounds, args=(channel,)).x, levels)
        # Only the lamp's reflections lie above the tissue's levels, and they saturate any sensor.
        curves.append((fitted + (1 - fitted) * np.interp(levels, [0.82, 1], [0, 1])).round(4).tolist())
    return curves
