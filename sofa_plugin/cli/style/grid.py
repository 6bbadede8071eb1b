"""Stylize one frame with the 5×5 blends of four styles, as in the paper's figure 5."""

import argparse
from functools import partial
from typing import Any

from sofa_plugin.cli import example_options, file_options, scene_options
from sofa_plugin.config.text import alpha
from sofa_plugin.processing.grid import style_grid

run = partial(file_options.call, style_grid)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("styles", nargs="+", metavar="STYLE", help="four styles, or one that has four groups or images")
    parser.add_argument("--corners", metavar="A,B,C,D", help="of one style (default: its first four)")
    parser.add_argument("--content", metavar="INPUT", help="an image or a recording (default: the cataract scene)")
    example_options.add_arguments(parser)
    strength = scene_options.parsed_by(alpha)
    parser.add_argument("--alpha", type=strength, metavar="A", help="(default: 1, or 0.6 with the paper codec)")
    parser.add_argument("--depth", type=int, metavar="N", help="(default: 4)")
    file_options.add_encoder(parser)
    file_options.add_backend(parser)
    parser.add_argument("--out", metavar="FILE", help="(default: out/grid.png)")
    parser.add_argument("--overwrite", action="store_true", help="replace the file")


def show(result: dict[str, Any]) -> str:
    return f"Wrote {result['grid']}, between {', '.join(result['corners'])}."
