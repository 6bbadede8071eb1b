"""Run a scene in a window. H shows the keys."""

import argparse
from contextlib import closing
from typing import Any

from sofa_plugin.cli import scene_options
from surreal_native.arrays import as_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene_options.add_arguments(parser, (960, 540), live=True)
    parser.add_argument("--fps", type=float, default=30, metavar="F", help="frames a simulated second (default: 30)")
    parser.add_argument(
        "--min-fps",
        type=float,
        default=20,
        metavar="F",
        help="below this rate, stylize at a lower resolution; 0 never does (default: 20)",
    )
    parser.add_argument("--frames", type=scene_options.count, metavar="N", help="close after this many")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from sofa_plugin.viewer.viewer import Viewer
    from sofa_plugin.viewer.window import Window

    min_fps = as_number("--min-fps", args.min_fps, 0, 1000)
    with (
        closing(Window(f"SurReal: {args.scene}", args.size)) as window,
        scene_options.open_simulation(args, fps=args.fps, overlay=True) as simulation,
    ):
        viewer = Viewer(simulation, window, min_fps)
        viewer.run(args.frames)
    return {
        "frames": viewer.frames,
        "milliseconds_a_frame": 1000 * viewer.seconds / max(viewer.frames, 1),
        "shrink": simulation.attachment.pipeline.stylizer.shrink,
        "last_recording": simulation.attachment.takes.folder and str(simulation.attachment.takes.folder),
    }


def show(result: dict[str, Any]) -> str:
    recorded = f" The last recording is in {result['last_recording']}." if result["last_recording"] else ""
    return "Showed {frames} frames, at {milliseconds_a_frame:.0f} ms of work each.".format(**result) + recorded
