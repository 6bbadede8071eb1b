"""Make figures 2 to 6 of Luengo et al. 2018 from the cataract scene and your annotated frames."""

import argparse
from functools import partial
from typing import Any

from sofa_plugin.cli import file_options, scene_options
from sofa_plugin.cli.style import fit
from sofa_plugin.config.text import size
from sofa_plugin.processing.figures import MOST_FRAMES, style_figures

run = partial(file_options.call, style_figures)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    fit.add_source(parser, "paper", str(MOST_FRAMES))
    parser.add_argument("--size", type=scene_options.parsed_by(size), metavar="WxH", help="of the scene")
    real = "also show your frames and their masks (default: not, so that the figures can be shared)"
    parser.add_argument("--real-frames", action=argparse.BooleanOptionalAction, help=real)
    parser.add_argument("--out", metavar="DIR", help="(default: out/figures)")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier figures in the folder")


def show(result: dict[str, Any]) -> str:
    rows = ("{rank!s:9}{covariance_error:16.2%}{psnr:12.1f} dB".format(**row) for row in result["ranks"])
    return "\n".join(["rank     covariance error    against WCT", *rows, *(f"  {file}" for file in result["files"])])
