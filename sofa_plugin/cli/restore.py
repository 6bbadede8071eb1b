"""surreal restore"""

import argparse
import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.cli import footage_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.media.footage import Footage
from sofa_plugin.media.pictures import write_picture
from sofa_plugin.media.results import Results
from sofa_plugin.recording.layout import METRICS

PICTURES, VIDEO, COMPARISON = "restored", "restored.mp4", "before_after.png"

show = footage_options.show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=footage_options.INPUT)
    footage_options.add_smoothing(parser)
    footage_options.add_arguments(parser, "the folder for the results (default: out/INPUT-restored)")


def run(args: argparse.Namespace) -> dict[str, Any]:
    footage, report = Footage(args.input), footage_options.Report()
    restorer = footage_options.make_restorer(args, footage)
    folder = args.out or footage_options.default_folder(args.input, "restored")
    names = [PICTURES, VIDEO, COMPARISON, METRICS, footage_options.PLOT]
    best_gain = -math.inf
    with Results(args.command, folder, names, [args.input], args.overwrite) as results, ExitStack() as files:
        writer = footage_options.FootageWriter(results, footage, files, bool(footage.video), not footage.video)
        for number, given in enumerate(progress(footage, "restoring", footage.count)):
            shot = footage_options.named(given, number, args)
            restored = restorer(shot.picture)
            writer.write(PICTURES, shot, restored)
            before, after = (sn.visibility(picture, backend=args.backend) for picture in (shot.picture, restored))
            report.add(shot, before, after)
            if after.score - before.score > best_gain:
                best_gain, compared = after.score - before.score, (shot.picture, restored)
        write_picture(results.path(COMPARISON), np.hstack(compared))
        report.write(results)
    return report.summary(results)
