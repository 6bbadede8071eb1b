"""surreal restore"""

import argparse
from functools import partial

from sofa_plugin.cli import file_options
from sofa_plugin.processing.restoration import restore

run = partial(file_options.call, restore)
show = file_options.show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help=file_options.INPUT)
    file_options.add_smoothing(parser)
    file_options.add_output(parser, "the folder for the results (default: out/INPUT-restored)")
    file_options.add_backend(parser)
