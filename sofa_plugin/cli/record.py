"""surreal record"""

import argparse
import time
import warnings
from pathlib import Path
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.config.privacy import WITHHELD, public_scene
from sofa_plugin.config.text import items
from sofa_plugin.procedures.attempts import Attempt
from sofa_plugin.procedures.procedure import sheet_text
from sofa_plugin.recording import layout
from sofa_plugin.recording.recorder import Recorder
from surreal_native import InputError, SurrealWarning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene_options.add_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the recording's folder (default: out/SCENE)")
    parser.add_argument(
        "--frames", type=scene_options.count, metavar="N", help="how many (default: the whole operation, or 180)"
    )
    parser.add_argument("--fps", type=float, metavar="F", help="frames a simulated second (default: 30)")
    parser.add_argument(
        "--save",
        type=items,
        action="extend",
        default=[],
        metavar="STREAM,...",
        help=f"also keep an image a frame of: {', '.join(layout.OF_A_VIEW | layout.OF_A_PAIR)}",
    )
    parser.add_argument(
        "--stereo", type=float, metavar="BASELINE", help="record two views, this far apart in scene units"
    )
    parser.add_argument("--replay", type=Path, metavar="FILE", help="an attempt that surreal view --practice saved")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier recording in the folder")


def take_attempt(args: argparse.Namespace) -> Attempt:
    """Its run becomes the options'. Not so its scene, which may be a program: the user names that."""
    attempt = Attempt.load(args.replay)
    if attempt.scene not in (args.scene, public_scene(args.scene)):
        scene = "a scene of your own" if attempt.scene == WITHHELD else f"the scene {attempt.scene}"
        raise InputError(f"{args.replay} was made in {scene}, not {args.scene}: name that one")
    given, withheld = dict(args.set), {name for name, x in attempt.arguments.items() if WITHHELD in repr(x)}
    other_run = args.setting_seed not in (None, attempt.seed) or args.fps not in (None, attempt.fps) or args.dt
    if other_run or given.keys() - withheld:
        raise InputError("an attempt has its own --set, --seed, --fps and --dt: leave them out")
    for name in withheld - given.keys():
        raise InputError(f"an attempt holds no text that may name a file: give it again, with --set {name}=...")
    args.set, args.setting_seed, args.fps = attempt.arguments | given, attempt.seed, attempt.fps
    args.frames = args.frames or attempt.frames
    return attempt


def run(args: argparse.Namespace) -> dict[str, Any]:
    folder = args.out or Path("out") / Path(args.replay or args.scene).stem
    attempt = args.replay and take_attempt(args)
    args.fps = 30 if args.fps is None else args.fps
    with scene_options.open_simulation(args, fps=args.fps, stereo=args.stereo) as simulation:
        if attempt:
            attempt.replay(simulation)
        procedure = simulation.attachment.procedure
        args.frames = args.frames or simulation.length
        start, visibility, restored = time.perf_counter(), 0.0, 0.0
        with Recorder(simulation, folder, args.save, args.overwrite) as recorder:
            for frame in progress(simulation.frames_ahead(args.frames), "recording", args.frames):
                recorder.write(frame)
                visibility += frame.visibility.score / args.frames
                restored += (frame.restored_visibility or frame.visibility).score / args.frames
    restore, sheet = simulation.settings.restore, procedure.score_sheet() if procedure else None
    if attempt and args.frames == attempt.frames and sheet != attempt.score:
        message = f"the replay does not score as {args.replay} did: that was edited, or made by another build"
        warnings.warn(message, SurrealWarning, stacklevel=1)
    return {
        "folder": str(folder),
        "frames": args.frames,
        "duration": args.frames / args.fps,
        "visibility": visibility,
        "restored_visibility": restored if restore else None,
        "score": sheet if procedure and (procedure.finished or attempt) else None,
        "files": [
            *layout.videos(restore, args.stereo is not None, simulation.settings.record_overlay).values(),
            layout.PREVIEW,
            layout.METRICS,
            *([layout.INSTRUMENTS, layout.SCORE] if procedure else []),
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
    summary = "\n  ".join([summary.format(**result), *(str(folder / name) for name in result["files"])])
    return f"{sheet_text(result['score'])}\n\n{summary}" if result["score"] else summary
