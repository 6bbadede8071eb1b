"""Say what a style holds."""

import argparse
from typing import Any

from sofa_plugin.frames.labels import listed
from sofa_plugin.processing.styles import describe_style


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("style", metavar="STYLE", help="a .style file, cataract or any-clinic")


def run(args: argparse.Namespace) -> dict[str, Any]:
    return describe_style(args.style)


def show(result: dict[str, Any]) -> str:
    rows = {**result["classes"], "whole image": result["whole"]}
    width = max(map(len, rows))
    rank = "exact" if result["rank"] is None else f"rank {result['rank']}"
    count = "1 image" if len(result["images"]) == 1 else f"{len(result['images'])} images"
    lines = [f"{count}, {result['codec']} codec, {rank}", f"{'':{width}}       pixels   share  images   error"]
    for name, row in rows.items():
        error = "" if row["error"] is None else f"{row['error']:.2%}"
        share = row["pixels"] / result["whole"]["pixels"]
        lines.append(f"{name:{width}}{row['pixels']:13,}{share:8.1%}{row['images']:8}{error:>8}")
    groups = result["groups"] or {"images": result["images"]}
    lines += [f"{group}: {listed(images)}" for group, images in groups.items()]
    for part in ("microscope", "camera", "patients") if result["clinic"] else ():
        ranges = (f"{name} {low:.3g} to {high:.3g}" for name, (low, high) in result["clinic"][part].items())
        lines.append(f"{part}: {', '.join(ranges)}")
    if result["credit"]:
        lines.append(result["credit"])
    return "\n".join(lines)
