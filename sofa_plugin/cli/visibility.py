"""surreal visibility"""

import argparse
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import surreal_native as sn
from sofa_plugin.cli import file_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.io.images import read_image
from sofa_plugin.io.metrics import as_text, metrics_columns, metrics_row
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sequences import ImageSequence, Shot
from sofa_plugin.recording.layout import METRICS
from sofa_plugin.recording.reader import Recording

BY_CLASS = "classes.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=file_options.INPUT)
    parser.add_argument("--by-class", action="store_true", help="also score each class of a recording that has labels")
    file_options.add_arguments(parser, "also write a table, and a plot over time, into this folder")


def scored(sequence: ImageSequence, backend: sn.Backend) -> Iterator[tuple[Shot, sn.Visibility]]:
    """A recording's video has lost its grain and fine edges, but its table has the scores of the frames themselves."""
    if sequence.manifest and sequence.video:
        nothing = np.empty((0, 0, 3), np.uint8)
        return ((Shot(f"{x.index:06d}", x.time, nothing), x.visibility) for x in Recording(sequence.path))
    return ((shot, sn.visibility(shot.image, backend=backend)) for shot in sequence)


def run(args: argparse.Namespace) -> dict[str, Any]:
    sequence, report = ImageSequence(args.input), file_options.Report()
    streams = sequence.manifest.get("streams", ())
    if args.by_class and not {"labels", "stylized"} <= {*streams}:
        raise sn.InputError(f"--by-class needs a recording made with --save labels,stylized, and {args.input} is none")
    classes = {label["id"]: label["class"] for label in sequence.manifest.get("labels", ())}
    by_class: list[dict[str, sn.Visibility]] = []
    rows: list[list[object]] = []
    names = [METRICS, file_options.PLOT, BY_CLASS]
    with Results(args.command, args.out, names, [args.input], args.overwrite) if args.out else nullcontext() as results:
        for index, (shot, score) in enumerate(progress(scored(sequence, args.backend), "scoring", sequence.count)):
            report.add(file_options.named(shot, index, args), score)
            if args.by_class:
                labels = read_image(args.input / "labels" / f"{shot.name}.png", cv2.IMREAD_UNCHANGED)
                by_class.append(sn.visibility_by_class(shot.image, labels, classes, backend=args.backend))
                rows += [[index, as_text(name), *metrics_row(shot.time, v, None)] for name, v in by_class[-1].items()]
        curves = {name: [scores.get(name) for scores in by_class] for name in sorted(set().union(*by_class))}
        if results:
            report.write(results, curves)
            if args.by_class:
                results.write_table(BY_CLASS, ["frame", "class", *metrics_columns(False)], rows)
    return {**report.summary(results), "classes": {name: file_options.mean_of(v) for name, v in curves.items()}}


def show(result: dict[str, Any]) -> str:
    hint = ["Add --out DIR for each frame's score and a plot."] if result["frames"] > 1 and not result["files"] else []
    return file_options.show(result, result["classes"], hint)
