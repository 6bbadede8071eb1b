"""Does a segmenter that has seen only simulated frames work on real ones, and does stylizing help? Needs transformers.

./run python benchmarks/transfer.py --real FOLDER --work out/transfer

FOLDER holds frames/, labels/ and instrument-masks/, with images of the same names: SURGERY_NUMBER.png. The surgeries
are halved: looks are fitted on one half and tested on the other, and then the other way round.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import segmenter
from segmenter import CLASSES
from timing import keep_freed_memory, print_table

import sofa_plugin
import surreal_native as sn
from sofa_plugin.io.images import decode_image, read_image, write_image
from sofa_plugin.processing.sheets import overlay, sheet
from surreal_native.style.weighting import shares_at

NAMES = dict(enumerate(CLASSES, 1))
SCORED = [2, 3, 4, 5]
INSTRUMENT = 5
KINDS = ["raw", "colour-matched", "stylized"]


class Real(NamedTuple):
    surgery: str
    image: Any
    regions: Any  # model-labelled, and 0 where unsure
    instrument: Any  # the data set's authors'


def read_real(folder: Path) -> list[Real]:
    def mask(kind: str, path: Path) -> Any:
        return decode_image(folder / kind / path.name, cv2.IMREAD_GRAYSCALE)

    return [
        Real(path.stem.rpartition("_")[0], read_image(path), mask("labels", path), mask("instrument-masks", path) > 0)
        for path in sorted((folder / "frames").glob("*.png"))
    ]


class Simulated:
    """A data set in the style of some real frames. Its raw frames and its masks are the same for any style."""

    def __init__(self, folder: Path, real: Sequence[Real]) -> None:
        recipe = sofa_plugin.Recipe.load(Path(__file__).with_suffix(".toml"))
        examples = [cv2.resize(frame.image, recipe.size, interpolation=cv2.INTER_AREA) for frame in real]
        regions = [cv2.resize(frame.regions, recipe.size, interpolation=cv2.INTER_NEAREST_EXACT) for frame in real]
        self._style = sn.Style.fit(examples, regions, NAMES)
        self._colours = {
            value: np.array([moments(x[own == value]) for x, own in zip(examples, regions)]) for value in NAMES
        }
        folder.parent.mkdir(parents=True, exist_ok=True)
        self._style.save(folder.with_suffix(".style"))
        sofa_plugin.make_dataset(folder, recipe, settings={"style": folder.with_suffix(".style")})
        frames = sofa_plugin.DataSet(folder, streams=["image", "raw", "mask"])
        merged = np.zeros(256, np.uint8)
        for name, entry in frames.table.classes.items():
            name = {"implant": "pupil"}.get(name, name)
            merged[entry.value] = CLASSES.index(name) + 1 if name in CLASSES else INSTRUMENT
        self._frames = [frames[index] for index in range(len(frames))]
        self.masks = [merged[frame["mask"]] for frame in self._frames]

    def images(self, kind: str) -> list[Any]:
        if kind == "colour-matched":
            return [self._matched(index) for index in range(len(self.masks))]
        return [frame["raw" if kind == "raw" else "image"] for frame in self._frames]

    def _matched(self, index: int) -> Any:
        """Each class at the strength that it was stylized with, and likewise to a random blend of the real frames."""
        frame, shares = self._frames[index], shares_at(self._style, sn.RandomBlend(index), 0)
        matched = frame["raw"].copy()
        for value, name in NAMES.items():
            own, target = self.masks[index] == value, np.tensordot(shares[name], self._colours[value], 1)
            matched[own] = match_colours(matched[own], target, frame["varied"][f"alpha.{name}"])
        return matched


def moments(pixels: Any) -> Any:
    """The mean, above the covariance."""
    pixels = pixels if len(pixels) > 1 else np.zeros((2, 3))
    return np.vstack([pixels.mean(0), np.cov(pixels.T) + np.eye(3)])


def match_colours(pixels: Any, target: Any, alpha: float) -> Any:
    """Gives them the target's mean and covariance in RGB."""

    def power(matrix: Any, exponent: float) -> Any:
        values, vectors = np.linalg.eigh(matrix)
        return vectors * values**exponent @ vectors.T

    own = moments(pixels)
    matched = (pixels - own[0]) @ (power(own[1:], -0.5) @ power(target[1:], 0.5)) + target[0]
    return (pixels + alpha * (matched - pixels)).round().clip(0, 255)


def overlaps(real: Sequence[Real], predictions: Sequence[Any]) -> Any:
    """Each class's IoU over all frames' pixels: the instruments' over whole frames, the others' where labelled."""
    counts = np.zeros((len(SCORED), 2))
    for frame, predicted in zip(real, predictions):
        truth = np.where(frame.instrument, INSTRUMENT, frame.regions * (frame.regions != INSTRUMENT))
        for row, value in zip(counts, SCORED):
            said = (predicted == value) & ((truth > 0) | (value == INSTRUMENT))
            row += (said & (truth == value)).sum(), (said | (truth == value)).sum()
    return counts[:, 0] / counts[:, 1]


def experiment(kind: str, halves: list[tuple[list[str], Simulated]], real: Sequence[Real], args: Any) -> list[object]:
    """Each half is the surgeries to test on, and the frames in the style of the others."""
    predictions: list[list[Any]] = [[None] * len(real) for _ in range(args.seeds)]
    for tested, simulated in [([frame.surgery for frame in real], halves[0][1])] if kind == "raw" else halves:
        inputs, masks = simulated.images(kind), simulated.masks
        write_image(args.work / f"{kind}-inputs.png", sheet([(x, "") for x in inputs[:: len(inputs) // 15][:15]], 5))
        for seed, own in enumerate(predictions):
            model = segmenter.train(inputs, masks, args.steps, seed)
            own[:] = [segmenter.predict(model, x.image) if x.surgery in tested else y for x, y in zip(real, own)]
    panels = [(overlay(frame.image, mask, NAMES), frame.surgery) for frame, mask in zip(real, predictions[0])]
    write_image(args.work / f"{kind}.png", sheet(panels, 5))
    scores = np.array([overlaps(real, own) for own in predictions])
    each = ", ".join(f"{score:.3f}" for score in scores.mean(1))
    return [kind.capitalize(), *(f"{score:.3f}" for score in scores.mean(0)), f"**{scores.mean():.3f}**", each]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="for the simulated frames, and sheets of the results")
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=KINDS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=500)
    args = parser.parse_args()
    keep_freed_memory()
    real, header = read_real(args.real), ["Trained on", *(NAMES[x].capitalize() for x in SCORED), "Mean", "Each seed"]
    surgeries = sorted({frame.surgery for frame in real})
    halves = [
        (tested, Simulated(args.work / f"half{index}", [frame for frame in real if frame.surgery not in tested]))
        for index, tested in enumerate([surgeries[::2], surgeries[1::2]])
    ]
    print_table(header, (experiment(kind, halves, real, args) for kind in args.kinds))


if __name__ == "__main__":
    main()
