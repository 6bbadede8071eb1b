"""surreal labels"""

import argparse
from typing import Any

from sofa_plugin.cli import scene_options
from sofa_plugin.config.run import RunOptions
from sofa_plugin.config.settings import Settings
from sofa_plugin.experiments.runs import list_labels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scene_options.add_scene(parser, RunOptions.names(), Settings.names(live=False))


def run(args: argparse.Namespace) -> dict[str, Any]:
    return scene_options.run_scene(list_labels, args)


def show(result: dict[str, Any]) -> str:
    rows = [("id", "path", "class", "pixels")]
    for label in result["labels"]:
        pixels = "transparent" if label["see_through"] else str(label["pixels"])
        rows.append((str(label["id"]), label["name"], label["class"], pixels))
    a, b, c, d = (max(map(len, column)) for column in zip(*rows))
    return "\n".join(f"{number:>{a}}  {path:{b}}  {name:{c}}  {pixels:>{d}}" for number, path, name, pixels in rows)
