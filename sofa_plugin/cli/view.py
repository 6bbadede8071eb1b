"""surreal view"""

import argparse
from contextlib import ExitStack, closing
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.procedures.procedure import sheet_text
from sofa_plugin.simulator.host import host
from surreal_native.backend.arrays import as_number

PRACTICE_PACE = 0.4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene_options.add_arguments(parser, (960, 540), without=())
    parser.add_argument("--fps", type=float, default=30, metavar="F", help="frames a simulated second (default: 30)")
    parser.add_argument(
        "--min-fps",
        type=float,
        default=20,
        metavar="F",
        help="below this rate, stylize at a lower resolution; 0 never does (default: 20)",
    )
    parser.add_argument("--frames", type=scene_options.count, metavar="N", help="close after this many")
    parser.add_argument("--practice", metavar="PHASE", help="do this phase yourself, or all; each attempt is saved")


def run(args: argparse.Namespace) -> dict[str, Any]:
    from sofa_plugin.viewer.practice import Practice
    from sofa_plugin.viewer.viewer import Viewer
    from sofa_plugin.viewer.window import Window

    min_fps = as_number("--min-fps", args.min_fps, 0, 1000)
    host()  # says so if there is no SOFA, before a window opens
    if args.practice:
        phases = {} if args.practice.lower() == "all" else {"phase": args.practice, "last": args.practice}
        args.set = [*phases.items(), ("scripted", False), ("pace", PRACTICE_PACE), *args.set]
    with (
        closing(Window(f"SurReal: {args.scene}", args.size)) as window,
        scene_options.open_simulation(args, fps=args.fps, overlay=True) as simulation,
        ExitStack() as at_the_end,
    ):
        practice = Practice(simulation) if args.practice else None
        if practice:
            at_the_end.callback(practice.save)
        viewer = Viewer(simulation, window, min_fps, practice)
        viewer.run(args.frames)
    return {
        "frames": viewer.frames,
        "milliseconds_a_frame": 1000 * viewer.seconds / max(viewer.frames, 1),
        "attempts": practice.attempts if practice else [],
        "shrink": simulation.attachment.pipeline.stylizer.shrink,
        "last_recording": simulation.attachment.takes.folder and str(simulation.attachment.takes.folder),
    }


def show(result: dict[str, Any]) -> str:
    recorded = f" The last recording is in {result['last_recording']}." if result["last_recording"] else ""
    summary = "Showed {frames} frames, at {milliseconds_a_frame:.0f} ms of work each.".format(**result) + recorded
    sheets = [
        f"{sheet_text(x['score'])}\nsurreal record --replay {x['file']} makes its video." for x in result["attempts"]
    ]
    return "\n\n".join([summary, *sheets])
