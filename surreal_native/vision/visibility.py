"""How visible a surgical field is, without a reference image."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from surreal_native.backend.arrays import as_frame, as_label_map
from surreal_native.backend.choice import Backend, choose, core
from surreal_native.backend.classes import ClassTable, as_classes
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import in_class, nonzero


@dataclass(frozen=True)
class Visibility:
    """How well a field can be seen, as `visibility` measures it on luma. Higher is better.

    Attributes:
        score: 0.5 ψ^0.3 + 0.4 χ^0.7 + 0.1 ln(1 + 255 C).
        sharpness: ψ, 1 over the mean width of the sharpest edges in pixels; 0 without edges.
        naturalness: χ, from 0 to 1: how likely the brightness and the local contrast are for a natural image.
        contrast: C, the mean of |I − ω| / (I + ω), where ω is the 3×3 mean of the luma I, weighted by its gradient.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> sn.visibility(np.full((48, 64, 3), 128, np.uint8))
        Visibility(score=0.0, sharpness=0.0, naturalness=0.0, contrast=0.0)
    """

    score: float
    sharpness: float
    naturalness: float
    contrast: float


@follows_input
def visibility(frame: ArrayLike, mask: ArrayLike | None = None, *, backend: Backend = "auto") -> Visibility:
    """Scores how well a surgical field can be seen, without a reference image (Luo et al. 2018).

    The score is 0.5 ψ^0.3 + 0.4 χ^0.7 + 0.1 ln(1 + 255 C), of the sharpness ψ, the naturalness χ and the contrast C.
    A flat image scores 0. Noise raises the score, so do not read it as image quality alone.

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
        >>> sn.visibility(frame).sharpness
        1.0
        >>> sn.visibility(sn.Degradation(defocus=2)(frame)).score < sn.visibility(frame).score
        True
    """
    backend = choose(backend)
    frame = as_frame(frame, backend)
    counted = None if mask is None else nonzero(as_label_map(mask, frame, backend))
    if counted is not None and not counted.any():
        return Visibility(0.0, 0.0, 0.0, 0.0)
    if backend == "python":
        from surreal_native.vision.visibility_python import visibility_measures
    else:
        visibility_measures = core(backend).visibility_measures
    sharpness, mean, deviation, contrast = visibility_measures(frame, counted)
    natural = naturalness(mean, deviation)
    score = 0.5 * sharpness**0.3 + 0.4 * natural**0.7 + 0.1 * math.log1p(255 * contrast)
    return Visibility(score, sharpness, natural, contrast)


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
    names = list(dict.fromkeys(classes.values()))
    labels = as_label_map(label_map, frame, backend)
    masks = ((name, in_class(labels, ClassTable.of(classes, [name]))) for name in names)
    return {name: visibility(frame, mask, backend=backend) for name, mask in masks if mask.any()}


def naturalness(mean: float, deviation: float) -> float:
    """TMQI's: Gaussian(115.94, 27.99) of the mean times Beta(4.4, 10.1) of deviation / 64.29, each over its peak."""
    a, b = 4.4, 10.1
    x = min(deviation / 64.29, 1.0)
    mode = (a - 1) / (a + b - 2)
    return math.exp(-0.5 * ((mean - 115.94) / 27.99) ** 2) * (x / mode) ** (a - 1) * ((1 - x) / (1 - mode)) ** (b - 1)
