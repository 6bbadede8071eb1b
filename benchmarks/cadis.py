"""CaDIS's frames and masks, in the classes of segmenter.py. They serve for evaluation only."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from sofa_plugin.io.images import decode_image, read_image

SCORED = ("skin", "sclera", "iris", "pupil", "instrument")  # the values 1 to 5. The speculum is 6, and 0 is ignored
# CaDIS's values are the pupil, tape, a hand, the speculum, the iris, skin and the sclera, and then the instruments.
MERGED = np.array([4, 1, 0, 6, 3, 1, 2, *[5] * 248, 0], np.uint8)


class Labelled(NamedTuple):
    image: Any
    mask: Any


def read_surgery(folder: Path) -> list[Labelled]:
    """The folder holds Images/ and Labels/, with files of the same names."""
    return [
        Labelled(read_image(path), MERGED[decode_image(folder / "Labels" / path.name, cv2.IMREAD_GRAYSCALE)])
        for path in sorted((folder / "Images").glob("*.png"))
    ]


def resized(frame: Labelled, size: tuple[int, int]) -> Labelled:
    image = cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA)
    return Labelled(image, cv2.resize(frame.mask, size, interpolation=cv2.INTER_NEAREST_EXACT))


def spread(frames: Sequence[Labelled], count: int) -> list[Labelled]:
    return [frames[index] for index in np.linspace(0, len(frames) - 1, count).round().astype(int)]


def overlaps(frames: Sequence[Labelled], predictions: Sequence[Any]) -> Any:
    """Each scored class's intersection over union, over the pixels of all frames."""
    counts = np.zeros(49)
    for frame, predicted in zip(frames, predictions):
        counts += np.bincount((7 * frame.mask + predicted)[frame.mask > 0], minlength=49)
    confusion = counts.reshape(7, 7)
    both = confusion.diagonal()
    return (both / np.maximum(confusion.sum(0) + confusion.sum(1) - both, 1))[1:6]
