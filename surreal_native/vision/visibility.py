"""How visible a surgical field is, without a reference image."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from surreal_native.backend.arrays import as_frame, as_label_map
from surreal_native.backend.choice import Backend, choose, implementation
from surreal_native.backend.classes import ClassTable, as_classes
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import in_class, nonzero


@dataclass(frozen=True)
class Visibility:
    score: float
    sharpness: float
    naturalness: float
    contrast: float


@follows_input
def visibility(frame: ArrayLike, mask: ArrayLike | None = None, *, backend: Backend = "auto") -> Visibility:
    """The score of Luo et al. 2018, 0.5 ψ^0.3 + 0.4 χ^0.7 + 0.1 ln(1 + 255 C), and its three parts, on luma.

    Sharpness ψ is 1 over the width of the sharpest edges, naturalness χ how likely the brightness and local contrast
    are for a natural image, and contrast C the mean relative difference from the edge-weighted surroundings.
    With a `mask` (H, W), only its nonzero pixels count; if it has none, all four values are 0.
    """
    backend = choose(backend)
    frame = as_frame(frame, backend)
    measure = implementation(backend, "visibility").visibility_measures
    counted = None if mask is None else nonzero(as_label_map(mask, frame, backend))
    if counted is not None and not counted.any():
        return Visibility(0.0, 0.0, 0.0, 0.0)
    sharpness, mean, deviation, contrast = measure(frame, counted)
    natural = naturalness(mean, deviation)
    score = 0.5 * sharpness**0.3 + 0.4 * natural**0.7 + 0.1 * math.log1p(255 * contrast)
    return Visibility(score, sharpness, natural, contrast)


@follows_input
def visibility_by_class(
    frame: ArrayLike, label_map: ArrayLike, classes: Mapping[int, str], *, backend: Backend = "auto"
) -> dict[str, Visibility]:
    """The visibility of each class that is in the frame. `classes` maps values of the label map to names."""
    backend = choose(backend)
    frame, classes = as_frame(frame, backend), as_classes(classes)
    names = list(dict.fromkeys(classes.values()))
    labels = as_label_map(label_map, frame, backend)
    masks = ((name, in_class(labels, ClassTable.of(classes, [name]))) for name in names)
    return {name: visibility(frame, mask, backend=backend) for name, mask in masks if mask.any()}


def naturalness(mean: float, deviation: float) -> float:
    """TMQI's: Gaussian(115.94, 27.99) of the mean times Beta(4.4, 10.1) of deviation / 64.29, each over its peak."""
    a, b, x = 4.4, 10.1, min(deviation / 64.29, 1.0)
    mode = (a - 1) / (a + b - 2)
    return math.exp(-0.5 * ((mean - 115.94) / 27.99) ** 2) * (x / mode) ** (a - 1) * ((1 - x) / (1 - mode)) ** (b - 1)
