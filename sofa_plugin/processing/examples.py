"""Frames with their label maps, one at a time, from wherever the user has them."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.labels import listed, matches
from sofa_plugin.io.annotations.classes import IGNORE, PRESETS, Classes, Entries, plain
from sofa_plugin.io.annotations.pairing import Annotation, Annotations, masks_among
from sofa_plugin.io.annotations.tables import is_inline, read_table
from sofa_plugin.processing.layouts import VOC_MASKS, Part, data_set_table, parts_of
from sofa_plugin.processing.sequences import ImageSequence, Shot, files_in
from surreal_native import InputError, SurrealWarning
from surreal_native.backend.classes import MAX_CLASSES

TABLES = ("classes.csv", "classes.json", "labelmap.txt", "class_names.txt")
type Skipping = Literal["never", "in videos", "always"]


class Source:
    """One part's frames, annotations and classes.

    `whole` says that the tables need no other under them, and `stream` is the one that is read of a recording.
    """

    def __init__(self, part: Part, tables: Sequence[Entries], whole: bool, use_masks: bool, stream: str) -> None:
        self.name, self.sequence = part.name, ImageSequence(part.frames, stream)
        sequence, manifest = self.sequence, self.sequence.manifest
        sequence.leave_out(masks_among(sequence.files))
        masks, paths = part.masks, {label["id"]: plain(label["name"]) for label in manifest.get("labels", ())}
        if masks is None and "labels" in manifest.get("streams", ()):
            masks = part.frames / stream.replace(stream.partition("_")[0], "labels")
            tables = [
                {label["id"]: label["class"] for label in manifest["labels"]},
                *(by_path(t, paths) for t in tables),
            ]
        elif part.preset:
            tables = [PRESETS[part.preset], *tables]
        elif use_masks and (own := data_set_table(part)):
            tables = [own, *tables]
        elif use_masks and not whole:
            tables = [*table_beside(part), *tables]
        # A video is annotated here and there, and so are the images of Pascal VOC.
        self.sparse = bool(sequence.video or (masks and masks.name.lower() in VOC_MASKS))
        self.classes, self.annotations = Classes(tables), None
        # Images may have their annotations in their own folder.
        own_folder = part.frames == sequence.path and part.frames.is_dir() and not manifest
        place = masks or (part.frames if own_folder else None)
        if use_masks and place:
            found = Annotations(place, sequence.files, sequence.video)
            self.annotations = found if found or masks else None


def is_path(source: object) -> TypeGuard[str]:
    return isinstance(source, str) and bool({"/", "*"} & {*source})


def by_path(table: Entries, paths: Mapping[int, str]) -> Entries:
    """A recording's labels can be named as when it was made."""
    patterns = [(source, name) for source, name in table.items() if is_path(source)]
    for pattern, _ in patterns:
        if not any(matches(pattern, path) for path in paths.values()):
            raise InputError(f"--classes: {pattern!r} matches no label; the recording has {listed([*paths.values()])}")
    named = {value: name for pattern, name in patterns for value, path in paths.items() if matches(pattern, path)}
    return dict([*table.items(), *named.items()])


def first_number(annotations: Annotations, count: int, given: int | None, sparse: bool) -> int:
    """ffmpeg numbers a video's frames from 1, and most other tools from 0. Only a mask at either end tells which."""
    numbers, path = annotations.numbers(), annotations.path
    if given is None and sparse and numbers[0] > 0 and numbers[-1] < count:
        raise InputError(
            f"the masks in {path} start at {numbers[0]}, so they may count the video's frames from 0 or, as ffmpeg"
            " does, from 1: pass --first-frame 0 or --first-frame 1"
        )
    first = min(numbers[0], 1) if given is None else given
    if numbers[0] < first:
        raise InputError(f"{path} has a mask for frame 0, so it does not count from 1: leave out --first-frame")
    if numbers[-1] - first >= count:
        raise InputError(f"{path} has a mask for frame {numbers[-1]}, but its video ends at {count - 1 + first}")
    return first


def table_beside(part: Part) -> list[Entries]:
    """A table that lies with the masks or the frames, or in the folder that holds both."""
    folders = [place for place in (part.masks, part.frames) if place and place.is_dir()]
    folders += [part.frames.parent] * (len(folders) == 2 and folders[0].parent == folders[1].parent)
    found = [file for folder in folders for file in files_in(folder) if file.name.lower() in TABLES]
    return [read_table(str(file)) for file in found[:1]]


class Pick(NamedTuple):
    source: Source
    number: int
    name: str
    annotation: Annotation | None


@dataclass(frozen=True)
class Example:
    shot: Shot
    labels: NDArray[np.uint8] | None


class Examples:
    """All annotations are found and paired before the first frame is read.

    Args:
        tables: class tables, of which later ones count more.
        skipping: when frames without an annotation are left out; otherwise they are an error.
        first_frame: the number that masks give a video's first frame, where their numbers do not show it.

    Attributes:
        classes: the value in the label maps -> its class; empty without annotations.
    """

    def __init__(
        self,
        inputs: Sequence[Path],
        masks: Sequence[Path] = (),
        tables: Sequence[str] = (),
        *,
        use_masks: bool = True,
        skipping: Skipping = "never",
        stream: str = "stylized",
        first_frame: int | None = None,
    ) -> None:
        if masks and len(masks) != len(inputs):
            raise InputError(f"give --masks once for each of the {len(inputs)} inputs, not {len(masks)} times")
        entries = [read_table(table) for table in tables]
        named: Sequence[Path | None] = masks or [None for _ in inputs]
        parts = [part for path, own in zip(inputs, named) for part in parts_of(path, own, use_masks)]
        typed = [source for text, table in zip(tables, entries) if is_inline(text) for source in table]
        whole = any(
            not isinstance(x, str) for text, table in zip(tables, entries) if not is_inline(text) for x in table
        )
        self.sources = [Source(part, entries, whole, use_masks, stream) for part in parts]
        self.labelled = any(source.annotations is not None for source in self.sources)
        if tables and use_masks and not self.labelled:
            raise InputError(f"there are classes, but {inputs[0]} has no masks: name them with --masks")
        self.picks = [pick for source in self.sources for pick in self._pair(source, skipping, first_frame)]
        if not self.picks:
            raise InputError(f"no frame of {inputs[0]} has a mask of its name")
        names = (
            name for pick in self.picks if pick.annotation for name in pick.annotation.classes(pick.source.classes)
        )
        self.classes = dict(enumerate((name for name in dict.fromkeys(names) if name != IGNORE), 1))
        met = {name for source in self.sources for name in source.classes.met}
        if idle := [x for x in typed if use_masks and isinstance(x, str) and x not in met and not is_path(x)]:
            message = f"--classes renames {', '.join(idle)}, which nothing before it is called"
            warnings.warn(message, SurrealWarning, stacklevel=1)
        if len(self.classes) > MAX_CLASSES:
            raise InputError(
                f"there are {len(self.classes)} classes, of at most {MAX_CLASSES}: join some with --classes"
            )

    def thin_out(self, count: int, source: Source | None = None) -> None:
        """Keeps so many frames, evenly spaced: of all, or of one source."""
        among = [index for index, pick in enumerate(self.picks) if source in (None, pick.source)]
        kept = among if count >= len(among) else [among[int((n + 0.5) * len(among) / count)] for n in range(count)]
        dropped = {*among} - {*kept}
        self.picks = [pick for index, pick in enumerate(self.picks) if index not in dropped]

    def __iter__(self) -> Iterator[Example]:
        ids = {name: value for value, name in self.classes.items()}
        for source in self.sources:
            picks = [pick for pick in self.picks if pick.source is source]
            for shot, pick in zip(source.sequence.shots({pick.number for pick in picks}), picks):
                height, width = shot.image.shape[:2]
                labels = pick.annotation.label_map((height, width), source.classes, ids) if pick.annotation else None
                yield Example(shot, labels)

    def _pair(self, source: Source, skipping: Skipping, first_frame: int | None) -> Iterator[Pick]:
        sequence, annotations = source.sequence, source.annotations
        if self.labelled and annotations is None:
            raise InputError(f"{sequence.path} has no masks, unlike the other frames: name them with --masks")
        names = sequence.all_names()
        if annotations and sequence.video:
            annotations.count_from(first_number(annotations, len(names), first_frame, skipping != "never"))
        for number, name in enumerate(names):
            annotation = None if annotations is None else annotations.of(name)
            if annotation or annotations is None:
                yield Pick(source, number, name, annotation)
            elif skipping == "never" or (skipping == "in videos" and not source.sparse):
                frame = sequence.files[number] if sequence.files else f"frame {number} of {sequence.path}"
                advice = "add one, or pass " + ("--no-masks" if skipping == "never" else "--skip-unlabelled")
                raise InputError(f"{frame} has no mask in {annotations.path}: {advice}")
