"""surreal match"""

import argparse
import shlex
from typing import Any

from sofa_plugin.cli import file_options, scene_options
from sofa_plugin.config import RunOptions, Settings
from sofa_plugin.matching.match import SCENE_OPTIONS, match


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a video or a folder of frames, one for each surgery")
    add("--out", metavar="FILE", help="the style, or its folder (default: out/clinic.style)")
    add("--masks", action="append", metavar="PATH", help="masks of an input, if you have some; once for each input")
    add("--classes", action="append", metavar="TABLE", help="what the masks' values stand for, as for style fit")
    add("--first-frame", type=int, choices=(0, 1), help="the number that masks give a video's first frame")
    add("--credit", metavar="TEXT", help="whose images these are, under which licence")
    add("--overwrite", action="store_true", help="replace an earlier style and its report")
    add("--scene", metavar="SCENE", help="match this scene, such as a .scn file, to laparoscopic video")
    scene_options.add_options(parser, "with --scene", RunOptions, SCENE_OPTIONS)
    scene_options.add_options(parser, "its settings", Settings, SCENE_OPTIONS)


def run(args: argparse.Namespace) -> dict[str, Any]:
    return file_options.call(match, args)


def show(result: dict[str, Any]) -> str:
    if "measured" in result:
        style = shlex.quote(result["style"])
        return f"Wrote {result['style']}. See {result['report']}, and then record your scene with --style {style}"
    lines = [
        f"Found an eye in {result['eyes']} of {result['looked_at']} frames.",
        *(f"Check this: {doubt}" for doubt in result["doubts"]),
        f"Wrote {result['style']}. Compare real and matched frames in {result['report']}, and then try",
        f"  surreal record --style {shlex.quote(result['style'])}",
    ]
    return "\n".join(lines)
