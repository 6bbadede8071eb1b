"""Fit a style to frames of real surgery, with or without annotations."""

import argparse
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import surreal_native as sn
from sofa_plugin.cli import example_options, file_options, scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.cli.style import info
from sofa_plugin.config.text import items
from sofa_plugin.frames.labels import listed
from sofa_plugin.io.images import write_image
from sofa_plugin.processing import sheets
from sofa_plugin.processing.examples import Example, Examples
from sofa_plugin.processing.results import claimed, require_free
from sofa_plugin.processing.sequences import OVERLAYS
from surreal_native.style.codecs import CODECS

FROM_A_VIDEO, ON_THE_SHEET = 20, 48  # frames


def rank(text: str) -> Any:
    if not text.isdecimal() and text.lower() not in ("auto", "adaptive", "exact"):
        raise argparse.ArgumentTypeError(f"rank is adaptive, exact or a number, not {text!r}")
    return None if text.lower() == "exact" else int(text) if text.isdecimal() else text.lower()


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None


def add_source(parser: argparse.ArgumentParser, codec: str) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help=f"{file_options.INPUT}, or a data set")
    example_options.add_arguments(parser)
    parser.add_argument(
        "--frames",
        type=scene_options.count,
        metavar="N",
        help=f"use only so many, evenly spaced (default: all, or {FROM_A_VIDEO} of each video without masks)",
    )
    parser.add_argument(
        "--group-by",
        type=pattern,
        metavar="REGEX",
        help="the part of a frame's name that tells its surgery (default: each input or case is one)",
    )
    parser.add_argument("--codec", choices=CODECS, default=codec, help=f"(default: {codec})")
    file_options.add_encoder(parser)
    file_options.add_backend(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser, "live")
    parser.add_argument("--rank", type=rank, default="auto", help="adaptive, exact or a number (default: by codec)")
    parser.add_argument("--credit", default="", metavar="TEXT", help="whose images these are, under which licence")
    naming = parser.add_mutually_exclusive_group()
    naming.add_argument(
        "--names",
        type=items,
        metavar="NAME,...",
        help="of the groups, for --weights (default: surgery1, surgery2, ...)",
    )
    file_options.add_keep_names(naming)
    parser.add_argument("--out", metavar="FILE", help="the style, or its folder (default: out/own.style)")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier style and its sheet")


def chosen_examples(args: argparse.Namespace) -> Examples:
    examples = example_options.open_examples(args, args.inputs)
    if args.frames:
        examples.thin_out(args.frames)
    elif not examples.labelled:
        for source in filter(lambda source: source.sequence.video, examples.sources):
            examples.thin_out(FROM_A_VIDEO, source)
    return examples


def names_in_files(examples: Examples, group_by: re.Pattern[str] | None) -> tuple[list[str], list[str]]:
    """Of each frame, and of its group."""
    numbers = {source: number for number, source in enumerate(examples.sources, 1)}
    alike = len({source.name for source in numbers}) < len(numbers)
    groups = [f"{numbers[pick.source]}-{pick.source.name}" if alike else pick.source.name for pick in examples.picks]
    names = [pick.name for pick in examples.picks]
    if len(set(names)) < len(names):
        names = [f"{group}/{name}" for group, name in zip(groups, names)]
    if group_by is None:
        return names, groups
    for name in names:
        if not group_by.search(name):
            raise sn.InputError(f"--group-by {group_by.pattern} matches nothing in the frame's name {name}")
    return names, [match[match.lastindex or 0] for name in names if (match := group_by.search(name))]


def names_and_groups(examples: Examples, args: argparse.Namespace) -> tuple[list[str], list[str] | None]:
    """As the style has them. It gets passed around, so the files' own names stay out unless they are asked for."""
    names, groups = names_in_files(examples, args.group_by)
    found = list(dict.fromkeys(groups))
    if not args.keep_names:
        given = args.names or [f"surgery{number}" for number in range(1, len(found) + 1)]
        if len(given) != len(found) or len(set(given)) != len(given):
            raise sn.InputError(f"--names needs a different name for each of the {len(found)} groups: {listed(found)}")
        renamed = dict(zip(found, given))
        names, groups = [f"frame{number}" for number in range(1, len(names) + 1)], [renamed[x] for x in groups]
        if len(found) > 1:
            print(*(f"{name} is {source}" for source, name in renamed.items()), sep="\n", file=sys.stderr)
    return names, groups if len(found) > 1 or args.names or args.group_by else None


def fit(examples: Examples, args: argparse.Namespace, look: Callable[[int, Example], None], **options: Any) -> sn.Style:
    """Each example is shown to `look` on its way."""
    label_maps: deque[Any] = deque()

    def frames() -> Iterator[Any]:
        for index, example in enumerate(examples):
            look(index, example)
            label_maps.append(example.labels)
            yield example.shot.image

    def maps() -> Iterator[Any]:
        while label_maps:
            yield label_maps.popleft()

    names, groups = names_and_groups(examples, args)
    style = sn.Style.fit(
        frames(),
        maps() if examples.labelled else None,
        examples.classes if examples.labelled else None,
        codec=args.codec,
        names=names,
        groups=groups,
        backend=args.backend,
        encoder=args.encoder,
        progress=progress,
        **options,
    )
    if examples.labelled and not style.classes:
        raise sn.InputError("no class has enough pixels in these masks: check --classes, or pass --no-masks")
    return style


def run(args: argparse.Namespace) -> dict[str, Any]:
    out = Path(args.out or "out/")
    if out.is_dir() or (args.out or "/").endswith("/"):
        out /= (args.keep_names and args.inputs[0].resolve().stem) or "own"
    out = out if out.suffix.lower() == ".style" else out.with_name(f"{out.name}.style")
    page = out.with_suffix(OVERLAYS)
    examples = chosen_examples(args)
    require_free([out, page], args.overwrite)
    step, panels = -(-len(examples.picks) // ON_THE_SHEET), []

    def look(index: int, example: Example) -> None:
        shot, labels = example.shot, example.labels
        if index % step == 0:
            small = (
                sheets.thumbnail(shot.image, 400)
                if labels is None
                else sheets.overlay(shot.image, labels, examples.classes)
            )
            panels.append((small, index))

    style = fit(examples, args, look, rank=args.rank, credit=args.credit)
    sheet = sheets.sheet([(small, style.images[index]) for small, index in panels], 5 if len(panels) > 12 else 3)
    with claimed(out, args.overwrite):
        style.save(out)
        write_image(page, sheet)
    return {**info.describe(style), "style": str(out), "sheet": str(page)}


def show(result: dict[str, Any]) -> str:
    advice = "Check the classes in" if result["classes"] else "There are no masks, so it is of the whole frames in"
    return f"{info.show(result)}\nWrote {result['style']}. {advice} {result['sheet']}."
