"""surreal visibility"""

import argparse
from functools import partial
from typing import Any

from sofa_plugin.cli import file_options
from sofa_plugin.io.metrics import LUO
from sofa_plugin.processing.visibility import score_visibility

run = partial(file_options.call, score_visibility)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help=file_options.INPUT)
    parser.add_argument("--score", metavar="NAME", help="surreal, or luo2018 for the paper's formula")
    parser.add_argument("--by-class", action="store_true", help="also score each class of a recording that has labels")
    file_options.add_output(parser, "also write a table, and a plot over time, into this folder")
    file_options.add_backend(parser)


def show(result: dict[str, Any]) -> str:
    hint = ["Add --out DIR for each frame's score and a plot."] if result["frames"] > 1 and not result["files"] else []
    if result["score"] == LUO:
        hint.append("This is the score luo2018, which rises with noise. --score surreal gives one that falls.")
    return file_options.show(result, hint)
