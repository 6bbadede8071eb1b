"""surreal restore"""

import argparse
import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.cli import file_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.io.images import write_image
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sequences import ImageSequence
from sofa_plugin.recording.layout import METRICS

IMAGES, VIDEO, COMPARISON = "restored", "restored.mp4", "before_after.png"

show = file_options.show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=file_options.INPUT)
    file_options.add_smoothing(parser)
    file_options.add_arguments(parser, "the folder for the results (default: out/INPUT-restored)")


def run(args: argparse.Namespace) -> dict[str, Any]:
    sequence, report = ImageSequence(args.input), file_options.Report()
    restorer = file_options.make_restorer(args, sequence)
    folder = args.out or file_options.default_folder(args.input, "restored")
    names = [IMAGES, VIDEO, COMPARISON, METRICS, file_options.PLOT]
    best_gain = -math.inf
    with Results(args.command, folder, names, [args.input], args.overwrite) as results, ExitStack() as files:
        writer = file_options.SequenceWriter(results, sequence, files, bool(sequence.video), not sequence.video)
        for number, given in enumerate(progress(sequence, "restoring", sequence.count)):
            shot = file_options.named(given, number, args)
            restored = restorer(shot.image)
            writer.write(IMAGES, shot, restored)
            before, after = (sn.visibility(image, backend=args.backend) for image in (shot.image, restored))
            report.add(shot, before, after)
            if after.score - before.score > best_gain:
                best_gain, compared = after.score - before.score, (shot.image, restored)
        write_image(results.path(COMPARISON), np.hstack(compared))
        report.write(results)
    return report.summary(results)
