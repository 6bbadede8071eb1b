"""Writes a simulation's frames as a recording."""

import csv
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import astuple, fields
from os import PathLike
from pathlib import Path

from sofa_plugin.camera import Camera
from sofa_plugin.errors import SceneError
from sofa_plugin.frame import Frame
from sofa_plugin.recording import manifest
from sofa_plugin.recording.folder import CAMERAS, MANIFEST, METRICS, PREVIEW, STREAMS, VIDEO, Folder
from sofa_plugin.recording.pictures import preview, write_picture
from sofa_plugin.recording.video import VideoWriter
from sofa_plugin.simulator.simulation import Simulation
from surreal_native import InputError, Visibility, replacing

METRIC_COLUMNS = ["frame", "time", "visibility", *(part.name for part in fields(Visibility)[1:])]
CAMERA_COLUMNS = ["frame", "fx", "fy", "cx", "cy", *(f"m{row}{column}" for row in range(3) for column in range(4))]


def is_blank(frame: Frame) -> bool:
    return not (frame.labels.any() and frame.raw.any())


class Recorder:
    """Use it in a `with` block, and `write` each frame. The manifest says "finished" only if the block ends well.

    Args:
        simulation: where the frames come from.
        folder: made if need be.
        save: which of raw, stylized, labels and depth to keep as a picture a frame, beside the video.
        overwrite: whether an earlier recording there is replaced, once the first frame is at hand.
    """

    def __init__(
        self, simulation: Simulation, folder: str | PathLike[str], save: Sequence[str] = (), overwrite: bool = False
    ) -> None:
        self._streams = list(dict.fromkeys([save] if isinstance(save, str) else save))
        for stream in self._streams:
            if stream not in STREAMS:
                raise InputError(f"there is no stream {stream!r} to save; there are {', '.join(STREAMS)}")
        self.count = 0
        self._simulation = simulation
        self._folder = Folder(Path(folder).expanduser(), self._streams, overwrite)
        self._open = True
        self._files = ExitStack()
        self._camera: Camera | None = None
        self._shown: Frame | None = None  # in the preview

    def write(self, frame: Frame) -> None:
        if not self._open:
            raise InputError("this recorder is closed")
        if frame.labels.shape[::-1] != self._simulation.size:
            raise InputError(f"this recording's frames are {self._simulation.size}, not {frame.labels.shape[::-1]}")
        if self._camera is None:
            if is_blank(frame) and self._folder.earlier_files():
                raise SceneError(f"the first frame is black or empty, so {self._folder.path} is left as it was")
            self._start(frame.camera)
        for stream in self._streams:
            write_picture(self._folder.frame_path(stream, self.count), getattr(frame, stream))
        self._video.write(frame.stylized)
        (fx, _, cx), (_, fy, cy), _ = frame.camera.matrix
        self._add_camera([self.count, fx, fy, cx, cy, *frame.camera.world_to_camera[:3].flat])
        self._add_metrics([self.count, *(f"{value:.6f}" for value in (frame.time, *astuple(frame.visibility)))])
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
            if self._shown is not None:
                write_picture(self._folder.path / PREVIEW, preview(self._shown))
                whole = finished
        finally:
            with ExitStack() as stack:
                stack.callback(self._folder.release)
                if self._camera is not None:
                    self._write_manifest(self._camera, whole)
        if finished and self.count and not whole:
            raise SceneError("every frame is black or empty of labels: check the scene's lights, --camera and --opaque")

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(finished=error is None)

    def _start(self, camera: Camera) -> None:
        self._folder.clear()
        self._camera = camera
        self._write_manifest(camera, finished=False)
        for stream in self._streams:
            (self._folder.path / stream).mkdir(exist_ok=True)
        self._add_metrics = self._table(METRICS, METRIC_COLUMNS)
        self._add_camera = self._table(CAMERAS, CAMERA_COLUMNS)
        video = VideoWriter(self._folder.path / VIDEO, *self._simulation.size, self._simulation.fps)
        self._video = self._files.enter_context(closing(video))

    def _table(self, name: str, columns: Sequence[str]) -> Callable[[Iterable[object]], object]:
        partial = self._files.enter_context(replacing(self._folder.path / name))
        table = csv.writer(self._files.enter_context(partial.open("w", newline="")), lineterminator="\n")
        table.writerow(columns)
        return table.writerow

    def _write_manifest(self, camera: Camera, finished: bool) -> None:
        description = manifest.describe(self._simulation, camera, self._streams, self.count, finished)
        manifest.write(self._folder.path / MANIFEST, description)
