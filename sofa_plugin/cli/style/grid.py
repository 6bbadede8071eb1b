"""Stylize one frame with the 5×5 blends of four styles, as in the paper's figure 5."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import surreal_native as sn
from sofa_plugin.cli import example_options, file_options, scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.config.text import alpha, items
from sofa_plugin.io.images import write_image
from sofa_plugin.processing import sheets
from sofa_plugin.processing.results import claimed, require_free
from sofa_plugin.simulator.simulation import Simulation
from surreal_native.style.blend import joined

SIDE = 5
type Content = tuple[NDArray[np.uint8], NDArray[Any] | None, Mapping[int, str] | None]  # frame, label map, classes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("styles", nargs="+", metavar="STYLE", help="four styles, or one that has four groups or images")
    parser.add_argument("--corners", type=items, metavar="A,B,C,D", help="of one style (default: its first four)")
    parser.add_argument(
        "--content", type=Path, metavar="INPUT", help="an image or a recording (default: the cataract scene)"
    )
    example_options.add_arguments(parser, partly=False)
    parser.add_argument(
        "--alpha", type=scene_options.parsed_by(alpha), metavar="A", help="(default: 1, or 0.6 with the paper codec)"
    )
    parser.add_argument("--depth", type=int, default=4, metavar="N", help="(default: 4)")
    file_options.add_encoder(parser)
    file_options.add_backend(parser)
    parser.add_argument(
        "--out", type=Path, default=Path("out/grid.png"), metavar="FILE", help="(default: out/grid.png)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the file")


def corners(paths: list[str], names: list[str] | None) -> dict[str, tuple[sn.Style, sn.Weights]]:
    """Top left, top right, bottom left, bottom right."""
    styles = [sn.Style.load(path) for path in paths]
    if len(styles) == 4 and names is None:
        return {f"style {number}": (style, None) for number, style in enumerate(styles, 1)}
    names = names or list(styles[0].groups if len(styles[0].groups) >= 4 else styles[0].images)[:4]
    if len(styles) != 1 or len(set(names)) != 4 or len(names) != 4:
        raise sn.InputError("a grid needs four styles, or one style and four different groups or images of it")
    return {name: (styles[0], name) for name in names}


def scene_content(simulation: Simulation) -> Content:
    frame = next(simulation.frames(1))
    return frame.raw, frame.labels, {x.id: x.class_name for x in simulation.labels if not x.see_through}


def content_of(args: argparse.Namespace) -> Content:
    if args.content is None:
        if args.masks or args.classes:
            raise sn.InputError("--masks and --classes are those of --content: name an image with it")
        with Simulation("cataract", (1024, 768)) as simulation:
            return scene_content(simulation)
    examples = example_options.open_examples(args, [args.content], stream="raw")
    example = next(iter(examples))
    return example.shot.image, example.labels, examples.classes if examples.labelled else None


def blends(
    parts: Mapping[str, tuple[sn.Style, sn.Weights]], content: Content, **settings: Any
) -> list[NDArray[np.uint8]]:
    """Row by row. Each corner counts by how near it is."""
    frame, labels, classes = content
    style = joined(parts)
    stylizer = sn.Stylizer(style, classes, smoothing=0, **settings)
    steps, results = np.linspace(0, 1, SIDE), []
    for y, x in progress([(y, x) for y in steps for x in steps], "blending"):
        stylizer.weights = np.outer([1 - y, y], [1 - x, x]).ravel()
        results.append(stylizer(frame, labels))
    return results


def run(args: argparse.Namespace) -> dict[str, Any]:
    if args.out.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise sn.InputError(f"the grid is a .png or .jpg file, not {args.out}")
    parts = corners(args.styles, args.corners)
    require_free([args.out], args.overwrite, filter(None, [args.content]))
    strength = args.alpha if args.alpha is not None else 0.6 if next(iter(parts.values()))[0].codec == "paper" else 1
    results = blends(
        parts, content_of(args), alpha=strength, depth=args.depth, backend=args.backend, encoder=args.encoder
    )
    captions = dict(zip((0, SIDE - 1, SIDE * (SIDE - 1), SIDE * SIDE - 1), parts))
    with claimed(args.out, args.overwrite):
        write_image(args.out, sheets.sheet([(x, captions.get(i, "")) for i, x in enumerate(results)], SIDE))
    return {"grid": str(args.out), "corners": list(parts)}


def show(result: dict[str, Any]) -> str:
    return f"Wrote {result['grid']}, between {', '.join(result['corners'])}."
