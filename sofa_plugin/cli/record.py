"""surreal record"""

import argparse
from pathlib import Path
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.config.run import RunOptions
from sofa_plugin.config.settings import Settings
from sofa_plugin.config.streams import IN_RECORDINGS
from sofa_plugin.config.text import items
from sofa_plugin.experiments.runs import record
from sofa_plugin.procedures.procedure import sheet_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene_options.add_scene(parser, RunOptions.names(), Settings.names(live=False))
    add = parser.add_argument
    add("--out", metavar="DIR", help="the recording's folder (default: out/SCENE)")
    add("--frames", type=scene_options.count, metavar="N", help="how many (default: the whole operation, or 180)")
    streams = f"also keep an image a frame of: {', '.join(IN_RECORDINGS)}"
    add("--save", type=items, action="extend", default=[], metavar="STREAM,...", help=streams)
    add("--replay", metavar="FILE", help="an attempt that surreal view --practice saved")
    add("--overwrite", action="store_true", help="replace an earlier recording in the folder")


def run(args: argparse.Namespace) -> dict[str, Any]:
    return scene_options.run_scene(record, args, progress=progress)


def show(result: dict[str, Any]) -> str:
    summary = (
        "Recorded {frames} frames ({duration:.1f} s), {frames_per_second:.1f} a second; visibility {visibility:.2f}."
    )
    if result["restored_visibility"] is not None:
        summary += " Restored: {restored_visibility:.2f}."
    summary = "\n  ".join([summary.format(**result), *(str(Path(result["folder"], name)) for name in result["files"])])
    return f"{sheet_text(result['score'])}\n\n{summary}" if result["score"] else summary
