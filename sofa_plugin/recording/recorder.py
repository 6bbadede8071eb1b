"""Writes a simulation's frames as a recording."""

import csv
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sofa_plugin.errors import SceneError
from sofa_plugin.frame import Frame
from sofa_plugin.media.metrics import metrics_columns, metrics_row
from sofa_plugin.media.pictures import preview, write_picture
from sofa_plugin.media.video import VideoWriter
from sofa_plugin.recording import layout, manifest
from sofa_plugin.recording.folder import Folder
from surreal_native import InputError, replacing

if TYPE_CHECKING:
    from sofa_plugin import Attachment, Simulation


def instrument_rows(frame: Frame) -> list[list[object]]:
    """One for each instrument in hand; with none, one for the phase."""
    rows = [
        [hand, x.name, int(x.active), *(round(v, 6) for v in (*x.tip, *x.orientation))]
        for hand, x in frame.instruments.items()
    ]
    return [[frame.phase, *row] for row in rows or [[""] * (len(layout.INSTRUMENT_COLUMNS) - 2)]]


def is_blank(frame: Frame) -> bool:
    return not (frame.labels.any() and frame.raw.any())


class Recorder:
    """Use it in a `with` block, and `write` each frame. The manifest says "finished" only if the block ends well.

    Args:
        source: where the frames come from: a Simulation, or what `attach` returned.
        folder: made if need be.
        save: what to keep as a picture a frame, beside the video: raw, stylized, restored, labels and depth, which a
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
        self.count = 0
        self._history = manifest.SettingsHistory(source.settings)
        self._folder = Folder(Path(folder).expanduser(), self._streams, overwrite)
        self._open = True
        self._files = ExitStack()
        self._first: Frame | None = None
        self._score: dict[str, object] = {}
        self._disparities: list[float] = []  # the least and the most so far
        self._shown: Frame | None = None  # in the preview

    def write(self, frame: Frame, time: float | None = None) -> None:
        """`time` is the frame's place in the videos, in seconds; without it, frames are evenly spaced."""
        if not self._open:
            raise InputError("this recorder is closed")
        if frame.labels.shape[::-1] != self._run.size:
            raise InputError(f"this recording's frames are {self._run.size}, not {frame.labels.shape[::-1]}")
        if self._first is None:
            if is_blank(frame) and self._folder.earlier_files():
                raise SceneError(f"the first frame is black or empty, so {self._folder.path} is left as it was")
            self._start(frame)
        self._history.note(self.count, self._attachment.settings)
        for stream, video in self._videos.items():
            video.write(layout.picture_of(frame, stream), time)
        for stream in self._streams:
            write_picture(layout.frame_path(self._folder.path, stream, self.count), layout.picture_of(frame, stream))
        for add_row, view in zip(self._add_cameras, (frame, frame.right or frame)):
            (fx, _, cx), (_, fy, cy), _ = view.camera.matrix
            add_row([self.count, fx, fy, cx, cy, *view.camera.world_to_camera[:3].flat])
        scores = metrics_row(frame.time, frame.visibility, frame.restored_visibility if self._restore else None)
        self._add_metrics([self.count, *scores])
        if self._procedure:
            self._score = self._procedure.score_sheet()  # now, as a reset may come before the end
            for row in instrument_rows(frame):
                self._add_instrument([self.count, *row])
        if frame.disparity is not None and frame.labels.any():
            seen = frame.disparity[frame.labels > 0]
            self._disparities = [
                min([float(seen.min()), *self._disparities]),
                max([float(seen.max()), *self._disparities]),
            ]
        self.count += 1
        # The preview shows the last frame whose number is a power of two: one from the second half of any run.
        if (self._shown is None or self.count.bit_count() == 1) and not is_blank(frame):
            self._shown = frame

    def close(self, finished: bool = True) -> None:
        """Ends the files. A recording in which nothing was ever to be seen is an error, and is not finished."""
        if not self._open:
            return
        self._open = whole = False
        try:
            self._files.close()
            if self._procedure and self._first is not None:
                manifest.write(self._folder.path / layout.SCORE, self._score)
            if self._shown is not None:
                write_picture(self._folder.path / layout.PREVIEW, preview(self._shown))
                whole = finished
        finally:
            with ExitStack() as stack:
                stack.callback(self._folder.release)
                if self._first is not None:
                    self._write_manifest(self._first, whole)
        if finished and self.count and not whole:
            raise SceneError("every frame is black or empty of labels: check the scene's lights, --camera and --opaque")

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(finished=error is None)

    def _start(self, first: Frame) -> None:
        self._folder.clear()
        self._first = first
        self._write_manifest(first, finished=False)
        for stream in self._streams:
            (self._folder.path / stream).mkdir(exist_ok=True)
        self._add_metrics = self._table(layout.METRICS, ["frame", *metrics_columns(self._restore)])
        self._add_cameras = [self._table(name, layout.CAMERA_COLUMNS) for name in layout.camera_tables(self._stereo)]
        if self._procedure:
            self._add_instrument = self._table(layout.INSTRUMENTS, layout.INSTRUMENT_COLUMNS)
        (width, height), fps = self._run.size, self._run.fps
        self._videos = {
            stream: self._files.enter_context(closing(VideoWriter(self._folder.path / name, width, height, fps)))
            for stream, name in self._video_names.items()
        }

    def _table(self, name: str, columns: Sequence[str]) -> Callable[[Iterable[object]], object]:
        partial = self._files.enter_context(replacing(self._folder.path / name))
        table = csv.writer(self._files.enter_context(partial.open("w", newline="")), lineterminator="\n")
        table.writerow(columns)
        return table.writerow

    def _write_manifest(self, first: Frame, finished: bool) -> None:
        description = manifest.describe(
            self._attachment, self._run, self._history, first, self._streams, self.count, self._disparities, finished
        )
        manifest.write(self._folder.path / layout.MANIFEST, description)
