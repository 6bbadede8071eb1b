"""CaDIS's frames and masks, in the classes of segmenter.py. They serve for evaluation only."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from sofa_plugin.io.images import decode_image, read_image, write_image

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


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes 30 frames of each surgery as realism.py reads them.")
    parser.add_argument("out", type=Path)
    parser.add_argument("surgeries", type=Path, nargs="+")
    args = parser.parse_args()
    for kind in ("frames", "labels"):
        (args.out / kind).mkdir(parents=True, exist_ok=True)
    for surgery in args.surgeries:
        for number, frame in enumerate(spread(read_surgery(surgery), 30)):
            write_image(args.out / "frames" / f"{surgery.name}_{number}.png", frame.image)
            write_image(args.out / "labels" / f"{surgery.name}_{number}.png", frame.mask)


if __name__ == "__main__":
    main()
