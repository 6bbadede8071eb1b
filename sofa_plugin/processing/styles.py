"""Fitting a style to frames of real surgery, and saying what one holds."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import surreal_native as sn
from sofa_plugin.config.arguments import command
from sofa_plugin.config.text import items
from sofa_plugin.frames.labels import listed
from sofa_plugin.io.annotations.tables import Tables
from sofa_plugin.io.images import write_image
from sofa_plugin.io.listing import OVERLAYS, AnyPath, as_path, as_paths
from sofa_plugin.processing import sheets
from sofa_plugin.processing.examples import Example, Examples
from sofa_plugin.processing.results import claimed, require_free
from surreal_native.backend.classes import WHOLE
from surreal_native.style.model import as_style

FROM_A_VIDEO, ON_THE_SHEET = 20, 48  # frames


@command
def fit_style(
    inputs: AnyPath | Sequence[AnyPath],
    out: AnyPath | None = None,
    *,
    masks: AnyPath | Sequence[AnyPath] = (),
    classes: Tables = (),
    no_masks: bool = False,
    skip_unlabelled: bool = False,
    first_frame: int | None = None,
    frames: int | None = None,
    group_by: str | None = None,
    names: Sequence[str] | None = None,
    keep_names: bool = False,
    codec: str = "live",
    rank: int | Literal["auto", "adaptive", "exact"] = "auto",
    credit: str = "",
    overwrite: bool = False,
    encoder: AnyPath | None = None,
    backend: sn.Backend = "auto",
    progress: sn.Progress | None = None,
    on_group: Callable[[str, str], object] | None = None,
) -> dict[str, Any]:
    """Fits a style to frames of real surgery, with or without annotations, as `surreal style fit` does.

    It writes the style, and beside it a sheet of the frames with their classes, to check them by. For arrays in memory,
    use `surreal_native.Style.fit`.

    Args:
        inputs: one or more images, folders of images, videos, recordings or data sets.
        out: the style's file, or its folder; `out/own.style` by default.
        masks: for each input a mask, a folder of masks or of LabelMe files, or a COCO file. The usual layouts need none
            named.
        classes: what the masks' values stand for: a mapping such as `{1: "iris"}`, a CSV or JSON file, a preset, or a
            list of those, of which later ones count more.
        no_masks: take each frame as a whole.
        skip_unlabelled: leave out images that have no mask. A video's frames without one are always left out.
        first_frame: the number that masks give a video's first frame, 0 or 1, where their numbers do not show it.
        frames: use only so many, evenly spaced; by default all, or 20 of each video without masks.
        group_by: a regular expression for the part of a frame's name that tells its surgery. By default each input or
            case is one group.
        names: of the groups, for the setting `weights`; surgery1, surgery2, ... by default.
        keep_names: name groups and frames as their files, which may be named after patients.
        codec: live, or paper for the VGG-16 of Luengo et al.
        rank: of the factored covariances: a number, adaptive or exact; by default the codec's.
        credit: whose images these are, under which licence.
        overwrite: replace an earlier style and its sheet.
        encoder: where the paper codec's VGG-16 is; it is downloaded otherwise.
        backend: auto, cuda, cpu or python.
        progress: shows the progress, as `tqdm.tqdm` does.
        on_group: gets each group's name in the style and its name in your files, if there are several. Nothing else
            tells which is which: neither the style nor the result holds your files' names.

    Returns:
        What `describe_style` returns, and the paths of the `style` and of the `sheet`.

    Example:
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> Image.radial_gradient("L").save("surgery.png")
        >>> result = sofa_plugin.fit_style("surgery.png", "clinic.style")
        >>> result["style"], result["images"]
        ('clinic.style', ['frame1'])
    """
    rank = as_rank(rank)
    if names and keep_names:
        raise sn.InputError(f"give either names or keep_names, got both: {names!r}")
    examples = chosen_examples(inputs, masks, classes, no_masks, skip_unlabelled, first_frame, frames)
    path = style_path(out, as_paths(inputs)[0].resolve().stem if keep_names else "")
    page = path.with_suffix(OVERLAYS)
    require_free([path, page], overwrite)
    images, groups = names_and_groups(examples, group_by, names, keep_names, on_group)
    step = math.ceil(len(images) / ON_THE_SHEET)
    panels: list[sheets.Panel] = []

    def add_panel(index: int, example: Example) -> None:
        if index % step == 0:
            panels.append((sheets.overlay(example.frame.image, example.labels, examples.classes), images[index]))

    options = {"codec": codec, "credit": credit, "backend": backend, "encoder": encoder, "progress": progress}
    style = fit(examples, add_panel, names=images, groups=groups, rank=None if rank == "exact" else rank, **options)
    sheet = sheets.sheet(panels, 5 if len(panels) > 12 else 3)
    with claimed(path, overwrite):
        style.save(path)
        write_image(page, sheet)
    return {**describe_style(style), "style": str(path), "sheet": str(page)}


def describe_style(style: sn.Style | AnyPath) -> dict[str, Any]:
    """Says what a style holds, as `surreal style info` does.

    Args:
        style: a `Style`, a `.style` file, or a bundled style's name.

    Returns:
        Its `codec`, its `rank` (None if exact), the names of its `images`, its `groups` of them, and its `credit`. For
        each of its `classes`, and for the `whole` image: the `pixels` measured, in how many `images`, and the relative
        `error` of the factored covariances. A matched style has its ranges under `clinic`, and any other None.

    Example:
        >>> import sofa_plugin
        >>> "iris" in sofa_plugin.describe_style("cataract")["classes"]
        True
    """
    loaded = as_style(style)

    def measured(name: str) -> dict[str, Any]:
        pixels = loaded.pixels[name]
        error = 0.0 if loaded.rank is None else loaded.errors.get(name)
        return {"pixels": int(pixels.sum()), "images": int((pixels > 0).sum()), "error": error}

    return {
        "codec": loaded.codec,
        "rank": loaded.rank,
        "images": list(loaded.images),
        "groups": {name: list(images) for name, images in loaded.groups.items()},
        "classes": {name: measured(name) for name in loaded.classes},
        "whole": measured(WHOLE),
        "credit": loaded.credit,
        "clinic": loaded.clinic and loaded.clinic.to_json(),
    }


def as_rank(rank: int | str) -> Any:
    text = str(rank).lower()
    if not text.isdecimal() and text not in ("auto", "adaptive", "exact"):
        raise sn.InputError(f"rank must be adaptive, exact or a number, got {rank!r}")
    return int(text) if text.isdecimal() else text


def style_path(out: AnyPath | None, name: str) -> Path:
    path = as_path(out or "out")
    if not out or path.is_dir() or str(out).endswith("/"):
        path /= name or "own"
    return path if path.suffix.lower() == ".style" else path.with_name(f"{path.name}.style")


def chosen_examples(
    inputs: Any, masks: Any, classes: Tables, no_masks: bool, skip: bool, first_frame: int | None, frames: int | None
) -> Examples:
    skipping: Any = "always" if skip else "in videos"
    examples = Examples(inputs, masks, classes, use_masks=not no_masks, skipping=skipping, first_frame=first_frame)
    if frames is not None:
        examples.thin_out(sn.as_whole_number("frames", frames, 1))
    elif not examples.labelled:
        for source in examples.sources:
            if source.sequence.video:
                examples.thin_out(FROM_A_VIDEO, source)
    return examples


def names_in_files(examples: Examples, group_by: str | None) -> tuple[list[str], list[str]]:
    """Of each frame, and of its group."""
    numbers = {source: number for number, source in enumerate(examples.sources, 1)}
    alike = len({source.name for source in numbers}) < len(numbers)
    groups = [f"{numbers[pick.source]}-{pick.source.name}" if alike else pick.source.name for pick in examples.picks]
    names = [pick.name for pick in examples.picks]
    if len(set(names)) < len(names):
        names = [f"{group}/{name}" for group, name in zip(groups, names)]
    return names, groups if group_by is None else [group_of(name, group_by) for name in names]


def group_of(name: str, pattern: str) -> str:
    try:
        match = re.search(pattern, name)
    except re.error as error:
        raise sn.InputError(f"--group-by must be a regular expression, got {pattern!r}: {error}") from None
    if not match:
        raise sn.InputError(f"--group-by {pattern} matches nothing in the frame's name {name}")
    return match[match.lastindex or 0]


def names_and_groups(
    examples: Examples,
    group_by: str | None,
    names: Sequence[str] | None = None,
    keep_names: bool = False,
    on_group: Callable[[str, str], object] | None = None,
) -> tuple[list[str], list[str] | None]:
    """As the style has them. It gets passed around, so the files' own names stay out unless they are asked for."""
    images, groups = names_in_files(examples, group_by)
    found = list(dict.fromkeys(groups))
    if not keep_names:
        given = items(names) if isinstance(names, str) else names
        given = given or [f"surgery{number}" for number in range(1, len(found) + 1)]
        if len(given) != len(found) or len(set(given)) != len(given):
            raise sn.InputError(f"--names needs a different name for each of the {len(found)} groups: {listed(found)}")
        renamed = dict(zip(found, given))
        images = [f"frame{number}" for number in range(1, len(images) + 1)]
        groups = [renamed[group] for group in groups]
        if on_group and len(found) > 1:
            for source, name in renamed.items():
                on_group(name, source)
    return images, groups if len(found) > 1 or names or group_by else None


def fit(examples: Examples, visit: Callable[[int, Example], None], **options: Any) -> sn.Style:
    """Each example is read once, and passes `visit` on its way. `options` are those of `Style.fit`."""
    waiting: deque[Any] = deque()

    def frames() -> Iterator[Any]:
        for index, example in enumerate(examples):
            visit(index, example)
            waiting.append(example.labels)
            yield example.frame.image

    def label_maps() -> Iterator[Any]:
        while waiting:
            yield waiting.popleft()

    if not examples.labelled:
        return sn.Style.fit(frames(), None, None, **options)
    style = sn.Style.fit(frames(), label_maps(), examples.classes, **options)
    if not style.classes:
        raise sn.InputError("no class has enough pixels in these masks: check --classes, or pass --no-masks")
    return style
