"""The options that say where frames' annotations are, and what their classes are."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sofa_plugin.io.annotations.classes import PRESETS
from sofa_plugin.processing.examples import Examples, Skipping


def add_arguments(parser: argparse.ArgumentParser, partly: bool = True) -> None:
    group = parser.add_argument_group("annotations (found by themselves in recordings and the usual layouts)")
    group.add_argument(
        "--masks",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a mask, a folder of masks or of LabelMe files, or a COCO file",
    )
    group.add_argument(
        "--classes",
        action="append",
        default=[],
        metavar="TABLE",
        help=f"a CSV or JSON table, {', '.join(PRESETS)}, or 1=iris,#ff0000=skin,forceps=instrument; repeatable",
    )
    group.add_argument("--no-masks", action="store_true", help="treat each frame as a whole")
    if partly:
        group.add_argument("--skip-unlabelled", action="store_true", help="leave out frames that have no mask")
        group.add_argument(
            "--first-frame",
            type=int,
            choices=(0, 1),
            help="the number that masks give a video's first frame, where it cannot be told: 1 for ffmpeg's frames",
        )


def open_examples(args: argparse.Namespace, inputs: Sequence[Path], **more: Any) -> Examples:
    skipping: Skipping = "never"
    if "skip_unlabelled" in args:
        skipping = "always" if args.skip_unlabelled else "in videos"
        more["first_frame"] = args.first_frame
    return Examples(inputs, args.masks, args.classes, use_masks=not args.no_masks, skipping=skipping, **more)
