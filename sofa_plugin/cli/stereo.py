"""surreal stereo"""

import argparse
from functools import partial
from typing import Any

from sofa_plugin.cli import file_options
from sofa_plugin.processing.stereo import match_stereo

run = partial(file_options.call, match_stereo)


def point(text: str) -> tuple[float, float]:
    x, y = map(float, text.split(","))
    return x, y


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("left", metavar="LEFT", help="an image, a folder or a video; or a stereo recording")
    parser.add_argument("right", nargs="?", metavar="RIGHT", help="the same, of the right view")
    parser.add_argument("--max-disparity", type=int, metavar="N", help="of the nearest thing, in pixels")
    farthest = "of the farthest (default: 0, or less if the views converge)"
    parser.add_argument("--min-disparity", type=int, metavar="N", help=farthest)
    parser.add_argument("--restore", action="store_true", help="restore both views first")
    file_options.add_smoothing(parser)
    file_options.add_output(parser, "the folder for the results (default: out/LEFT-stereo)")
    file_options.add_backend(parser)
    rig = parser.add_argument_group("for depth and the surface (a recording knows its own, and its range)")
    rig.add_argument("--focal", type=float, metavar="PIXELS", help="the focal length")
    rig.add_argument("--baseline", type=float, metavar="LENGTH", help="between the views; depth gets its unit")
    rig.add_argument("--offset", type=float, metavar="PIXELS", help="right minus left principal point (default: 0)")
    rig.add_argument("--centre", type=point, metavar="X,Y", help="the left principal point (default: the middle)")


def show(result: dict[str, Any]) -> str:
    low, high = result["range"]
    notes = [f"Disparities {low} to {high}: {result['density']:.1%} of pixels pass the left-right check."]
    if result["density"] < 0.4:
        notes.append("That is few: check that left and right are not swapped, and the range.")
    if not result["depth"]:
        notes.append("Add --focal and --baseline for depth and a surface.")
    return file_options.show(result, notes)
