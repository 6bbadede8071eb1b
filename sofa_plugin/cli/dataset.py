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
from sofa_plugin.cli.scene_options import parsed_by
from sofa_plugin.config import text as spelling
from sofa_plugin.config.layering import merged
from sofa_plugin.datasets.layout import REPORT
from sofa_plugin.datasets.making import Outcome, make_dataset
from sofa_plugin.datasets.recipe import EXPORTS, EXTRAS, NO_SETTINGS, Recipe
from sofa_plugin.datasets.table import PRESETS

SAME_NAME = (
    "count every patients phases duration splits size annotations save export jpeg stereo fps dt camera samples host"
)


def variation(text: str) -> tuple[str, Any]:
    name, values = spelling.pair(text)
    is_range = ".." in values and "/" not in values
    return name, values if is_range else [scene_options.literal(value) for value in spelling.items(values)]


def shares(text: str) -> dict[str, float]:
    return {name: spelling.number(share) for name, share in spelling.pairs(text)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene_options.add_arguments(parser, Recipe.size, NO_SETTINGS, "a recipe (.toml), which options change; or ")
    parser.set_defaults(size=None, samples=None, host=None)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the data set's folder (default: out/dataset)")
    parser.add_argument("--overwrite", action="store_true", help="replace a data set there, instead of resuming it")
    parser.add_argument("--estimate", action="store_true", help="only say how many patients and how much disk it takes")
    parser.add_argument("--workers", type=scene_options.count, metavar="N", help="processes (default: one a core)")
    parser.add_argument("--ray", metavar="ADDRESS", help="run on this Ray cluster, whose machines all see the folder")
    add = parser.add_argument_group("the frames").add_argument
    names: dict[str, Any] = {"type": spelling.items, "action": "extend"}
    add("--count", type=scene_options.count, metavar="N", help=f"how many (default: {Recipe.count})")
    add("--every", type=float, metavar="SECONDS", help=f"the least time between two (default: {Recipe.every})")
    add("--patients", type=scene_options.count, metavar="N", help="runs, with seeds from --seed (default: enough)")
    add("--phases", **names, metavar="NAME,...", help="only these")
    add("--duration", type=float, metavar="SECONDS", help="of a run, in a scene without a script (default: 6)")
    add("--splits", type=parsed_by(shares), metavar="NAME=SHARE,...", help="default: train=0.8,val=0.1,test=0.1")
    add(
        "--vary",
        type=parsed_by(variation),
        action="append",
        default=[],
        metavar="NAME=VALUES",
        help="draws a scene's argument for each patient, or a setting for each frame: grade=1..5, iris=blue,brown, "
        "degrade.light=0.5..1",
    )
    add("--fps", type=float, metavar="F", help="frames a simulated second; flow is over one of them (default: 30)")
    add = parser.add_argument_group("the files").add_argument
    add("--annotations", metavar="TABLE", help=f"the classes: a TOML file, or {', '.join(PRESETS)}")
    add("--save", **names, metavar="STREAM,...", help=f"beside images and masks: {', '.join(EXTRAS)} or none (depth)")
    add("--export", **names, metavar="FORMAT,...", help=f"{', '.join(EXPORTS)} (default: all)")
    add("--jpeg", action=argparse.BooleanOptionalAction, help="images as JPEG, not PNG")
    add("--stereo", type=float, metavar="BASELINE", help="also a right view, this far away, and the disparity")


def is_given(name: str, options: dict[str, Any]) -> bool:
    """What an option sets, the file no longer varies."""
    whole, _, part = name.removeprefix("scene.").partition(".")
    return whole in options and (not part or not isinstance(options[whole], dict) or is_given(part, options[whole]))


def recipe_of(args: argparse.Namespace) -> Recipe:
    from_file = args.scene.lower().endswith(".toml")
    recipe = Recipe.load(args.scene) if from_file else Recipe(args.scene)
    settings = scene_options.given_settings(args)
    given = {name: getattr(args, name) for name in SAME_NAME.split()} | {"seed": settings.pop("seed", None)}
    vary = {name: x for name, x in recipe.vary.items() if not is_given(name, dict(args.set) | settings)}
    entries = {name: value for name, value in given.items() if value is not None}
    entries |= {"arguments": merged(recipe.arguments, dict(args.set)), "data": [*recipe.data, *args.data]}
    return Recipe.of(recipe, entries | {"settings": settings, "vary": vary | dict(args.vary)})


def plan_text(result: dict[str, Any]) -> str:
    patients = ", ".join(f"{count} {split}" for split, count in result["patients"].items())
    there = f"; {result['resumed']:,} are there already" * bool(result["resumed"])
    size = result["bytes_needed"]
    disk = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
    return f"{result['count']:,} frames (patients: {patients}){there}. That takes about {disk} of disk."


def run(args: argparse.Namespace) -> dict[str, Any]:
    def watch(planned: Outcome, runs: Iterator[Any], count: int) -> Iterable[Any]:
        print(plan_text(asdict(planned)), file=sys.stderr)
        return progress(runs, "patients", count)

    start, folder = time.perf_counter(), args.out or Path("out/dataset")
    how = {name: getattr(args, name) for name in ("workers", "ray", "overwrite", "estimate")}
    outcome = make_dataset(folder, recipe_of(args), watch=watch, **how)
    return asdict(outcome) | {
        "ok": not outcome.failed,
        "folder": str(folder),
        "estimate": args.estimate,
        "frames_per_second": (outcome.frames - outcome.resumed) / (time.perf_counter() - start),
    }


def show(result: dict[str, Any]) -> str:
    if result["estimate"]:
        return plan_text(result)
    made = f"Made {result['frames'] - result['resumed']:,} frames, {result['frames_per_second']:.1f} a second."
    lines = [f"Seed {seed} keeps failing: {' '.join(reason.split())}" for seed, reason in result["failed"].items()]
    if lines:
        lines.append(f"{result['count'] - result['frames']:,} frames are missing; the same command tries them again.")
    return "\n".join([f"{made}\n  {Path(result['folder']) / REPORT}", *lines])
