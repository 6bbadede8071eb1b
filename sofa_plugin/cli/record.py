"""Run a scene and write it as a stylized video, with metrics."""

import argparse
import time
from pathlib import Path
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.recording import layout
from sofa_plugin.recording.recorder import Recorder
from sofa_plugin.spelling import items


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene_options.add_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the recording's folder (default: out/SCENE)")
    parser.add_argument("--frames", type=scene_options.count, default=180, metavar="N", help="how many (default: 180)")
    parser.add_argument("--fps", type=float, default=30, metavar="F", help="frames a simulated second (default: 30)")
    parser.add_argument(
        "--save",
        type=items,
        action="extend",
        default=[],
        metavar="STREAM,...",
        help=f"also keep a picture a frame of: {', '.join(layout.OF_A_VIEW | layout.OF_A_PAIR)}",
    )
    parser.add_argument(
        "--stereo", type=float, metavar="BASELINE", help="record two views, this far apart in scene units"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier recording in the folder")


def run(args: argparse.Namespace) -> dict[str, Any]:
    folder = args.out or Path("out") / Path(args.scene).stem
    with scene_options.open_simulation(args, fps=args.fps, stereo=args.stereo) as simulation:
        start, visibility, restored = time.perf_counter(), 0.0, 0.0
        with Recorder(simulation, folder, args.save, args.overwrite) as recorder:
            for frame in progress(simulation.frames(args.frames), "recording", args.frames):
                recorder.write(frame)
                visibility += frame.visibility.score / args.frames
                restored += (frame.restored_visibility or frame.visibility).score / args.frames
    restore = simulation.settings.restore
    return {
        "folder": str(folder),
        "frames": args.frames,
        "duration": args.frames / args.fps,
        "visibility": visibility,
        "restored_visibility": restored if restore else None,
        "files": [
            *layout.videos(restore, args.stereo is not None, simulation.settings.record_overlay).values(),
            layout.PREVIEW,
            layout.METRICS,
        ],
        "frames_per_second": args.frames / (time.perf_counter() - start),
    }


def show(result: dict[str, Any]) -> str:
    folder = Path(result["folder"])
    summary = (
        "Recorded {frames} frames ({duration:.1f} s), {frames_per_second:.1f} a second; visibility {visibility:.2f}."
    )
    if result["restored_visibility"] is not None:
        summary += " Restored: {restored_visibility:.2f}."
    return "\n  ".join([summary.format(**result), *(str(folder / name) for name in result["files"])])
