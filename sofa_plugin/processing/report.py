"""The results of working through a sequence: streams of frames, and each frame's visibility as a table and a plot."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from statistics import fmean, mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.io.background import Background
from sofa_plugin.io.images import write_image
from sofa_plugin.io.metrics import Score, as_text, metrics_columns, metrics_row, plot
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sequences import ImageSequence, InputFrame
from sofa_plugin.recording.layout import METRICS

PLOT = "visibility.png"
REPORT = (METRICS, PLOT)


def mean_of(scores: Sequence[Score | None]) -> dict[str, Any]:
    """With the cause that most frames have."""
    rows = [asdict(score) for score in scores if score]
    return {name: (mode if name == "cause" else fmean)([row[name] for row in rows]) for name in rows[0]}


class Report:
    """`columns` name the further numbers that each frame has."""

    def __init__(self, *columns: str) -> None:
        self._columns = columns
        self._before: list[Score] = []
        self._after: list[Score] = []
        self._times: list[float | None] = []
        self._rows: list[list[object]] = []

    def add(self, frame: InputFrame, before: Score, after: Score | None = None, *more: float) -> None:
        numbers = [*metrics_row(frame.time, before, after), *(f"{value:.6f}" for value in more)]
        self._rows.append([frame.index, as_text(frame.name), *numbers])
        self._times.append(frame.time)
        self._before.append(before)
        if after:
            self._after.append(after)

    def write(self, results: Results, curves: Mapping[str, Sequence[Score | None]] | None = None) -> None:
        columns = metrics_columns(bool(self._after), type(self._before[0]))
        results.write_table(METRICS, ["frame", "name", *columns, *self._columns], self._rows)
        if len(self._rows) > 1:
            own = {"before": self._before, "restored": self._after} if self._after else {"whole frame": self._before}
            plot(results.path(PLOT), self._times, {**own, **(curves or {})})

    def summary(self, results: Results | None) -> dict[str, Any]:
        return {
            "frames": len(self._rows),
            "visibility": mean_of(self._before),
            "restored_visibility": mean_of(self._after) if self._after else None,
            "files": results.files if results else [],
        }


class SequenceWriter:
    """Writes streams of frames beside the main work, as videos like the input, as images, or both.

    It is closed with the results.
    """

    def __init__(self, results: Results, sequence: ImageSequence, *, videos: bool, images: bool) -> None:
        self._results, self._sequence = results, sequence
        self._as_video, self._as_images = videos, images
        self._videos: dict[str, VideoWriter] = {}
        self._open_videos = results.enter_context(ExitStack())
        self._background = results.enter_context(closing(Background()))

    def write(self, stream: str, frame: InputFrame, image: NDArray[Any]) -> None:
        self._background.submit(partial(self._store, stream, frame, image))

    def _store(self, stream: str, frame: InputFrame, image: NDArray[Any]) -> None:
        if self._as_images:
            suffix = ".tiff" if image.dtype == np.float32 else ".png"
            write_image(self._results.path(stream, frame.name + suffix), image)
        if self._as_video and stream not in self._videos:
            height, width = image.shape[:2]
            aspect = self._sequence.video.pixel_aspect if self._sequence.video else None
            video = VideoWriter(self._results.path(f"{stream}.mp4"), width, height, self._sequence.fps or 30, aspect)
            self._videos[stream] = self._open_videos.enter_context(closing(video))
        if self._as_video:
            self._videos[stream].write(image, frame.time)
