"""surreal stylize"""

import argparse
from functools import partial
from typing import Any

from sofa_plugin.cli import example_options, file_options, scene_options
from sofa_plugin.processing.stylizing import SETTINGS, stylize

show = partial(file_options.show, first="stylized")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help=f"{file_options.INPUT} made with --save raw,labels")
    example_options.add_arguments(parser)
    scene_options.add_settings(parser, "settings (a recording's own are the default)", SETTINGS)
    parser.add_argument("--pictures", action="store_true", help="also keep each frame of a video as an image")
    file_options.add_output(parser, "the folder for the results (default: out/INPUT-stylized)")


def run(args: argparse.Namespace) -> dict[str, Any]:
    # A setting counts even if it is None, as that of --weights= is.
    return file_options.call(stylize, args, **scene_options.given_settings(args))
