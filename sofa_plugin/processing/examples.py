"""Frames with their label maps, one at a time, from wherever the user has them."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames import Label
from sofa_plugin.frames.labels import listed, matches
from sofa_plugin.io.annotations.classes import IGNORE, PRESETS, Classes, Entries, as_known, plain
from sofa_plugin.io.annotations.masks import Mask
from sofa_plugin.io.annotations.pairing import Annotation, Annotations, masks_among
from sofa_plugin.io.annotations.tables import Tables, as_tables, is_inline, read_table
from sofa_plugin.io.listing import AnyPath, as_paths
from sofa_plugin.processing.layouts import VOC_MASKS, Part, data_set_table, parts_of, table_beside
from sofa_plugin.processing.restyling import relabelled
from sofa_plugin.processing.sequences import ImageSequence, InputFrame, numbered
from surreal_native import InputError, Style, SurrealWarning
from surreal_native.backend.classes import MAX_CLASSES

type Skipping = Literal["never", "in videos", "always"]


class Pick(NamedTuple):
    """A frame that will be read, and its annotation."""

    source: "Source"
    number: int  # its index in the source
    name: str
    annotation: Annotation | None


class Source:
    """One part's frames, annotations and classes. `complete` says that the tables need no other under them."""

    def __init__(
        self, part: Part, tables: Sequence[Entries], complete: bool, use_masks: bool, stream: str, style: Style | None
    ) -> None:
        self.name = part.name
        self.sequence = sequence = ImageSequence(part.frames, stream)
        recording = sequence.recording
        if not recording:
            masks = set(masks_among(sequence.files))
            sequence.files = [file for file in sequence.files if file not in masks]
        # A video is annotated here and there, and so are the images of Pascal VOC.
        self._sparse = bool(sequence.video or (part.masks and part.masks.name.lower() in VOC_MASKS))
        self._recorded: list[Mask] = []
        self._annotations: Annotations | None = None
        if use_masks and recording and not part.masks and "labels" in recording.saved:
            labels = relabelled(recording, style) if style else recording.labels
            tables = [{x.id: x.class_name for x in labels}, *(by_path(table, labels) for table in tables)]
            self._recorded = [Mask(recording.file("labels", index)) for index in range(len(recording))]
        elif use_masks:
            if own := PRESETS[part.preset] if part.preset else data_set_table(part):
                tables = [own, *tables]
            elif not complete:
                tables = [*table_beside(part), *tables]
            video = sequence.video.path if sequence.video else None
            if part.masks:
                self._annotations = Annotations(part.masks, sequence.files, video)
            elif part.frames == sequence.path and part.frames.is_dir() and not recording:
                self._annotations = Annotations(part.frames, sequence.files, video) or None  # among the images
        self.classes = Classes(tables)
        self.labelled = bool(self._recorded) or self._annotations is not None

    def picks(self, skipping: Skipping, first_frame: int | None) -> Iterator[Pick]:
        sequence, annotations = self.sequence, self._annotations
        names = [*map(numbered, range(sequence.video.count_frames()))] if sequence.video else sequence.names
        if annotations is None:
            masks: Sequence[Mask | None] = self._recorded or [None for _ in names]
            yield from (Pick(self, index, name, mask) for index, (name, mask) in enumerate(zip(names, masks)))
            return
        if annotations and sequence.video:
            annotations.count_from(first_number(annotations, len(names), first_frame, skipping != "never"))
        for index, name in enumerate(names):
            if annotation := annotations.of(name):
                yield Pick(self, index, name, annotation)
            elif skipping == "never" or (skipping == "in videos" and not self._sparse):
                frame = sequence.files[index] if sequence.files else f"frame {index} of {sequence.path}"
                option = "--no-masks" if skipping == "never" else "--skip-unlabelled"
                raise InputError(f"{frame} has no mask in {annotations.path}: add one, or pass {option}")


def is_path(source: object) -> TypeGuard[str]:
    return isinstance(source, str) and bool({"/", "*"} & {*source})


def by_path(table: Entries, labels: Sequence[Label]) -> Entries:
    """A recording's labels can be named as when it was made."""
    entries = dict(table)
    for pattern in filter(is_path, table):
        ids = [label.id for label in labels if matches(pattern, plain(label.name))]
        if not ids:
            paths = listed([label.name for label in labels])
            raise InputError(f"--classes: {pattern!r} matches no label; the recording has {paths}")
        entries.update(dict.fromkeys(ids, table[pattern]))
    return entries


def first_number(annotations: Annotations, count: int, given: int | None, sparse: bool) -> int:
    """ffmpeg numbers a video's frames from 1, and most other tools from 0. Only a mask at either end tells which."""
    numbers, path = annotations.numbers(), annotations.path
    if given not in (None, 0, 1):
        raise InputError(f"first_frame must be 0 or 1, got {given!r}")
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


class Example(NamedTuple):
    frame: InputFrame
    labels: NDArray[np.uint8] | None


class Examples:
    """All annotations are found and paired before the first frame is read.

    Args:
        tables: class tables, of which later ones count more.
        skipping: when frames without an annotation are left out; otherwise they are an error.
        stream: the one that is read of a recording.
        first_frame: the number that masks give a video's first frame, where their numbers do not show it.
        style: among whose classes those of a recording's labels are found anew.

    Attributes:
        classes: the value in the label maps -> its class; empty without annotations.
    """

    def __init__(
        self,
        inputs: AnyPath | Sequence[AnyPath],
        masks: AnyPath | Sequence[AnyPath] = (),
        tables: Tables = (),
        *,
        use_masks: bool = True,
        skipping: Skipping = "never",
        stream: str = "stylized",
        first_frame: int | None = None,
        style: Style | None = None,
    ) -> None:
        paths, places = as_paths(inputs), as_paths(masks)
        if not paths:
            raise InputError("there must be at least one input, got none")
        if places and len(places) != len(paths):
            raise InputError(f"give --masks once for each of the {len(paths)} inputs, not {len(places)} times")
        read = [(is_inline(text), read_table(text)) for text in as_tables(tables)]
        entries = [table for _, table in read]
        complete = any(not isinstance(source, str) for inline, table in read if not inline for source in table)
        parts = [x for path, own in zip_longest(paths, places) for x in parts_of(path, own, use_masks)]
        self.sources = [Source(part, entries, complete, use_masks, stream, style) for part in parts]
        self.labelled = any(source.labelled for source in self.sources)
        if entries and use_masks and not self.labelled:
            raise InputError(f"there are classes, but {paths[0]} has no masks: name them with --masks")
        self.picks: list[Pick] = []
        for source in self.sources:
            if self.labelled and not source.labelled:
                raise InputError(f"{source.sequence.path} has no masks, unlike the others: name them with --masks")
            self.picks += source.picks(skipping, first_frame)
        if not self.picks:
            raise InputError(f"no frame of {paths[0]} has a mask of its name")
        names = (name for x in self.picks if x.annotation for name in x.annotation.classes(x.source.classes))
        self.classes = dict(enumerate((name for name in dict.fromkeys(names) if name != IGNORE), 1))
        if use_masks:
            self._warn_of_unused([source for inline, table in read if inline for source in table])
        if (count := len(self.classes)) > MAX_CLASSES:
            raise InputError(f"there are {count} classes, of at most {MAX_CLASSES}: join some with --classes")

    def classes_among(self, known: Iterable[str]) -> dict[int, str]:
        """Its classes, in the letter case of those that are `known`."""
        written = as_known(known)
        return {value: written.get(name, name) for value, name in self.classes.items()}

    def thin_out(self, count: int, source: Source | None = None) -> None:
        """Keeps so many frames, evenly spaced: of all, or of one source."""
        among = [index for index, pick in enumerate(self.picks) if source in (None, pick.source)]
        kept = among if count >= len(among) else [among[int((n + 0.5) * len(among) / count)] for n in range(count)]
        dropped = {*among} - {*kept}
        self.picks = [pick for index, pick in enumerate(self.picks) if index not in dropped]

    def __iter__(self) -> Iterator[Example]:
        for source in self.sources:
            yield from self.of(source)

    def of(self, source: Source) -> Iterator[Example]:
        ids = {name: value for value, name in self.classes.items()}
        picks = [pick for pick in self.picks if pick.source is source]
        for frame, pick in zip(source.sequence.frames({pick.number for pick in picks}), picks):
            height, width = frame.image.shape[:2]
            labels = pick.annotation.label_map((height, width), source.classes, ids) if pick.annotation else None
            yield Example(frame, labels)

    def _warn_of_unused(self, typed: Iterable[object]) -> None:
        met = {name for source in self.sources for name in source.classes.met}
        if unused := [name for name in typed if isinstance(name, str) and name not in met and not is_path(name)]:
            message = f"--classes renames {', '.join(unused)}, which nothing before it is called"
            warnings.warn(message, SurrealWarning, stacklevel=1)
