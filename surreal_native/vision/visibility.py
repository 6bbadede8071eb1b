"""How visible a surgical field is, without a reference picture."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from surreal_native.arrays import as_frame
from surreal_native.backend import Backend, choose, core


@dataclass(frozen=True)
class Visibility:
    score: float
    sharpness: float
    naturalness: float
    contrast: float


def visibility(frame: ArrayLike, *, backend: Backend = "auto") -> Visibility:
    """The score of Luo et al. 2018, 0.5 ψ^0.3 + 0.4 χ^0.7 + 0.1 ln(1 + 255 C), and its three parts, on luma.

    Sharpness ψ is 1 over the width of the sharpest edges, naturalness χ how likely the brightness and local contrast
    are for a natural picture, and contrast C the mean relative difference from the edge-weighted surroundings.
    """
    frame = as_frame(frame)
    if choose(backend) == "cpu":
        sharpness, mean, deviation, contrast = core().visibility_measures(frame)
    else:
        from surreal_native.vision.visibility_python import visibility_measures

        sharpness, mean, deviation, contrast = visibility_measures(frame)
    natural = naturalness(mean, deviation)
    score = 0.5 * sharpness**0.3 + 0.4 * natural**0.7 + 0.1 * math.log1p(255 * contrast)
    return Visibility(score, sharpness, natural, contrast)


def naturalness(mean: float, deviation: float) -> float:
    """TMQI's: Gaussian(115.94, 27.99) of the mean times Beta(4.4, 10.1) of deviation / 64.29, each over its peak."""
    a, b, x = 4.4, 10.1, min(deviation / 64.29, 1.0)
    mode = (a - 1) / (a + b - 2)
    return math.exp(-0.5 * ((mean - 115.94) / 27.99) ** 2) * (x / mode) ** (a - 1) * ((1 - x) / (1 - mode)) ** (b - 1)
