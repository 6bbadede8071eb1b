"""surreal debrief"""

import argparse
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.experiments.replays import debrief
from sofa_plugin.procedures.debrief import SIZE
from sofa_plugin.procedures.procedure import sheet_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(size=SIZE)
    parser.add_argument("attempt", metavar="FILE", help="an attempt that surreal view --practice saved")
    scene_options.add_scene(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier page of this attempt")


def run(args: argparse.Namespace) -> dict[str, Any]:
    return scene_options.run_scene(debrief, args, progress=progress)


def show(result: dict[str, Any]) -> str:
    return f"{sheet_text(result['score'])}\n\nThe debrief is {result['page']}"
