"""Writes a simulation's frames as a recording."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any, Self

from sofa_plugin.config.streams import IN_RECORDINGS, RIGHT, streams_to_save
from sofa_plugin.errors import SceneError
from sofa_plugin.frames import Event, Frame
from sofa_plugin.io.background import Background
from sofa_plugin.io.colours import preview
from sofa_plugin.io.images import write_image
from sofa_plugin.io.json import write_json
from sofa_plugin.io.streams import encode_stream
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.recording import layout, manifest, tables
from sofa_plugin.recording.folder import RecordingFolder
from sofa_plugin.recording.history import History
from sofa_plugin.recording.source import Source
from surreal_native import InputError, RGBImage, replacing


def is_blank(frame: Frame) -> bool:
    return not (frame.labels.any() and frame.raw.any())


class Recorder:
    """Writes frames as a recording. Use it in a `with` block; the recording is finished only if that ends well.

    Frames are encoded in the background, so a write that fails is raised by one of the next, or at the end.

    Args:
        source: where the frames come from: a `Simulation`, or what `attach` returned.
        folder: it is made if need be.
        save: the streams to keep as an image a frame, beside the video.
        overwrite: whether an earlier recording there is replaced, once the first frame is at hand.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48)) as simulation:
        ...     with sofa_plugin.Recorder(simulation, "out/short", save=["depth"]) as recorder:
        ...         for frame in simulation.frames(3):
        ...             recorder.write(frame)
        >>> len(sofa_plugin.Recording("out/short"))
        3
    """

    def __init__(
        self, source: Source, folder: str | PathLike[str], save: Sequence[str] = (), overwrite: bool = False
    ) -> None:
        self._source, self._run = source, source.run
        self._restore, stereo = source.settings.restore, self._run.stereo is not None
        self._video_names = layout.videos(self._restore, stereo, source.settings.record_overlay)
        self._streams = streams_to_save(save, self._restore, stereo)
        self._tables = tables.columns_of(self._restore, stereo, self._run.scored)
        self._names = [*self._video_names.values(), *self._tables, layout.PREVIEW]
        self.main_files = [*self._video_names.values(), layout.PREVIEW, layout.METRICS]  # those that people open
        if self._run.scored:
            self._names.append(layout.SCORE)
            self.main_files += [layout.INSTRUMENTS, layout.EVENTS, layout.SCORE]
        self.count = self._stored = 0  # frames given to `write`, and those that are on the disk
        self._writer = Background()
        self._folder = RecordingFolder(Path(folder).expanduser(), self._names, self._streams, overwrite)
        self._open, self._owner = True, os.getpid()
        self._files = ExitStack()
        self._history: History | None = None
        self._described: tuple[float, object] = 0, ()  # when the manifest was written, and in which state
        self._events: Sequence[Event] = ()
        self._preview: RGBImage | None = None

    def write(self, frame: Frame, time: float | None = None) -> None:
        """Adds a frame. `time` is its place in the videos, in seconds; without it, frames are evenly spaced."""
        if not self._open or self._owner != os.getpid():
            raise InputError("this recorder is closed, or belongs to the process that this one was forked from")
        if frame.labels.shape[::-1] != self._run.size:
            raise InputError(f"this recording's frames must be {self._run.size}, got {frame.labels.shape[::-1]}")
        if frame.settings is None:
            frame = replace(frame, settings=self._source.settings, legend=self._source.labels)
        history = self._history or self._start(frame)
        history.note(self.count, frame)
        if monotonic() > self._described[0] + 1 or self._state != self._described[1]:
            self._write_manifest(finished=False)  # for a run that is killed
        # Copies, as the caller may draw on its frame while they are being written.
        images = {stream: layout.image_of(frame, stream).copy() for stream in {*self._videos, *self._streams}}
        rows, self._events = tables.rows_of(frame, self._restore, self._events), frame.events
        self._writer.submit(partial(self._store, self.count, images, rows, time))
        self.count += 1
        # The preview shows the last frame whose number is a power of two: one from the second half of any run.
        if (self._preview is None or self.count.bit_count() == 1) and not is_blank(frame):
            self._preview = preview(frame)

    def close(self, finished: bool = True) -> None:
        """Ends the files. A recording in which nothing was ever to be seen is an error, and is not finished."""
        if not self._open or self._owner != os.getpid():  # a forked child leaves it to its parent
            return
        self._open = whole = False
        try:
            self._files.close()
            if self._run.scored and self._history:
                write_json(self._folder.path / layout.SCORE, self._history.last.score or {})
            if self._preview is not None:
                write_image(self._folder.path / layout.PREVIEW, self._preview)
                whole = finished
        finally:
            with self._folder:
                self._write_manifest(whole)
        if finished and self.count and self._preview is None:
            raise SceneError("every frame is black or empty of labels: check the scene's lights, --camera and --opaque")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(finished=error is None)

    def _start(self, first: Frame) -> History:
        if is_blank(first) and self._folder.earlier:
            raise SceneError(f"the first frame is black or empty, so {self._folder.path} is left as it was")
        self._folder.clear()
        self._history = History(first)
        self._write_manifest(finished=False)
        for stream in self._streams:
            (self._folder.path / stream).mkdir(exist_ok=True)
        for name, columns in self._tables.items():
            tables.start(self._folder.path / name, columns)
        (width, height), fps = self._run.size, self._run.fps
        self._videos = {
            stream: self._files.enter_context(closing(VideoWriter(self._folder.path / name, width, height, fps)))
            for stream, name in self._video_names.items()
        }
        self._files.callback(self._writer.close)
        return self._history

    def _store(
        self, number: int, images: Mapping[str, Any], rows: Mapping[str, tables.Rows], time: float | None
    ) -> None:
        for stream in self._streams:
            content = encode_stream(IN_RECORDINGS[stream.removesuffix(RIGHT)], images[stream], jpeg=False)
            with replacing(layout.frame_path(self._folder.path, stream, number)) as hidden:
                hidden.write_bytes(content)
        for stream, video in self._videos.items():
            video.write(images[stream], time)
        for name in self._tables:
            tables.append(self._folder.path / name, ([number, *row] for row in rows[name]))
        self._stored = number + 1

    @property
    def _state(self) -> object:
        return self._history and (self._history.last.legend, len(self._history.settings))

    def _write_manifest(self, finished: bool) -> None:
        if self._history:
            description = manifest.describe(self._run, self._history, self._names, self._streams)
            description |= {"finished": finished, "frames": self._stored}
            self._described = monotonic(), self._state
            write_json(self._folder.path / layout.MANIFEST, description)
