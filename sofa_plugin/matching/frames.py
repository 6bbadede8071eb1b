"""Takes frames from all over the user's recordings, and keeps those that show an eye, without bars and text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from sofa_plugin.matching.classes import NAMES, PUPIL, Mask, find_classes
from sofa_plugin.matching.eyes import Eye, find_eye
from sofa_plugin.processing.examples import Examples, Source
from sofa_plugin.processing.sequences import tracked
from surreal_native import InputError, Progress, RGBImage

LOOKED_AT, KEPT, FEWEST = 120, 48, 3  # frames, of all inputs together
LOWEST, HIGHEST = 96, 768  # pixels; higher frames are downscaled
MAX_INPUTS = 48


@dataclass(frozen=True)
class Surgery:
    """One input."""

    eyes: list[Eye]
    looked_at: int  # frames
    found: int  # of them with an eye, of which `eyes` are some


def read_surgeries(examples: Examples, progress: Progress | None) -> list[Surgery]:
    count = len(examples.sources)
    if count > MAX_INPUTS:
        raise InputError(f"at most {MAX_INPUTS} videos or folders can be matched at once, got {count:,}")
    named = examples.classes_among(NAMES.values()).values()
    if examples.labelled and (lacking := [name for name in ("sclera", "iris", "pupil") if name not in named]):
        raise InputError(f"the masks have no {', '.join(lacking)}: name them with --classes, or leave out --masks")
    surgeries = []
    for source in examples.sources:
        wanted = max(LOOKED_AT // count, 12)
        frames = list(tracked(spread_frames(examples, source, wanted), "reading", None, progress))
        eyes = eyes_in(frames, progress)
        if len(eyes) < FEWEST or len(eyes) < len(frames) / 12:
            raise InputError(refusal(source, len(eyes), frames))
        kept = evenly_spaced(eyes, max(KEPT // count, FEWEST))
        surgeries.append(Surgery(without_overlays(kept), len(frames), len(eyes)))
    return surgeries


def evenly_spaced[Item](items: Sequence[Item], count: int) -> list[Item]:
    """At most so many, from the first to the last."""
    return [items[index] for index in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def refusal(source: Source, found: int, frames: Sequence[tuple[RGBImage, Any]]) -> str:
    path, height = source.sequence.path, max(min(image.shape[:2]) for image, _ in frames)
    if height < LOWEST:
        return f"{path} is too small to match: its frames must be at least {LOWEST} pixels a side, got {height}"
    if len(frames) < FEWEST:
        kind = "frames with masks" if source.labelled else "frames"
        return f"matching needs at least {FEWEST} {kind} of each video or folder, and {path} has {len(frames)}"
    advice = "check --classes" if source.labelled else "cut out that part of the video, or give --masks"
    return (
        f"{path} shows an eye under a microscope in {found} of the {len(frames)} frames that were looked at, which is"
        " too few. Pupil, iris and some sclera must be in view, and the iris must span at least a quarter of the"
        f" image's height. If that is so, {advice}"
    )


def spread_frames(examples: Examples, source: Source, count: int) -> Iterator[tuple[RGBImage, Mask | None]]:
    """With square pixels, and with the user's masks in the values of `NAMES`."""
    video = source.sequence.video
    frames: Iterator[tuple[RGBImage, Any]]
    if video and not source.labelled:
        frames = ((image, None) for image in video.sample(count))
    else:
        examples.thin_out(count, source)
        frames = ((example.frame.image, example.labels) for example in examples.of(source))
    values = np.zeros(256, np.uint8)
    for value, name in examples.classes_among(NAMES.values()).items():
        values[value] = next((ours for ours, known in NAMES.items() if known == name), 0)
    stretch = float(video.pixel_aspect or 1) if video else 1
    for image, labels in frames:
        scale = min(HIGHEST / len(image), 3 * HIGHEST / image.shape[1], 1)
        size = max(round(scale * stretch * image.shape[1]), 1), max(round(scale * len(image)), 1)
        mask: Any = None if labels is None else cv2.resize(values[labels], size, interpolation=cv2.INTER_NEAREST_EXACT)
        yield np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8), mask


def eyes_in(frames: Sequence[tuple[RGBImage, Mask | None]], progress: Progress | None) -> list[Eye]:
    shapes = {image.shape for image, _ in frames}
    windows = {shape: picture_area([image for image, _ in frames if image.shape == shape]) for shape in shapes}
    eyes = []
    for image, mask in tracked(frames, "finding the eye", len(frames), progress):
        window = windows[image.shape]
        picture = np.ascontiguousarray(image[window])
        if min(picture.shape[:2]) >= LOWEST:
            eyes.append(find_eye(picture, find_classes(picture) if mask is None else mask[window]))
    return [eye for eye in eyes if eye]


def picture_area(images: Sequence[RGBImage]) -> tuple[slice, slice]:
    """Within the bars, whose lines are of one colour but for some text. A dark field is never quite that even."""

    def bars(lines: Any) -> tuple[int, int]:
        """How many lines at each end are of the outermost one's colour."""
        counts = []
        for inward in (lines, lines[::-1]):
            colour = np.median(inward[0], 0)
            even = (abs(inward - colour).max(2) <= 2).mean(1)
            is_bar = even > (0.55 if even[:2].min() > 0.97 and np.ptp(colour) <= 3 else 1)
            counts.append(int(is_bar.argmin()))
        return counts[0], counts[1]

    some = [image.astype(np.int16) for image in images[:: max(len(images) // 24, 1)]]
    window = []
    for axis in (0, 1):
        # Title cards and dark frames have other bars than most.
        start, end = np.median([bars(image.swapaxes(0, axis)[:, ::4]) for image in some], 0).astype(int)
        length = images[0].shape[axis]
        window.append(slice(start + 2 * bool(start), length - end - 2 * bool(end)))  # a bar's edge is blurred
    return window[0], window[1]


def without_overlays(eyes: list[Eye]) -> list[Eye]:
    """Burnt-in text and logos become unknown. They have hard edges that stay in place while the eye moves."""
    shape = eyes[0].image.shape
    if len(eyes) < 8 or any(eye.image.shape != shape for eye in eyes):
        return eyes
    square = np.ones((3, 3), np.uint8)
    edges = [cv2.morphologyEx(eye.image.min(2), cv2.MORPH_GRADIENT, square) > 70 for eye in eyes]
    lasting = (np.mean(edges, 0, np.float32) > 0.7).view(np.uint8)
    overlay = cv2.dilate(lasting, np.ones((shape[0] // 16,) * 2, np.uint8)) > 0
    covered = [overlay & (eye.whole != PUPIL) for eye in eyes]  # the lamp's reflections may stay in place too
    return [replace(eye, mask=eye.mask * ~own, overlay=own) for eye, own in zip(eyes, covered)]
