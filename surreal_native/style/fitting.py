"""From labelled images to a style."""

import reprlib
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import starmap, zip_longest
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
from surreal_native.style.codecs import Codec, Coder, Encoder, Rank, codec_named
from surreal_native.style.covariances import Exact, factor, relative_error
from surreal_native.style.model import Look, Progress, Style

MIN_PIXELS = 2000  # of a class, in all images together; fewer give a flat result
MAX_RANK = 1024


class Measured(NamedTuple):
    """One class in one image."""

    pixels: int
    means: list[Floats]  # a level each
    covariances: list[Floats]


def fit(
    frames: Iterable[ArrayLike],
    label_maps: Iterable[ArrayLike] | None,
    classes: Mapping[int, str] | None,
    codec_name: str,
    rank: Rank | Literal["auto"],
    names: Sequence[str] | None,
    groups: Sequence[str] | None,
    credit: str,
    backend: Backend,
    encoder: Encoder,
    progress: Progress | None,
) -> Style:
    codec, progress = codec_named(codec_name), progress or (lambda items, *_: items)
    rank = codec.rank if rank == "auto" else rank
    if isinstance(rank, Integral) and 1 <= int(rank) <= MAX_RANK:
        rank = int(rank)
    elif rank not in (None, "adaptive"):
        raise InputError(f"rank must be 'adaptive', None or a whole number from 1 to {MAX_RANK}, got {rank!r}")
    if (label_maps is None) != (classes is None):
        raise InputError("label maps and classes go together: pass both, or neither for a style of the whole image")
    classes = as_classes({} if classes is None else classes)
    class_names = list(dict.fromkeys(classes.values()))
    if WHOLE in class_names:
        raise InputError(f"a class must not be named {WHOLE!r}, which stands for the whole image")
    if len(class_names) > MAX_CLASSES:
        raise InputError(f"a style must have at most {MAX_CLASSES} classes, got {len(class_names)}")

    count = len(frames) if isinstance(frames, Sized) else None if names is None else len(names)
    check_count(count or 0, codec)
    coders: dict[object, Coder] = {}  # one on each GPU that the frames are on

    def measured(index: int, image: ArrayLike, label_map: ArrayLike | None) -> dict[str, Measured]:
        chosen = codec.choose(backend)
        place = chosen, current_device(chosen)
        coder = coders[place] = coders.get(place) or codec.open(chosen, encoder)
        frame, labels = checked(index, image, label_map, chosen)
        return measure(coder, frame, labels, classes) | measure(coder, frame, nonzero(labels), {0: WHOLE, 1: WHOLE})

    pairs = progress(numbered_pairs(frames, label_maps, codec), "measuring", count)
    measurements = list(starmap(follows_input(measured), pairs))
    images, grouped = name_images(len(measurements), names, groups)

    pixels = {name: np.array([image[name].pixels for image in measurements]) for name in [*class_names, WHOLE]}
    kept = large_enough(class_names, pixels)
    looks = {name: looks_of([image.pop(name) for image in measurements]) for name in [*kept, WHOLE]}
    exact = Style(codec.name, None, kept, images, grouped, str(credit), {name: pixels[name] for name in looks}, looks)
    return exact if rank is None else factored(exact, rank, progress)


def check_count(count: int, codec: Codec) -> None:
    if count > codec.max_images:
        raise InputError(
            f"a style of the {codec.name} codec must have at most {codec.max_images:,} images, got {count:,}"
        )


def numbered_pairs(
    frames: Iterable[ArrayLike], label_maps: Iterable[ArrayLike] | None, codec: Codec
) -> Iterator[tuple[int, ArrayLike, ArrayLike | None]]:
    for index, (image, labels) in enumerate(zip_longest(frames, () if label_maps is None else label_maps)):
        check_count(index + 1, codec)
        if image is None or (labels is None and label_maps is not None):
            raise InputError(f"{'label map' if labels is None else 'frame'} {index} is missing or None")
        yield index, image, labels


def checked(index: int, image: ArrayLike, labels: ArrayLike | None, backend: Backend) -> tuple[RGBImage, LabelMap]:
    try:
        frame = as_frame(image, backend)
        return frame, as_label_map(np.zeros(frame.shape[:2], np.uint8) if labels is None else labels, frame, backend)
    except InputError as error:
        raise InputError(f"style image {index}: {error}") from None


def measure(coder: Coder, frame: RGBImage, labels: LabelMap, classes: Mapping[int, str]) -> dict[str, Measured]:
    if not classes:
        return {}
    names = sorted(set(classes.values()))
    table = ClassTable.of(classes, names)
    pixels = np.bincount(table.lookup(np.asarray(labels)).ravel() + 1, minlength=len(names) + 1)[1:]
    means, covariances = coder.statistics(frame, labels, *table, len(names))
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
    for group in members.keys() & set(images):
        if members[group] != [group]:
            raise InputError(f"{group!r} names both an image and a group: rename one")
    return images, {group: tuple(inside) for group, inside in members.items()}


def large_enough(names: Sequence[str], pixels: Mapping[str, NDArray[np.int64]]) -> tuple[str, ...]:
    small = {name: int(pixels[name].sum()) for name in names if pixels[name].sum() < MIN_PIXELS}
    if small:
        listed = ", ".join(f"{name} ({count})" for name, count in small.items())
        message = f"left out of the style, with fewer than {MIN_PIXELS:,} pixels in all: {listed}"
        warnings.warn(message, SurrealWarning, stacklevel=4)
    return tuple(name for name in names if name not in small)


def looks_of(images: Sequence[Measured]) -> list[Look]:
    means, covariances = zip(*(image.means for image in images)), zip(*(p.covariances for p in images))
    return [Look(np.stack(mean), Exact(np.stack(covariance))) for mean, covariance in zip(means, covariances)]


def factored(exact: Style, rank: int | Literal["adaptive"], progress: Progress) -> Style:
    """An exact style with its covariances as CP factors."""
    looks: dict[str, list[Look]] = {name: [] for name in exact.looks}
    errors = dict.fromkeys(looks, 0.0)
    steps = [(name, look) for name, levels in exact.looks.items() for look in levels]
    for name, look in progress(steps, "factoring", len(steps)):
        stack = look.covariances.covariances
        factors = factor(stack, stack.shape[1] if rank == "adaptive" else rank, codec_named(exact.codec).ridge)
        looks[name].append(Look(look.means, factors))
        errors[name] += relative_error(factors, stack, exact.pixels[name]) / len(exact.looks[name])
    return replace(exact, rank=rank, looks=looks, errors=errors)


def subset(exact: Style, numbers: list[int], classes: tuple[str, ...]) -> Style:
    """An exact style with only some of its images and classes."""
    names = [*classes, WHOLE]
    looks = {
        name: [
            Look(look.means[numbers], Exact(cast(Exact, look.covariances).covariances[numbers]))
            for look in exact.looks[name]
        ]
        for name in names
    }
    images, pixels = tuple(exact.images[n] for n in numbers), {name: exact.pixels[name][numbers] for name in names}
    return replace(exact, classes=classes, images=images, groups={}, pixels=pixels, looks=looks)
