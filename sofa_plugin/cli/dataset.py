"""surreal dataset"""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.config.run import RunOptions
from sofa_plugin.config.settings import Settings
from sofa_plugin.datasets.layout import REPORT
from sofa_plugin.datasets.making import Outcome, make_dataset
from sofa_plugin.datasets.recipe import Recipe

SETTINGS = {*Settings.names(in_datasets=True)} - {"seed"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scenes = "a recipe (.toml), which options change; or a .scn or .py file, organ, or cataract (the default)"
    add = parser.add_argument
    add("scene", nargs="?", default="cataract", metavar="SCENE", help=scenes)
    add("--out", type=Path, default="out/dataset", metavar="DIR", help="the data set's folder (default: out/dataset)")
    add("--overwrite", action="store_true", help="replace a data set there, instead of resuming it")
    add("--estimate", action="store_true", help="only say how many patients and how much disk it takes")
    add("--workers", type=scene_options.count, metavar="N", help="processes (default: one a core)")
    add("--ray", metavar="ADDRESS", help="run on this Ray cluster, whose machines all see the folder")
    scene_options.add_options(parser, "the data set", Recipe, {*Recipe.names()} - {*RunOptions.names()})
    scene_options.add_options(parser, "the scene", Recipe, RunOptions.names())
    scene_options.add_settings(parser, "settings (what the scene passes to attach is the default)", SETTINGS)


def recipe_of(args: argparse.Namespace) -> Recipe:
    recipe = Recipe.load(args.scene) if args.scene.lower().endswith(".toml") else Recipe(args.scene)
    entries = {name: value for name, value in vars(args).items() if name in Recipe.names(textual=True)}
    return recipe.extended(**entries, settings={name: x for name, x in vars(args).items() if name in SETTINGS})


def run(args: argparse.Namespace) -> dict[str, Any]:
    def watch(planned: Outcome, episodes: Iterator[Any], count: int) -> Iterable[Any]:
        print(plan_text(asdict(planned)), file=sys.stderr)
        return progress(episodes, "patients", count)

    start = time.perf_counter()
    how = {name: getattr(args, name) for name in ("workers", "ray", "overwrite", "estimate")}
    outcome = make_dataset(args.out, recipe_of(args), watch=watch, **how)
    return asdict(outcome) | {
        "ok": not outcome.failed,
        "folder": str(args.out),
        "estimate": args.estimate,
        "frames_per_second": (outcome.frames - outcome.resumed) / (time.perf_counter() - start),
    }


def plan_text(result: dict[str, Any]) -> str:
    patients = ", ".join(f"{count} {split}" for split, count in result["patients"].items())
    there = f"; {result['resumed']:,} are there already" if result["resumed"] else ""
    size = result["bytes_needed"]
    disk = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
    return f"{result['count']:,} frames (patients: {patients}){there}. That takes about {disk} of disk."


def show(result: dict[str, Any]) -> str:
    if result["estimate"]:
        return plan_text(result)
    made = f"Made {result['frames'] - result['resumed']:,} frames, {result['frames_per_second']:.1f} a second."
    lines = [f"Seed {seed} keeps failing: {' '.join(reason.split())}" for seed, reason in result["failed"].items()]
    if lines:
        lines.append(f"{result['count'] - result['frames']:,} frames are missing; the same command tries them again.")
    return "\n".join([f"{made}\n  {Path(result['folder']) / REPORT}", *lines])
