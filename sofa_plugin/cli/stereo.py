"""surreal stereo"""

import argparse
from functools import partial
from typing import Any

from sofa_plugin.cli import file_options
from sofa_plugin.processing.stereo import match_stereo
from surreal_native.vision.pairing import NEGLIGIBLE

run = partial(file_options.call, match_stereo)


def point(text: str) -> tuple[float, float]:
    x, y = map(float, text.split(","))
    return x, y


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "left", metavar="LEFT", help="an image, a folder or a video, of the left view or of both; or a stereo recording"
    )
    parser.add_argument("right", nargs="?", metavar="RIGHT", help="the same, of the right view")
    parser.add_argument(
        "--max-disparity", type=int, metavar="N", help="of the nearest thing, in pixels (default: found)"
    )
    parser.add_argument("--min-disparity", type=int, metavar="N", help="of the farthest (default: found)")
    parser.add_argument(
        "--layout", metavar="NAME", help="of one input: side-by-side or top-and-bottom (default: found)"
    )
    parser.add_argument("--swap", action="store_true", help="take the first view as the right one")
    parser.add_argument("--restore", action="store_true", help="restore both views first")
    file_options.add_smoothing(parser)
    file_options.add_output(parser, "the folder for the results (default: out/LEFT-stereo)")
    file_options.add_backend(parser)
    rig = parser.add_argument_group("for depth and the surface (a recording knows its own, and its range)")
    files = "OpenCV's file, with which the views are also rectified; give it twice for intrinsics and extrinsics"
    rig.add_argument("--calibration", action="append", metavar="FILE", help=files)
    rig.add_argument("--focal", type=float, metavar="PIXELS", help="the focal length")
    rig.add_argument("--baseline", type=float, metavar="LENGTH", help="between the views; depth gets its unit")
    rig.add_argument("--offset", type=float, metavar="PIXELS", help="right minus left principal point (default: 0)")
    rig.add_argument("--centre", type=point, metavar="X,Y", help="the left principal point (default: the middle)")


def show(result: dict[str, Any]) -> str:
    low, high = result["range"]
    notes = [f"Disparities {low} to {high}: {result['density']:.1%} of pixels pass the left-right check."]
    if result["layout"]:
        notes.append(f"The views were read as {result['layout']}.")
    if result["misalignment"] > NEGLIGIBLE:
        notes.append(f"The right view was {result['misalignment']:.1f} pixels out of line, and was moved back.")
    if result["density"] < 0.4:
        notes.append("That is few: the views may be swapped, too dark or too plain, or the range too narrow.")
    if not result["depth"]:
        notes.append("Add --calibration, or --focal and --baseline, for depth and a surface.")
    return file_options.show(result, notes)
