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
    """Weights that blend the style's groups, or its images if it has none, at random: domain randomization.

    The weights of n groups are drawn from a Dirichlet distribution with the concentration 2 / n each, so most of a
    blend comes from two or three of them.

    Attributes:
        seed: the same seed gives the same blends. None is 0, or in a simulation the simulation's.
        period: the seconds from one blend to the next, between which the weights are interpolated smoothly.
            None keeps one blend.
        by_class: whether each class draws a blend of its own.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> stylizer = sn.Stylizer("cataract", weights=sn.RandomBlend(seed=7, period=2))
        >>> frame = np.full((48, 64, 3), 99, np.uint8)
        >>> np.array_equal(stylizer(frame, time=0), stylizer(frame, time=2))
        False
    """

    seed: int | None = None
    period: float | None = None
    by_class: bool = True

    def __post_init__(self) -> None:
        as_whole_number("a random blend's seed", self.seed or 0, 0)
        if self.period is not None:
            as_number("a random blend's period", self.period, 1e-3, 1e9)

    def draw(self, style: Style, number: int = 0) -> dict[str, dict[str, float]]:
        """Gives one of the blends as fixed weights.

        Args:
            style: the style whose groups or images are weighted.
            number: which blend, from 0. With a period, it is the one at `number × period` seconds.

        Returns:
            For each class and for "*", the weight of each group or image. A class's weights add up to 1.

        Example:
            >>> import surreal_native as sn
            >>> weights = sn.RandomBlend(seed=7).draw(sn.Style.load("cataract"))
            >>> round(sum(weights["iris"].values()), 6)
            1.0
        """
        names = list(style.groups or style.images)

        def one(name: str) -> dict[str, float]:
            rng = np.random.default_rng([self.seed or 0, number, crc32(name.encode()) if self.by_class else 0])
            return dict(zip(names, rng.dirichlet([2 / len(names)] * len(names)).tolist()))

        return {name: one(name) for name in style.statistics}


@dataclass(frozen=True)
class Keyframes:
    """Weights that change over time.

    Between two keyframes, each image's share is interpolated linearly. Before the first and after the last, it stays.

    Attributes:
        weights: the `Weights` at each time, in seconds. They must not themselves change over time.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> stylizer = sn.Stylizer("cataract", weights=sn.Keyframes({0: "case5013", 1: "case5316"}))
        >>> frame = np.full((48, 64, 3), 99, np.uint8)
        >>> video = [stylizer(frame, time=number / 4) for number in range(5)]
        >>> np.array_equal(video[0], video[-1])
        False
    """

    weights: Mapping[float, Any]

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Mapping) or not self.weights:
            raise InputError(f"keyframes must map times to weights, as in {{0: 'a', 2.5: 'b'}}, got {self.weights!r}")
        timed = {as_number("a keyframe's time", time, -1e9, 1e9): value for time, value in self.weights.items()}
        object.__setattr__(self, "weights", dict(sorted(timed.items())))


type ImageWeights = str | Sequence[float] | Floats | Mapping[str, float] | None
type Weights = ImageWeights | Mapping[str, ImageWeights | float] | RandomBlend | Keyframes
"""How much each of a style's images counts.

- None weights all images alike.
- `[1, 0, 2]` has a number for each image.
- `"a"` names one image or group, and `{"a": 2, "b": 1}` several.
- `{"a": 1, "iris": {"b": 2, "c": 1}}` gives a class weights of its own, in any of those forms.
- A `RandomBlend` draws the weights, and `Keyframes` interpolates them over time.

A group's weight is divided among its images. In each class, an image counts by its weight times its pixels there.
If no weighted image has the class, it comes from the others.
"""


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
        first = weights.draw(style, int(number))
        second = weights.draw(style, int(number) + 1) if part else first
        return interpolate(style, first, second, part * part * (3 - 2 * part))
    if isinstance(weights, Keyframes):
        times, values = list(weights.weights), list(weights.weights.values())
        index = max(bisect_right(times, time) - 1, 0)
        part = float(np.interp(time, times, np.arange(len(times)))) - index
        return interpolate(style, values[index], values[min(index + 1, len(times) - 1)], part)
    return {name: shares_of(chosen, style.pixels[name]) for name, chosen in class_weights(style, weights).items()}


def interpolate(style: Style, first: Weights, second: Weights, part: float) -> Shares:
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
        return dict.fromkeys(style.statistics, image_weights(style, weights))
    own = {name: value for name, value in weights.items() if not isinstance(value, Real)}
    for name in own:
        if name not in style.statistics:
            raise InputError(f"weights must name classes of the style ({', '.join(style.classes)}), got {name!r}")
    common = {name: value for name, value in weights.items() if name not in own}
    for_others = image_weights(style, None if own and not common else common)
    return {name: image_weights(style, own[name]) if name in own else for_others for name in style.statistics}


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
                hint = f"; for the class, write {name}=NAME*1" if name in style.classes else ""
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
