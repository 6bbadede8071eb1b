"""Can the visibility score be trusted, and does restoration remove smoke? On real frames.

./run python benchmarks/damage.py FOLDER [FOLDER ...]

The damage is done here, by other code than the product's own degradations.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from timing import print_table

import surreal_native as sn
from sofa_plugin.io.images import read_image
from sofa_plugin.io.listing import list_images


def as_bytes(values: Any) -> sn.RGBImage:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)


def noisy(frame: sn.RGBImage, sigma: float, seed: int = 0) -> sn.RGBImage:
    return as_bytes(frame + sigma * np.random.default_rng(seed).standard_normal(frame.shape, np.float32))


def smoky(frame: sn.RGBImage, seed: int) -> sn.RGBImage:
    """Under a patchy veil from 0.15 to 0.55, whose brightness and size of patches the seed draws."""
    rng = np.random.default_rng(seed)
    count, size = rng.choice([3, 5, 8]), frame.shape[1::-1]
    coarse, fine = (cv2.resize(rng.random((n, n + 2)), size, interpolation=cv2.INTER_CUBIC) for n in (count, 3 * count))
    veil = cv2.normalize(coarse + fine / 4, coarse, 0.15, 0.55, cv2.NORM_MINMAX)[..., None]
    return as_bytes(frame + veil * (rng.uniform(190, 245) - frame))


def glaring(frame: sn.RGBImage, size: float) -> sn.RGBImage:
    y, x = np.indices(frame.shape[:2]) / len(frame)
    return as_bytes(frame + 400 * np.exp(-((y - 0.45) ** 2 + (x - x.mean()) ** 2) / size**2)[..., None])


# Each kind of damage, at two strengths.
DAMAGES: dict[str, tuple[Callable[[sn.RGBImage, float], Any], tuple[float, float]]] = {
    "noise": (noisy, (4, 10)),
    "blur": (lambda frame, sigma: cv2.GaussianBlur(frame, (0, 0), sigma), (1, 3)),
    "haze": (lambda frame, share: as_bytes(frame + share * (200.0 - frame)), (0.15, 0.4)),
    "smoke": (lambda frame, share: as_bytes(frame + share * (smoky(frame, 0) - frame.astype(float))), (0.5, 1)),
    "darkness": (lambda frame, light: as_bytes(frame * light), (0.6, 0.3)),
    "glare": (glaring, (0.12, 0.25)),
}


def in_a_circle(frame: sn.RGBImage) -> sn.RGBImage:
    y, x = np.indices(frame.shape[:2])
    return frame * (np.hypot(y - y.mean(), x - x.mean()) < 0.6 * len(frame))[..., None]


CHANGES: dict[str, Callable[[sn.RGBImage], Any]] = {
    "black bars": lambda frame: np.pad(frame, ((41, 41), (150, 150), (0, 0))),
    "a circle": in_a_circle,
    "twice the size": lambda frame: cv2.resize(frame, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC),
}


def saturation(frame: sn.RGBImage) -> float:
    return float(cv2.cvtColor(frame, cv2.COLOR_RGB2HSV)[..., 1].mean() / 255)


def measures(frames: Sequence[sn.RGBImage]) -> Iterator[tuple[str, str]]:
    scores = np.array([sn.visibility(frame).score for frame in frames])
    yield "Frames", str(len(frames))
    yield "Score, least to most", f"{scores.min():.2f} to {scores.max():.2f}"
    for name, (damage, strengths) in DAMAGES.items():
        seen = [[sn.visibility(damage(frame, x)) for x in strengths] for frame in frames]
        falls = [all(a > b for a, b in pairwise([score, *(x.score for x in row)])) for score, row in zip(scores, seen)]
        named = [name in row[-1].cause for row in seen]
        yield f"Falls twice with {name}; names it", f"{np.mean(falls):.0%}; {np.mean(named):.0%}"
    for name, change in CHANGES.items():
        moved = abs(np.array([sn.visibility(change(frame)).score for frame in frames]) / scores - 1)
        yield f"Moved by {name}: median, most", f"{np.median(moved):.1%}, {moved.max():.1%}"
    yield "Static", f"{sn.visibility(np.random.default_rng(0).integers(0, 256, frames[0].shape, np.uint8)).score:.3f}"
    veiled = [smoky(frame, seed) for seed, frame in enumerate(frames)]
    gains = [cv2.PSNR(sn.restore(x), frame) - cv2.PSNR(x, frame) for x, frame in zip(veiled, frames)]
    yield "Gain under smoke in dB: mean, least", f"{np.mean(gains):.1f}, {min(gains):.1f}"
    moved = np.abs([saturation(sn.restore(frame)) - saturation(frame) for frame in frames])
    yield "A clear frame's saturation moves by at most", f"{moved.max():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    folders = parser.parse_args().folders
    columns = [dict(measures([read_image(path) for path in list_images(folder)])) for folder in folders]
    print_table(["", *(x.name for x in folders)], ([name, *(x[name] for x in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
