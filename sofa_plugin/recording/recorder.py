"""Writes a simulation's frames as a recording."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from sofa_plugin.errors import SceneError
from sofa_plugin.frames.frame import Frame
from sofa_plugin.io.background import Background
from sofa_plugin.io.colours import preview
from sofa_plugin.io.images import write_image
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.recording import layout, manifest, tables
from sofa_plugin.recording.folder import Folder
from surreal_native import InputError
from surreal_native.backend.arrays import RGBImage

if TYPE_CHECKING:
    from sofa_plugin import Attachment, Simulation


def is_blank(frame: Frame) -> bool:
    return not (frame.labels.any() and frame.raw.any())


class Recorder:
    """Use it in a `with` block, and `write` each frame. The manifest says "finished" only if the block ends well.

    Frames are encoded in the background, so a write that fails is raised by one of the next, or at the end.

    Args:
        source: where the frames come from: a Simulation, or what `attach` returned.
        folder: made if need be.
        save: what to keep as an image a frame, beside the video: raw, stylized, restored, labels and depth, which a
            stereo pair has twice, and its disparity and occlusion.
        overwrite: whether an earlier recording there is replaced, once the first frame is at hand.
    """

    def __init__(
        self,
        source: "Simulation | Attachment",
        folder: str | PathLike[str],
        save: Sequence[str] = (),
        overwrite: bool = False,
    ) -> None:
        self._attachment: Attachment = getattr(source, "attachment", source)  # type: ignore[arg-type]
        self._run, self._procedure = self._attachment.run, self._attachment.procedure
        self._restore, self._stereo = source.settings.restore, self._run.stereo is not None
        self._video_names = layout.videos(self._restore, self._stereo, source.settings.record_overlay)
        self._streams = layout.streams_to_save(save, self._restore, self._stereo)
        self._tables = tables.columns_of(self._restore, self._stereo, bool(self._procedure))
        self.count = self._stored = 0  # frames given to `write`, and those that are on the disk
        self._writer = Background()
        self._names = [*self._video_names.values(), *self._tables, layout.PREVIEW]
        self._names += [layout.SCORE] * bool(self._procedure)
        self._folder = Folder(Path(folder).expanduser(), self._names, self._streams, overwrite)
        self._open, self._owner = True, os.getpid()
        self._files = ExitStack()
        self._history: manifest.History | None = None
        self._described: tuple[float, object] = 0, ()  # when the manifest was written, and in which state
        self._score: Mapping[str, object] = {}
        self._disparities: list[float] = []  # the least and the most so far
        self._preview: RGBImage | None = None

    def write(self, frame: Frame, time: float | None = None) -> None:
        """`time` is the frame's place in the videos, in seconds; without it, frames are evenly spaced."""
        if not self._open or self._owner != os.getpid():
            raise InputError("this recorder is closed, or belongs to the process that this one was forked from")
        if frame.labels.shape[::-1] != self._run.size:
            raise InputError(f"this recording's frames are {self._run.size}, not {frame.labels.shape[::-1]}")
        if frame.settings is None:
            frame = replace(frame, settings=self._attachment.settings, legend=self._attachment.labels)
        if self._history is None:
            if is_blank(frame) and self._folder.earlier:
                raise SceneError(f"the first frame is black or empty, so {self._folder.path} is left as it was")
            self._start(frame)
        else:
            self._history.note(self.count, frame)
            if monotonic() > self._described[0] + 1 or self._state != self._described[1]:
                self._write_manifest(finished=False)  # for a run that is killed
        # Copies, as the caller may draw on its frame while they are being written.
        images = {stream: layout.image_of(frame, stream).copy() for stream in {*self._videos, *self._streams}}
        self._writer.submit(partial(self._store, self.count, images, tables.rows_of(frame, self._restore), time))
        self._score = frame.score or {}
        if frame.disparity is not None and frame.labels.any():
            seen = frame.disparity[frame.labels > 0]
            self._disparities = [
                min([float(seen.min()), *self._disparities]),
                max([float(seen.max()), *self._disparities]),
            ]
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
            if self._procedure and self._history:
                manifest.write(self._folder.path / layout.SCORE, self._score)
            if self._preview is not None:
                write_image(self._folder.path / layout.PREVIEW, self._preview)
                whole = finished
        finally:
            with ExitStack() as stack:
                stack.callback(self._folder.release)
                self._write_manifest(whole)
        if finished and self.count and self._preview is None:
            raise SceneError("every frame is black or empty of labels: check the scene's lights, --camera and --opaque")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(finished=error is None)

    def _start(self, first: Frame) -> None:
        self._folder.clear()
        self._history = manifest.History(first)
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

    def _store(
        self, number: int, images: Mapping[str, Any], rows: Mapping[str, tables.Rows], time: float | None
    ) -> None:
        for stream in self._streams:
            write_image(layout.frame_path(self._folder.path, stream, number), images[stream])
        for stream, video in self._videos.items():
            video.write(images[stream], time)
        for name in self._tables:
            tables.append(self._folder.path / name, ([number, *row] for row in rows[name]))
        self._stored = number + 1

    @property
    def _state(self) -> object:
        return self._attachment.labels, self._history and len(self._history.settings)

    def _write_manifest(self, finished: bool) -> None:
        if self._history:
            written = self._names, self._streams, self._stored, self._disparities
            description = manifest.describe(self._attachment, self._run, self._history, *written, finished)
            self._described = monotonic(), self._state
            manifest.write(self._folder.path / layout.MANIFEST, description)
