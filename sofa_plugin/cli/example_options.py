"""The options that say where frames' annotations are, and what their classes are."""

import argparse

from sofa_plugin.io.annotations.classes import PRESETS

MASKS = "a mask, a folder of masks or of LabelMe files, or a COCO file"
CLASSES = f"a CSV or JSON table, {', '.join(PRESETS)}, or 1=iris,#ff0000=skin,forceps=instrument; repeatable"
FIRST_FRAME = "the number that masks give a video's first frame, where it cannot be told: 1 for ffmpeg's frames"


def add_arguments(parser: argparse.ArgumentParser, partly: bool = False) -> None:
    """`partly` is for commands that can leave out frames without an annotation."""
    group = parser.add_argument_group("annotations (found by themselves in recordings and the usual layouts)")
    group.add_argument("--masks", action="append", metavar="PATH", help=MASKS)
    group.add_argument("--classes", action="append", metavar="TABLE", help=CLASSES)
    group.add_argument("--no-masks", action="store_true", help="treat each frame as a whole")
    if partly:
        group.add_argument("--skip-unlabelled", action="store_true", help="leave out frames that have no mask")
        group.add_argument("--first-frame", type=int, choices=(0, 1), help=FIRST_FRAME)
