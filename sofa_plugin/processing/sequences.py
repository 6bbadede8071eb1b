"""An image, a folder of images, a video or a recording, opened alike: as frames in order."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.io.background import prefetched
from sofa_plugin.io.images import read_image
from sofa_plugin.io.listing import AnyPath, as_path, is_image, list_images
from sofa_plugin.processing.results import frames_in
from sofa_plugin.recording.reader import Recording
from surreal_native import InputError
from surreal_native.style.statistics import Progress

if TYPE_CHECKING:
    from sofa_plugin.io.decoding import VideoFile


@dataclass(frozen=True)
class InputFrame:
    index: int  # in its sequence, from 0
    name: str  # unique in its sequence, and fit to name a file
    time: float | None  # seconds from the first frame, where known
    image: NDArray[np.uint8]

    def named(self, keep_names: bool) -> Self:
        """As the results call it: by its number, as a file may be named after a patient."""
        return self if keep_names else replace(self, name=numbered(self.index))


def numbered(index: int) -> str:
    return f"{index:06d}"


def tracked[Item](items: Iterable[Item], title: str, total: int | None, progress: Progress | None) -> Iterable[Item]:
    return progress(items, title, total) if progress else items


class ImageSequence:
    """Iterating reads one frame at a time. Of a recording, it is one `stream`.

    Attributes:
        files: its image files; none if it is a video.
        count: of frames, where that is known beforehand.
        fps: of a video or a recording.
        smoothing: the default for it. Only frames that are known to follow each other in time influence each other.
    """

    def __init__(self, path: AnyPath, stream: str = "stylized") -> None:
        self.path = path = frames_in(as_path(path))
        self.stream = stream
        self.recording = recording = Recording.find(path)
        self.files: list[Path] = []
        self.video: VideoFile | None = None
        self.fps: float | None = None
        if recording is not None:
            self._open_recording(recording)
        elif not path.exists():
            raise InputError(f"there is no file or folder {path}")
        elif path.is_dir():
            self.files = list_images(path)
        elif is_image(path):
            self.files = [path]
        else:
            self._open_video(path)
        self.smoothing = 0.9 if self.fps else 0.0

    def _open_recording(self, recording: Recording) -> None:
        recording.require(self.stream)
        if self.stream not in recording.saved:
            self._open_video(recording.file(self.stream, 0), len(recording) if recording.manifest["finished"] else None)
        elif not len(recording):
            raise InputError(f"{self.path} holds no frame")
        else:
            self.files = [recording.file(self.stream, index) for index in range(len(recording))]
            self.fps = recording.manifest["fps"]

    def _open_video(self, path: Path, count: int | None = None) -> None:
        from sofa_plugin.io.decoding import VideoFile  # FFmpeg is slow to load

        self.video = VideoFile(path, count)
        self.fps = self.video.fps

    @property
    def count(self) -> int | None:
        return self.video.count if self.video else len(self.files)

    @property
    def names(self) -> list[str]:
        """Of its image files."""
        unique = len({file.stem for file in self.files}) == len(self.files)
        return [file.stem if unique else file.name for file in self.files]

    def __iter__(self) -> Iterator[InputFrame]:
        return self.frames(None)

    def frames(self, indices: Collection[int] | None) -> Iterator[InputFrame]:
        """Those with these indices, or all."""
        return prefetched(self._read(indices))

    def _read(self, indices: Collection[int] | None) -> Iterator[InputFrame]:
        recording = self.recording
        if self.video:
            width, height = (None, None) if recording is None else recording.size  # a recording's may be padded
            for index, time, image in self.video.read(indices):
                yield InputFrame(index, numbered(index), time, image[:height, :width])
        for index, (name, file) in enumerate(zip(self.names, self.files)):
            if indices is None or index in indices:
                image = read_image(file) if recording is None else recording.image(self.stream, index)
                yield InputFrame(index, name, index / self.fps if self.fps else None, image)
