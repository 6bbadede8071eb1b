"""Say what a style holds."""

import argparse
from typing import Any

import surreal_native as sn
from sofa_plugin.frames.labels import listed
from surreal_native.backend.classes import WHOLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("style", metavar="STYLE", help="a .style file, or cataract")


def run(args: argparse.Namespace) -> dict[str, Any]:
    return describe(sn.Style.load(args.style))


def describe(style: sn.Style) -> dict[str, Any]:
    def one(name: str) -> dict[str, Any]:
        pixels, error = style.pixels[name], 0.0 if style.rank is None else style.errors.get(name)
        return {"pixels": int(pixels.sum()), "images": int((pixels > 0).sum()), "error": error}

    return {
        "codec": style.codec,
        "rank": style.rank,
        "images": style.images,
        "groups": dict(style.groups),
        "classes": {name: one(name) for name in style.classes},
        "whole": one(WHOLE),
        "credit": style.credit,
    }


def show(result: dict[str, Any]) -> str:
    rows = {**result["classes"], "whole image": result["whole"]}
    width, rank = max(map(len, rows)), "exact" if result["rank"] is None else f"rank {result['rank']}"
    count = len(result["images"])
    lines = [
        f"{count} image{'s' * (count > 1)}, {result['codec']} codec, {rank}",
        f"{'':{width}}       pixels   share  images   error",
    ]
    for name, row in rows.items():
        error = "" if row["error"] is None else f"{row['error']:.2%}"
        share = row["pixels"] / result["whole"]["pixels"]
        lines.append(f"{name:{width}}{row['pixels']:13,}{share:8.1%}{row['images']:8}{error:>8}")
    lines += [
        f"{group}: {listed(images)}" for group, images in (result["groups"] or {"images": result["images"]}).items()
    ]
    return "\n".join([*lines, *filter(None, [result["credit"]])])
