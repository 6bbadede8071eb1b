"""How visible a surgical field is, without a reference image, and what spoils it most."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from surreal_native.backend.arrays import Floats, as_frame, as_label_map
from surreal_native.backend.choice import Backend, choose
from surreal_native.backend.classes import ClassTable, as_classes
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import in_class, nonzero
from surreal_native.vision.exposure import quantile
from surreal_native.vision.planes_python import gaussian
from surreal_native.vision.smoke import find_veil
from surreal_native.vision.survey import Survey, resized

GOOD = 0.72  # a part that is below this is named as the cause


@dataclass(frozen=True)
class Visibility:
    """How well a field can be seen. Each number is from 0 to 1, and higher is better.

    Attributes:
        score: the product of the five parts.
        sharpness: falls with blur.
        naturalness: of the exposure. It falls with darkness, and with glare.
        contrast: of vessels and edges, against the field's brightness.
        clarity: the share of the light that no haze or smoke veils.
        cleanness: falls with noise.
        cause: the main one of a low score: "blur", "darkness", "glare", "haze or smoke", "noise" or "low contrast".
            It is "" if nothing is much amiss.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> seen = sn.visibility(np.zeros((48, 64, 3), np.uint8))
        >>> seen.score, seen.cause
        (0.0, 'darkness')
    """

    score: float
    sharpness: float
    naturalness: float
    contrast: float
    clarity: float
    cleanness: float
    cause: str = ""


@follows_input
def visibility(frame: ArrayLike, mask: ArrayLike | None = None, *, backend: Backend = "auto") -> Visibility:
    """Scores how well a surgical field can be seen, from 0 to 1, without a reference image.

    The score falls with noise, blur, haze, smoke, darkness and glare. Only the field of view counts, and its middle
    most, so a black border hardly moves the score. Neither does the frame's size, from a height of 180 pixels up.

    Args:
        frame: a uint8 (H, W, 3) RGB image.
        mask: bool or integer (H, W). Only its nonzero pixels count; if it has none, all numbers are 0.
        backend: where it runs; see `Backend`.

    Returns:
        The score, its five parts, and the main cause of a low score.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.full((96, 128, 3), (150, 20, 20), np.uint8)
        >>> frame[:, ::16] = frame[::16] = 230, 150, 130
        >>> sn.visibility(sn.Degradation(defocus=3)(frame)).score < sn.visibility(frame).score
        True
        >>> sn.visibility(sn.Degradation(noise=20)(frame)).cause
        'noise'
    """

    backend = choose(backend)
    frame = as_frame(frame, backend)
    survey = Survey.of(frame, backend)
    counted = None if mask is None else survey.shares(nonzero(as_label_map(mask, frame, backend)))
    return assess(survey, counted)


@follows_input
def visibility_by_class(
    frame: ArrayLike, label_map: ArrayLike, classes: Mapping[int, str], *, backend: Backend = "auto"
) -> dict[str, Visibility]:
    """Scores each class on its own, as `visibility` does with that class's mask.

    Args:
        frame: a uint8 (H, W, 3) RGB image.
        label_map: integer (H, W).
        classes: the class of each value in the label map. Several values may share one.
        backend: where it runs; see `Backend`.

    Returns:
        The visibility of each class that is in the frame, by its name.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> list(sn.visibility_by_class(frame, np.ones((48, 64), int), {1: "iris", 2: "pupil"}))
        ['iris']
    """
    backend = choose(backend)
    frame, classes = as_frame(frame, backend), as_classes(classes)
    survey = Survey.of(frame, backend)
    labels = as_label_map(label_map, frame, backend)
    masks = ((name, in_class(labels, ClassTable.of(classes, [name]))) for name in dict.fromkeys(classes.values()))
    return {name: assess(survey, survey.shares(mask)) for name, mask in masks if mask.any()}


@lru_cache(maxsize=4)
def toward_the_middle(rows: int, columns: int) -> Floats:
    """Weights that do not depend on how much a wide frame shows at its sides."""
    sigma = 0.27 * min(rows, columns)
    down, across = (np.exp(-0.5 * ((np.arange(n) - (n - 1) / 2) / sigma) ** 2) + 1e-6 for n in (rows, columns))
    return np.outer(down, across).astype(np.float32)


def assess(survey: Survey, counted: Floats | None) -> Visibility:
    weights = survey.field * (toward_the_middle(*survey.field.shape) if counted is None else counted)
    if not weights.any():
        return Visibility(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    weights /= weights.sum()
    noise = survey.noise(counted)
    sharpness, contrast = detail(survey.luma, weights, 0.8 * noise * survey.scale)
    light, glare = exposure(survey, weights)
    veil = find_veil(survey)
    clarity = 1 - (0.0 if veil is None else mean(resized(veil, weights.shape), weights))
    cleanness = 1 / (1 + (noise / 13) ** 2)
    causes = {
        "darkness": light,
        "noise": cleanness,
        "haze or smoke": clarity**2,
        "blur": sharpness / cleanness or 1,
        "glare": glare,
    }
    cause = min(causes, key=causes.__getitem__)
    if causes[cause] >= GOOD:
        cause = "low contrast" if contrast < 0.5 else ""
    parts = sharpness, light * glare, contrast, clarity, cleanness
    return Visibility(math.prod(parts), *parts, cause)


def mean(values: Floats, weights: Floats) -> float:
    return float(np.einsum("yx,yx->", values, weights))


def detail(luma: Floats, weights: Floats, noise: float) -> tuple[float, float]:
    """Sharpness and contrast, from a fine and a coarse band of the thumbnail. `noise` is the σ that it has."""
    smooth = gaussian(luma, 0.8, radius=2)
    fine, coarse = luma - smooth, smooth - gaussian(luma, 2, radius=4)

    def local(values: Floats) -> Floats:
        """Place by place, so that a line of sharp text cannot speak for the frame."""
        return gaussian(resized(values, (max(len(luma) // 10, 1), max(luma.shape[1] // 10, 1))).astype(float), 1.2)

    shares = local(weights) + 1e-30
    # The factors are the shares of white noise's power that pass each filter.
    fine_power, coarse_power = (
        np.maximum(local(band * band * weights) / shares - passed * noise**2, 0)
        for band, passed in ((fine, 0.627), (coarse, 0.077))
    )
    power = float(np.average(coarse_power, weights=shares))
    if power < 1e-6:
        return 0.0, 0.0
    telling = shares * rising(coarse_power / (1 + 0.3 * noise**2)) ** 2
    fineness = np.sqrt(fine_power / (coarse_power + 1e-9))
    relief = mean(abs(coarse), weights) / (mean(luma, weights) + 2) * math.sqrt(power / (power + 0.077 * noise**2))
    return float(np.average(rising((fineness / 0.43) ** 3), weights=telling)), float(rising(relief / 0.0035))


def rising(value: float | Floats) -> float | Floats:
    return value / (1 + value)


def exposure(survey: Survey, weights: Floats) -> tuple[float, float]:
    """How much light the field has, and how free it is of glare.

    Glare is a white plateau at the frame's own highest level, so that neither dimming nor a veil hides it.
    """
    luma, chroma, weights = (plane[::2, ::2].ravel() for plane in (survey.luma, survey.chroma, weights))
    levels = (luma + 0.5).astype(np.uint8)
    counts, whites = (np.bincount(levels, x, 256) for x in (weights + 1e-12, weights * (chroma < 0.2 * luma)))
    darkest, highlights, brightest = (quantile(counts, share) for share in (0.01, 0.9, 0.9995))
    height = (np.arange(256) + 0.5 - darkest) / max(brightest - darkest, 1)
    plateau = float(np.interp(height, [0.9, 0.98], [0, 1]) @ whites / counts.sum())
    return math.tanh(max(highlights - 0.5 * darkest - 1, 0) / 75), (1 - 0.9 * plateau) ** 2
