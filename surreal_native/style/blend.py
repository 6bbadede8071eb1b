"""The user's weights for a style's images, and the one mean and covariance that they give each class."""

import sys
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from surreal_native.arrays import Floats, as_number
from surreal_native.errors import InputError
from surreal_native.style import live
from surreal_native.style.covariances import matrix_power
from surreal_native.style.model import Style

ImageWeights: TypeAlias = str | Sequence[float] | Floats | Mapping[str, float] | None
Weights: TypeAlias = ImageWeights | Mapping[str, ImageWeights]


def class_weights(style: Style, weights: Any) -> dict[str, Floats]:
    """A weight for each image, for each class and for the whole picture."""
    if not isinstance(weights, Mapping) or all(isinstance(value, Real) for value in weights.values()):
        return dict.fromkeys(style.looks, image_weights(style, weights))
    for name in weights:
        if name not in style.looks:
            raise InputError(f"weights names the class {name!r}; the style has {', '.join(style.classes)}")
    return {name: image_weights(style, weights.get(name)) for name in style.looks}


def image_weights(style: Style, weights: Any) -> Floats:
    count = len(style.images)
    if weights is None:
        return np.ones(count)
    if isinstance(weights, str):
        weights = {weights: 1}
    if isinstance(weights, Mapping):
        result = np.zeros(count)
        positions = {image: index for index, image in enumerate(style.images)}
        for name, weight in weights.items():
            if name not in positions and name not in style.groups:
                known = ", ".join(map(repr, [*style.groups, *style.images][:20]))
                raise InputError(f"the style has no image or group {name!r}; it has {known}")
            members = [positions[image] for image in style.groups.get(name, [name])]
            result[members] += as_weight(weight) / len(members)
    elif np.shape(weights) == (count,):
        result = np.array([as_weight(weight) for weight in weights])
    else:
        raise InputError(f"weights has one number for each of the style's {count} images, not {weights!r}")
    if not result.any():
        raise InputError("at least one weight must be above 0")
    return result / result.max()


def as_weight(weight: object) -> float:
    return as_number("a weight", weight, 0, sys.float_info.max / 2)


def blend(style: Style, names: Sequence[str], weights: Any) -> tuple[list[Floats], list[Floats]]:
    """For each level, the named classes' means (K, C) and the roots of their covariances plus the ridge (K, C, C).

    An image counts by its weight times its pixels in the class, so a class that some images lack comes from the
    others. If only images without the class have a weight, the pixel counts alone decide.
    """
    chosen = class_weights(style, weights)
    means = [np.empty((len(names), channels), np.float32) for channels in live.WIDTHS]
    roots = [np.empty((len(names), channels, channels), np.float32) for channels in live.WIDTHS]
    for k, name in enumerate(names):
        shares = chosen[name] * style.pixels[name]
        shares = shares if shares.any() else style.pixels[name].astype(np.float64)
        shares = shares / shares.sum()
        for level, look in enumerate(style.looks[name]):
            means[level][k] = shares @ look.means
            roots[level][k] = matrix_power(look.covariances.blend(shares), live.RIDGE, 0.5)
    return means, roots
