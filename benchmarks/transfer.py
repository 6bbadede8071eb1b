"""Do frames that are matched to one unlabelled surgery train a segmenter for another? Needs transformers.

./run python benchmarks/transfer.py --match CADIS/Video12 --test CADIS/Video25 --work out/transfer

Each folder holds Images/ and Labels/. The masks of the first are used only by the rows that train on real frames, and
to compare areas and colours.
"""

import argparse
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import segmenter
from cadis import MERGED, SCORED, Labelled, overlaps, read_surgery, resized, spread
from timing import keep_freed_memory, print_table

import sofa_plugin
from sofa_plugin.io.images import write_image
from sofa_plugin.processing.sheets import overlay, sheet

SIZE, COUNT, PATIENTS, FEW = (512, 288), 336, 48, 20
KINDS = ("default", "any-clinic", "matched", "few", "all", "matched+few")


@cache
def simulated(kind: str, surgery: Path, work: Path) -> list[Labelled]:
    """What is in `work` already is used again."""
    style = {"default": "cataract", "matched": str(work / "matched.style")}.get(kind, kind)
    if kind == "matched" and not Path(style).exists():
        sofa_plugin.match(surgery / "Images", style)
    entries: dict[str, Any] = {
        "count": COUNT,
        "patients": PATIENTS,
        "size": SIZE,
        "splits": {"train": 1},
        "annotations": "cadis",
    }
    sofa_plugin.make_dataset(work / kind, settings={"style": style}, save=["none"], export=["masks"], **entries)
    frames = sofa_plugin.DataSet(work / kind, streams=["image", "mask"])
    return [Labelled(frames[index]["image"], MERGED[frames[index]["mask"]]) for index in range(len(frames))]


def training_frames(kind: str, real: list[Labelled], args: argparse.Namespace) -> list[Labelled]:
    if kind == "matched+few":  # half of each batch is real
        return simulated("matched", args.match, args.work) + spread(real, FEW) * (COUNT // FEW)
    if kind in ("few", "all"):
        return spread(real, FEW) if kind == "few" else real
    return simulated(kind, args.match, args.work)


def experiment(kind: str, frames: list[Labelled], test: list[Labelled], args: argparse.Namespace) -> list[object]:
    write_image(args.work / f"{kind}-inputs.png", sheet([(frame.image, "") for frame in spread(frames, 20)], 4))
    scores = np.zeros((args.seeds, len(SCORED)))
    for seed in range(args.seeds):
        model = segmenter.train([x.image for x in frames], [x.mask for x in frames], args.steps, seed)
        predicted = [Labelled(frame.image, segmenter.predict(model, frame.image)) for frame in test]
        scores[seed] = overlaps(test, [frame.mask for frame in predicted])
    names = dict(enumerate(segmenter.CLASSES, 1))
    write_image(args.work / f"{kind}.png", sheet([(overlay(*frame, names), "") for frame in spread(predicted, 20)], 4))
    each = ", ".join(f"{score:.3f}" for score in scores.mean(1))
    return [kind, *(f"{score:.3f}" for score in scores.mean(0)), f"**{scores.mean():.3f}**", each]


def area_and_colour(frames: Sequence[Labelled], name: str) -> list[str]:
    value = SCORED.index(name) + 1
    pixels = np.concatenate([frame.image[frame.mask == value] for frame in frames])
    area = len(pixels) / sum(frame.mask.size for frame in frames)
    return [f"{area:.1%}", ", ".join(f"{level:.0f}" for level in pixels.mean(0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--match", type=Path, required=True, help="the surgery to match")
    parser.add_argument("--test", type=Path, required=True, help="the surgery to test on")
    parser.add_argument("--work", type=Path, required=True, help="for the simulated frames, and sheets of the results")
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=KINDS, help="few is 20 real frames")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=300)
    args = parser.parse_args()
    keep_freed_memory()
    args.work.mkdir(parents=True, exist_ok=True)
    real, test = [resized(frame, SIZE) for frame in read_surgery(args.match)], read_surgery(args.test)
    if "matched" in args.kinds:
        matched = simulated("matched", args.match, args.work)
        rows = [[name, *area_and_colour(real, name), *area_and_colour(matched, name)] for name in SCORED]
        print_table(["Class", "Real area", "Real RGB", "Matched area", "Matched RGB"], rows)
    header = ["Trained on", *(name.capitalize() for name in SCORED), "Mean", "Each seed"]
    print_table(header, (experiment(kind, training_frames(kind, real, args), test, args) for kind in args.kinds))


if __name__ == "__main__":
    main()
