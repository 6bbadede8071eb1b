"""Fit a style to frames of real surgery, with or without annotations."""

import argparse
import sys
from typing import Any

from sofa_plugin.cli import example_options, file_options, scene_options
from sofa_plugin.cli.style import info
from sofa_plugin.processing.styles import FROM_A_VIDEO, as_rank, fit_style
from surreal_native.style.codecs import CODECS


def add_source(parser: argparse.ArgumentParser, codec: str, frames: str) -> None:
    """`codec` and `frames` say what the defaults are."""
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=f"{file_options.INPUT}, or a data set")
    example_options.add_arguments(parser, partly=True)
    spaced = f"use only so many, evenly spaced (default: {frames})"
    parser.add_argument("--frames", type=scene_options.count, metavar="N", help=spaced)
    surgery = "the part of a frame's name that tells its surgery (default: each input or case is one)"
    parser.add_argument("--group-by", metavar="REGEX", help=surgery)
    parser.add_argument("--codec", choices=CODECS, help=f"(default: {codec})")
    file_options.add_encoder(parser)
    file_options.add_backend(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser, "live", f"all, or {FROM_A_VIDEO} of each video without masks")
    parser.add_argument("--rank", type=scene_options.parsed_by(as_rank), help="adaptive, exact or a number")
    parser.add_argument("--credit", metavar="TEXT", help="whose images these are, under which licence")
    naming = parser.add_mutually_exclusive_group()
    naming.add_argument("--names", metavar="NAME,...", help="of the groups, for --weights (default: surgery1, ...)")
    file_options.add_keep_names(naming)
    parser.add_argument("--out", metavar="FILE", help="the style, or its folder (default: out/own.style)")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier style and its sheet")


def run(args: argparse.Namespace) -> dict[str, Any]:
    # Only the terminal learns the files' names: a result may be kept or passed on.
    return file_options.call(fit_style, args, on_group=lambda name, own: print(f"{name} is {own}", file=sys.stderr))


def show(result: dict[str, Any]) -> str:
    advice = "Check the classes in" if result["classes"] else "There are no masks, so it is of the whole frames in"
    return f"{info.show(result)}\nWrote {result['style']}. {advice} {result['sheet']}."
