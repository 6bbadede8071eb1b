"""What the commands that work on images and videos share: options, the call, and a table of visibility."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sofa_plugin.cli.progress import progress

INPUT = "an image, a folder of images, a video or a recording"


def keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Each option that was given is the keyword of its name."""
    return {name: value for name, value in vars(args).items() if name not in ("command", "module", "json")}


def call(function: Callable[..., dict[str, Any]], args: argparse.Namespace, **more: Any) -> dict[str, Any]:
    return function(**keywords(args), **more, progress=progress)


def add_output(parser: argparse.ArgumentParser, out_help: str) -> None:
    parser.add_argument("--out", metavar="DIR", help=out_help)
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in the folder")
    add_keep_names(parser)


def add_keep_names(parser: argparse._ActionsContainer) -> None:
    meaning = "name the results as the input's files, which may be named after patients (default: number them)"
    parser.add_argument("--keep-names", action="store_true", help=meaning)


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", metavar="NAME", help="auto, cuda, cpu or python")


def add_encoder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoder", metavar="DIR", help="where the paper codec's VGG-16 is; downloaded otherwise")


def add_smoothing(parser: argparse.ArgumentParser) -> None:
    meaning = "how much is kept of past frames (default: 0.9 for videos and recordings, else 0)"
    parser.add_argument("--smoothing", type=float, metavar="S", help=meaning)


def cell(value: float | str) -> str:
    return f" {value:>12}" if isinstance(value, str) else f" {value:12.4f}"


def show(result: Mapping[str, Any], notes: Sequence[str] = (), first: str = "input") -> str:
    """A table of mean visibility, then the notes, then the files written."""
    rows = [(first, result["visibility"]), ("restored", result["restored_visibility"])]
    rows = [(name, scores) for name, scores in [*rows, *result.get("classes", {}).items()] if scores]
    corner = f"mean of {result['frames']}" if result["frames"] > 1 else ""
    width = max(len(corner), *(len(name) for name, _ in rows))
    lines = [f"{corner:{width}}" + "".join(cell(part) for part in result["visibility"])]
    lines += [f"{name:{width}}" + "".join(cell(value) for value in scores.values()) for name, scores in rows]
    return "\n".join([*map(str.rstrip, lines), *notes, *(f"  {file}" for file in result["files"])])
