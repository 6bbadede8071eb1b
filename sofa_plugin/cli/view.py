"""surreal view"""

import argparse
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.procedures.procedure import sheet_text
from sofa_plugin.viewer.view import MIN_FPS, SIZE, view


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(size=SIZE)
    scene_options.add_scene(parser, live=True)
    add = parser.add_argument
    slow = f"below this rate, stylize at a lower resolution; 0 never does (default: {MIN_FPS})"
    add("--min-fps", type=float, default=MIN_FPS, metavar="F", help=slow)
    add("--frames", type=scene_options.count, metavar="N", help="close after this many")
    add("--practice", metavar="PHASE", help="do this phase yourself, or all; each attempt is saved")


def run(args: argparse.Namespace) -> dict[str, Any]:
    return scene_options.run_scene(view, args)


def show(result: dict[str, Any]) -> str:
    summary = "Showed {frames} frames, at {milliseconds_a_frame:.0f} ms of work each.".format(**result)
    if result["last_recording"]:
        summary += f" The last recording is in {result['last_recording']}."
    for attempt in result["attempts"]:
        summary += f"\n\n{sheet_text(attempt['score'])}\nThe debrief is {attempt['debrief']}."
        summary += f"\nsurreal record --replay {attempt['file']} makes its video."
    return summary
