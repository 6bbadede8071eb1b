"""The visibility score of Luo et al. 2018, for comparisons with their work."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from surreal_native.backend.arrays import as_frame, as_label_map
from surreal_native.backend.choice import Backend, choose, kernels
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import nonzero


@dataclass(frozen=True)
class LuoVisibility:
    """How well a field can be seen, as `luo_visibility` measures it on luma. Higher is better.

    Attributes:
        score: 0.5 ψ^0.3 + 0.4 χ^0.7 + 0.1 ln(1 + 255 C).
        sharpness: ψ, 1 over the mean width of the sharpest edges in pixels; 0 without edges.
        naturalness: χ, from 0 to 1: how likely the brightness and the local contrast are for a natural image.
        contrast: C, the mean of |I − ω| / (I + ω), where ω is the 3×3 mean of the luma I, weighted by its gradient.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> sn.luo_visibility(np.full((48, 64, 3), 128, np.uint8))
        LuoVisibility(score=0.0, sharpness=0.0, naturalness=0.0, contrast=0.0)
    """

    score: float
    sharpness: float
    naturalness: float
    contrast: float


@follows_input
def luo_visibility(frame: ArrayLike, mask: ArrayLike | None = None, *, backend: Backend = "auto") -> LuoVisibility:
    """Scores a surgical field by the formula of Luo et al. 2018.

    The score is 0.5 ψ^0.3 + 0.4 χ^0.7 + 0.1 ln(1 + 255 C), of the sharpness ψ, the naturalness χ and the contrast C.
    A flat image scores 0. Noise raises the score, so use `visibility` to judge a view.

    Args:
        frame: a uint8 (H, W, 3) RGB image.
        mask: bool or integer (H, W). Only its nonzero pixels count; if it has none, all four values are 0.
        backend: where it runs; see `Backend`.

    Returns:
        The score and its three parts.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.full((64, 64, 3), 80, np.uint8)
        >>> frame[:, 32:] = 160
        >>> sn.luo_visibility(frame).sharpness
        1.0
        >>> sn.luo_visibility(sn.Degradation(defocus=2)(frame)).score < sn.luo_visibility(frame).score
        True
    """
    backend = choose(backend)
    frame = as_frame(frame, backend)
    counted = None if mask is None else nonzero(as_label_map(mask, frame, backend))
    if counted is not None and not counted.any():
        return LuoVisibility(0.0, 0.0, 0.0, 0.0)
    measures = kernels(backend, "vision.luo_python").visibility_measures(frame, counted)
    sharpness, mean, deviation, contrast = measures
    natural = naturalness(mean, deviation)
    score = 0.5 * sharpness**0.3 + 0.4 * natural**0.7 + 0.1 * math.log1p(255 * contrast)
    return LuoVisibility(score, sharpness, natural, contrast)


def naturalness(mean: float, deviation: float) -> float:
    """TMQI's: Gaussian(115.94, 27.99) of the mean times Beta(4.4, 10.1) of deviation / 64.29, each over its peak."""
    a, b = 4.4, 10.1
    x = min(deviation / 64.29, 1.0)
    mode = (a - 1) / (a + b - 2)
    return math.exp(-0.5 * ((mean - 115.94) / 27.99) ** 2) * (x / mode) ** (a - 1) * ((1 - x) / (1 - mode)) ** (b - 1)
