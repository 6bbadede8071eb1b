"""surreal labels"""

import argparse
from typing import Any

import numpy as np

from sofa_plugin.cli import scene_options

add_arguments = scene_options.add_arguments


def run(args: argparse.Namespace) -> dict[str, Any]:
    with scene_options.open_simulation(args) as simulation:
        frame = next(simulation.frames(1))
        pixels = np.bincount(frame.labels.ravel(), minlength=len(simulation.labels) + 1)
        return {
            "labels": [
                {**label.to_json(), "pixels": int(pixels[label.id]), "see_through": label.see_through}
                for label in simulation.labels
            ]
        }


def show(result: dict[str, Any]) -> str:
    rows = [("id", "path", "class", "pixels")] + [
        (
            str(label["id"]),
            label["name"],
            label["class"],
            "transparent" if label["see_through"] else str(label["pixels"]),
        )
        for label in result["labels"]
    ]
    a, b, c, d = (max(map(len, column)) for column in zip(*rows))
    return "\n".join(f"{number:>{a}}  {path:{b}}  {name:{c}}  {pixels:>{d}}" for number, path, name, pixels in rows)
