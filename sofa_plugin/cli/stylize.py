"""surreal stylize"""

import argparse
from functools import partial

from sofa_plugin.cli import example_options, file_options, scene_options
from sofa_plugin.config import Settings
from sofa_plugin.processing.stylizing import SETTINGS, stylize

run = partial(file_options.call, stylize)
show = partial(file_options.show, first="stylized")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help=f"{file_options.INPUT} made with --save raw,labels")
    example_options.add_arguments(parser)
    scene_options.add_options(parser, "settings (a recording's own are the default)", Settings, SETTINGS)
    parser.add_argument("--pictures", action="store_true", help="also keep each frame of a video as an image")
    file_options.add_output(parser, "the folder for the results (default: out/INPUT-stylized)")
