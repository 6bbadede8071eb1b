"""The steps of fitting a style to labelled images. `Style.fit` has their order."""

import reprlib
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from numbers import Integral
from typing import Literal, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import Floats, LabelMap, RGBImage, as_frame, as_label_map
from surreal_native.backend.choice import Backend, current_device
from surreal_native.backend.classes import MAX_CLASSES, WHOLE, ClassTable, as_classes
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import nonzero
from surreal_native.errors import InputError, SurrealWarning
from surreal_native.style.codecs import CODECS, Codec, Encoder, Rank
from surreal_native.style.coders import Coder, open_coder
from surreal_native.style.covariances import Exact, factor, relative_error
from surreal_native.style.statistics import LevelStatistics, Progress, StyleStatistics

type Pair = tuple[int, ArrayLike, ArrayLike | None]  # an image's number, the image, and its label map

MIN_PIXELS = 2000  # of a class, in all images together; fewer give a flat result
MAX_RANK = 1024


class Measured(NamedTuple):
    """One class in one image."""

    pixels: int
    means: list[Floats]  # a level each
    covariances: list[Floats]


def as_rank(rank: Rank) -> Rank:
    if isinstance(rank, Integral) and 1 <= int(rank) <= MAX_RANK:
        return int(rank)
    if rank not in (None, "adaptive"):
        raise InputError(f"rank must be 'adaptive', None or a whole number from 1 to {MAX_RANK}, got {rank!r}")
    return rank


def as_style_classes(classes: Mapping[int, str] | None, labelled: bool) -> dict[int, str]:
    if labelled != (classes is not None):
        raise InputError("label maps and classes go together: pass both, or neither for a style of the whole image")
    classes = as_classes({} if classes is None else classes)
    names = set(classes.values())
    if WHOLE in names:
        raise InputError(f"a class must not be named {WHOLE!r}, which stands for the whole image")
    if len(names) > MAX_CLASSES:
        raise InputError(f"a style must have at most {MAX_CLASSES} classes, got {len(names)}")
    return classes


def check_count(count: int, codec: Codec) -> None:
    if count > codec.max_images:
        raise InputError(
            f"a style of the {codec.name} codec must have at most {codec.max_images:,} images, got {count:,}"
        )


def numbered_pairs(frames: Iterable[ArrayLike], label_maps: Iterable[ArrayLike] | None, codec: Codec) -> Iterator[Pair]:
    for index, (image, labels) in enumerate(zip_longest(frames, () if label_maps is None else label_maps)):
        check_count(index + 1, codec)
        if image is None or (labels is None and label_maps is not None):
            raise InputError(f"{'label map' if labels is None else 'frame'} {index} is missing or None")
        yield index, image, labels


def measure_images(
    pairs: Iterable[Pair], classes: Mapping[int, str], codec: Codec, backend: Backend, encoder: Encoder
) -> list[dict[str, Measured]]:
    """Each class in each image, and the whole image as one more class."""
    coders: dict[object, Coder] = {}  # one on each GPU that the frames are on

    @follows_input
    def measure_image(index: int, image: ArrayLike, label_map: ArrayLike | None) -> dict[str, Measured]:
        chosen = codec.choose(backend)
        place = chosen, current_device(chosen)
        if place not in coders:
            coders[place] = open_coder(codec, chosen, encoder)
        try:
            frame = as_frame(image, chosen)
            labels = as_label_map(np.zeros(frame.shape[:2], bool) if label_map is None else label_map, frame, chosen)
        except InputError as error:
            raise InputError(f"style image {index}: {error}") from None
        by_class = measure(coders[place], frame, labels, classes)
        return by_class | measure(coders[place], frame, nonzero(labels), {0: WHOLE, 1: WHOLE})

    return [measure_image(*pair) for pair in pairs]


def measure(coder: Coder, frame: RGBImage, labels: LabelMap, classes: Mapping[int, str]) -> dict[str, Measured]:
    if not classes:
        return {}
    names = sorted(set(classes.values()))
    table = ClassTable.of(classes, names)
    pixels = np.bincount(table.lookup(np.asarray(labels)).ravel() + 1, minlength=len(names) + 1)[1:]
    means, covariances = coder.statistics(frame, labels, *table, len(names), 0)
    return {
        name: Measured(int(pixels[k]), [level[k] for level in means], [level[k] for level in covariances])
        for k, name in enumerate(names)
    }


def name_images(
    count: int, names: Sequence[str] | None, groups: Sequence[str] | None
) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
    if not count:
        raise InputError("a style must have at least one frame, got none")
    images = tuple(map(str, range(count) if names is None else names))
    if len(images) != count or len(set(images)) != count:
        raise InputError(f"names must have a different name for each of the {count} frames, got {reprlib.repr(images)}")
    if groups is not None and len(groups) != count:
        raise InputError(f"groups must have one entry for each of the {count} frames, got {len(groups)}")
    members: dict[str, list[str]] = {}
    for image, group in zip(images, () if groups is None else groups):
        members.setdefault(str(group), []).append(image)
    for group, inside in members.items():
        if group in images and inside != [group]:
            raise InputError(f"{group!r} names both an image and a group: rename one")
    return images, {group: tuple(inside) for group, inside in members.items()}


def gather(
    measurements: list[dict[str, Measured]], classes: Mapping[int, str]
) -> tuple[tuple[str, ...], dict[str, NDArray[np.int64]], dict[str, list[LevelStatistics]]]:
    """The classes that are large enough, with their pixels and statistics. `measurements` is used up."""
    totals = {name: sum(image[name].pixels for image in measurements) for name in classes.values()}
    small = ", ".join(f"{name} ({total})" for name, total in totals.items() if total < MIN_PIXELS)
    if small:
        message = f"left out of the style, with fewer than {MIN_PIXELS:,} pixels in all: {small}"
        warnings.warn(message, SurrealWarning, stacklevel=3)
    kept = tuple(name for name, total in totals.items() if total >= MIN_PIXELS)
    pixels, statistics = {}, {}
    for name in [*kept, WHOLE]:
        counts, means, covariances = zip(*(image.pop(name) for image in measurements))
        pixels[name] = np.array(counts)
        levels = zip(zip(*means), zip(*covariances))
        statistics[name] = [LevelStatistics(np.stack(mean), Exact(np.stack(covariance))) for mean, covariance in levels]
    return kept, pixels, statistics


def factored[Style: StyleStatistics](exact: Style, rank: int | Literal["adaptive"], progress: Progress | None) -> Style:
    """An exact style with its covariances as CP factors."""
    statistics: dict[str, list[LevelStatistics]] = {name: [] for name in exact.statistics}
    errors = dict.fromkeys(statistics, 0.0)
    steps = [(name, level) for name, levels in exact.statistics.items() for level in levels]
    for name, level in progress(steps, "factoring", len(steps)) if progress else steps:
        stack = cast(Exact, level.covariances).covariances
        factors = factor(stack, stack.shape[1] if rank == "adaptive" else rank, CODECS[exact.codec].ridge)
        statistics[name].append(LevelStatistics(level.means, factors))
        errors[name] += relative_error(factors, stack, exact.pixels[name]) / len(exact.statistics[name])
    return replace(exact, rank=rank, statistics=statistics, errors=errors)


def subset[Style: StyleStatistics](exact: Style, numbers: list[int], classes: tuple[str, ...]) -> Style:
    """An exact style with only some of its images and classes."""

    def chosen(level: LevelStatistics) -> LevelStatistics:
        return LevelStatistics(level.means[numbers], Exact(cast(Exact, level.covariances).covariances[numbers]))

    statistics = {name: [chosen(level) for level in exact.statistics[name]] for name in [*classes, WHOLE]}
    pixels = {name: exact.pixels[name][numbers] for name in statistics}
    images = tuple(exact.images[number] for number in numbers)
    return replace(exact, classes=classes, images=images, groups={}, pixels=pixels, statistics=statistics)
