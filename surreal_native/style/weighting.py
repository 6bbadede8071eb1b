"""The user's weights for a style's images: fixed, at random, or changing over time."""

import sys
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any
from zlib import crc32

import numpy as np

from surreal_native.backend.arrays import Floats, as_number, as_whole_number
from surreal_native.errors import InputError
from surreal_native.style.model import Style

type Shares = dict[str, Floats]  # for each class and the whole image, each image's share; they add up to 1


@dataclass(frozen=True)
class RandomBlend:
    """A blend of the style's groups, or of its images if it has none, drawn at random.

    Attributes:
        seed: the same seed gives the same blends. None is 0, or in a simulation the simulation's.
        period: glides to a new blend every so many seconds; None keeps one.
        by_class: each class draws its own.
    """

    seed: int | None = None
    period: float | None = None
    by_class: bool = True

    def __post_init__(self) -> None:
        as_whole_number("a random blend's seed", self.seed or 0, 0)
        if self.period is not None:
            as_number("a random blend's period", self.period, 1e-3, 1e9)

    def draw(self, style: Style, number: int = 0) -> dict[str, dict[str, float]]:
        """The number-th blend, as weights. Most of a blend comes from two or three surgeries."""
        names = list(style.groups or style.images)

        def one(name: str) -> dict[str, float]:
            rng = np.random.default_rng([self.seed or 0, number, crc32(name.encode()) if self.by_class else 0])
            return dict(zip(names, rng.dirichlet([2 / len(names)] * len(names)).tolist()))

        return {name: one(name) for name in style.looks}


@dataclass(frozen=True)
class Keyframes:
    """Weights at times in seconds. Between two the blend glides; before the first and after the last it rests."""

    weights: Mapping[float, Any]

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Mapping) or not self.weights:
            raise InputError(f"keyframes must map times to weights, as in {{0: 'a', 2.5: 'b'}}, got {self.weights!r}")
        timed = {as_number("a keyframe's time", time, -1e9, 1e9): value for time, value in self.weights.items()}
        object.__setattr__(self, "weights", dict(sorted(timed.items())))


type ImageWeights = str | Sequence[float] | Floats | Mapping[str, float] | None
type Weights = ImageWeights | Mapping[str, ImageWeights | float] | RandomBlend | Keyframes


def changes_over_time(weights: Weights) -> bool:
    return isinstance(weights, Keyframes) or (isinstance(weights, RandomBlend) and weights.period is not None)


def check_weights(style: Style, weights: Weights) -> None:
    """Now, so that a late keyframe does not stop a run half way."""
    for value in weights.weights.values() if isinstance(weights, Keyframes) else [weights]:
        if value is not weights and changes_over_time(value):
            raise InputError(f"a keyframe's weights must not themselves change over time, got {value!r}")
        shares_at(style, value, 0)


def shares_at(style: Style, weights: Any, time: float) -> Shares:
    if isinstance(weights, RandomBlend):
        number, part = divmod(max(time, 0) / (weights.period or np.inf), 1)
        ends = [weights.draw(style, int(number) + step) for step in range(1 + (part > 0))]
        return between(style, ends[0], ends[-1], part * part * (3 - 2 * part))
    if isinstance(weights, Keyframes):
        times, values = list(weights.weights), list(weights.weights.values())
        index = max(bisect_right(times, time) - 1, 0)
        part = float(np.interp(time, times, np.arange(len(times)))) - index
        return between(style, values[index], values[min(index + 1, len(times) - 1)], part)
    return {name: shares_of(chosen, style.pixels[name]) for name, chosen in class_weights(style, weights).items()}


def between(style: Style, first: Weights, second: Weights, part: float) -> Shares:
    start, end = shares_at(style, first, 0), shares_at(style, second, 0)
    return {name: start[name] + part * (end[name] - start[name]) for name in start}


def shares_of(weights: Floats, pixels: Any) -> Floats:
    """An image counts by its weight times its pixels in the class, so a class that some images lack comes from the
    others. If only images without the class have a weight, the pixel counts alone decide.
    """
    shares = weights * pixels
    shares = shares if shares.any() else pixels.astype(np.float64)
    return shares / shares.sum()


def class_weights(style: Style, weights: Any) -> dict[str, Floats]:
    """In a mapping, numbers weigh images for all classes, and anything else is the weights of one class."""
    if not isinstance(weights, Mapping):
        return dict.fromkeys(style.looks, image_weights(style, weights))
    own = {name: value for name, value in weights.items() if not isinstance(value, Real)}
    for name in own.keys() - style.looks.keys():
        raise InputError(f"weights must name classes of the style ({', '.join(style.classes)}), got {name!r}")
    common = {name: value for name, value in weights.items() if name not in own}
    for_others = image_weights(style, None if own and not common else common)
    return {name: image_weights(style, own[name]) if name in own else for_others for name in style.looks}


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
                hint = f"; for the class, write {name}=NAME*1" * (name in style.classes)
                raise InputError(f"weights must name images or groups of the style ({known}), got {name!r}{hint}")
            members = [positions[image] for image in style.groups.get(name, [name])]
            result[members] += as_weight(weight) / len(members)
    elif np.shape(weights) == (count,):
        result = np.array([as_weight(weight) for weight in weights])
    else:
        raise InputError(f"weights must have one number for each of the style's {count} images, got {weights!r}")
    if not result.any():
        raise InputError(f"at least one weight must be above 0, got {weights!r}")
    return result / result.max()


def as_weight(weight: object) -> float:
    return as_number("a weight", weight, 0, sys.float_info.max / 2)
