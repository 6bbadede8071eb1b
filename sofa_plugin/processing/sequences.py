"""What the commands read: an image, a folder of images, a video or a recording, as frames in order."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sofa_plugin.io.background import prefetched
from sofa_plugin.io.images import read_frame
from sofa_plugin.io.video import open_video
from sofa_plugin.processing.results import frames_in
from sofa_plugin.recording.manifest import read_manifest
from surreal_native import InputError, SurrealWarning

JPEGS = {".jpg", ".jpeg", ".jfif", ".jpe"}
IMAGES = {*JPEGS, ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".jp2", ".gif", ".ppm", ".pgm", ".pbm", ".pnm"}
UNREADABLE = {".heic", ".heif", ".jxl", ".dcm", ".dng", ".exr", ".tga"}  # images too, so they must not be passed over
OVERLAYS = ".overlays.png"


@dataclass(frozen=True)
class Shot:
    name: str  # unique in its sequence, and fit to name a file
    time: float | None  # seconds from the first frame, where known
    image: NDArray[np.uint8]


class ImageSequence:
    """Iterating reads one frame at a time.

    Attributes:
        count: of frames, where that is known beforehand.
        fps: of a video or a recording.
        continuous: whether the frames are known to follow each other in time, as those of a video or a recording do.
        manifest: a recording's, or empty.
    """

    def __init__(self, path: Path, stream: str = "stylized") -> None:
        path = frames_in(path)
        self.path, self.manifest = path, read_manifest(path)
        self.fps: float | None = self.manifest.get("fps")
        self.count: int | None = None
        self.pixel_aspect: Fraction | None = None
        if self.manifest:  # its images if it has them, as they are exact
            path = path / stream if stream in self.manifest["streams"] else path / f"{stream}.mp4"
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        self.video = path if not path.is_dir() and not is_image(path) else None
        self.files = [] if self.video else list_images(path) if path.is_dir() else [path]
        self.continuous = bool(self.video or self.manifest)
        if self.video:
            self._describe(self.video)
        else:
            self.count = len(self.files)

    def _describe(self, video: Path) -> None:
        from sofa_plugin.io import decoding

        with open_video(video) as container:
            stream = container.streams.video[0]
            self.fps, self.pixel_aspect = float(stream.guessed_rate or 30), decoding.pixel_aspect(container)
            recorded = self.manifest.get("frames") if self.manifest.get("finished") else None
            self.count = recorded or decoding.frame_count(container)

    @property
    def names(self) -> list[str]:
        """Of its image files."""
        unique = len({file.stem for file in self.files}) == len(self.files)
        return [file.stem if unique else file.name for file in self.files]

    def all_names(self) -> list[str]:
        """Of a video's frames too, for which it is read through but not decoded."""
        if not self.video:
            return self.names
        import av

        with open_video(self.video) as container:
            try:
                count = sum(packet.size > 0 and not packet.is_discard for packet in container.demux(video=0))
            except av.FFmpegError as error:
                raise InputError(f"{self.video} is damaged: {error.strerror}") from None
        return [f"{number:06d}" for number in range(count)]

    def leave_out(self, files: Collection[Path]) -> None:
        if unwanted := set(files):
            self.files = [file for file in self.files if file not in unwanted]
            self.count = len(self.files)

    def __iter__(self) -> Iterator[Shot]:
        return self.shots(None)

    def shots(self, numbers: Collection[int] | None) -> Iterator[Shot]:
        """Those with these numbers, counted from 0; or all."""
        return prefetched(self._read(numbers))

    def _read(self, numbers: Collection[int] | None) -> Iterator[Shot]:
        if self.video:
            yield from self._decode(self.video, numbers)
        for index, (name, file) in enumerate(zip(self.names, self.files)):
            if numbers is None or index in numbers:
                yield Shot(name, self.fps and index / self.fps, read_frame(file))

    def _decode(self, path: Path, numbers: Collection[int] | None) -> Iterator[Shot]:
        import av

        from sofa_plugin.io import decoding

        width, height = self.manifest.get("size", (None, None))  # a recording's video may be padded
        count, time, period, convert = 0, 0.0, 1 / (self.fps or 30), decoding.Converter()
        with open_video(path) as container:
            promised = self.count * period if self.manifest and self.count else decoding.promised_duration(container)
            try:
                for count, frame in enumerate(decoding.deinterlaced(decoding.timed_frames(container, 1 / period)), 1):
                    time = frame.time
                    if numbers is None or count - 1 in numbers:
                        yield Shot(f"{count - 1:06d}", time, convert(frame)[:height, :width])
            except av.FFmpegError as error:
                raise InputError(f"{path} is damaged after frame {count}: {error.strerror}") from None
        if not count:
            raise InputError(f"{path} holds no frame")
        if count != self.count and time + 2 * period + 0.25 < promised:
            message = f"{path} seems cut off: its images end at {time + period:.1f} s of {promised:.1f} s"
            warnings.warn(message, SurrealWarning, stacklevel=1)


def files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))


def is_image(file: Path) -> bool:
    """An animated GIF is a video."""
    if file.suffix.lower() == ".gif":
        with suppress(OSError, EOFError, Image.DecompressionBombError), Image.open(file) as image:
            return not getattr(image, "is_animated", False)
    return file.suffix.lower() in IMAGES


def images_in(folder: Path) -> list[Path]:
    """But for the sheets that fitting a style leaves."""
    return [file for file in files_in(folder) if is_image(file) and not file.name.endswith(OVERLAYS)]


def list_images(folder: Path) -> list[Path]:
    """In the order that people expect: 2 comes before 10."""
    files = images_in(folder)
    stems = {file.stem for file in files}
    for file in files_in(folder):
        if file.suffix.lower() in UNREADABLE and file.stem not in stems:
            raise InputError(f"{file} is in a format that cannot be read: save it as PNG or JPEG, or move it away")
    if not files:
        raise InputError(f"{folder} holds no image ({', '.join(sorted(IMAGES))})")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name.lower()), file))
