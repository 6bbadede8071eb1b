"""H.264 in a fragmented MP4: it plays in a browser, and up to its last fragment if the run is cut short."""

import ctypes
import errno
import os
import struct
import threading
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.io.images import require_size
from surreal_native import InputError

# Colours are converted on one thread: PyAV keeps its converters, and a forked child would wait for their threads.
BT709 = 1  # FFmpeg's number for it, as colour matrix, primaries and transfer curve
EXACTLY = 0x42002  # swscale's bilinear+full_chroma_int+accurate_rnd; by default RGB comes out up to 2 levels too dark
TICK = Fraction(1, 90_000)  # seconds


class VideoWriter:
    def __init__(self, path: Path, width: int, height: int, fps: float, pixel_aspect: Fraction | None = None) -> None:
        self._owner = os.getpid()
        import av

        self._fps = fps
        self._count = 0
        self._ticks = -1  # the last frame's time
        self._path = path.absolute()
        self._padding = ((0, height % 2), (0, width % 2), (0, 0))  # 4:2:0 needs even sizes
        fragments = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}
        self._container = av.open(str(self._path), "w", "mp4", options=fragments)
        # Without B-frames the first frame is at time 0; a key frame a second starts a new fragment.
        options = {"preset": "veryfast", "crf": "18", "bf": "0", "g": str(max(1, round(fps)))}
        self._stream = self._container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        context = self._stream.codec_context
        context.width, context.height = width + width % 2, height + height % 2
        context.pix_fmt, context.time_base = "yuv420p", TICK
        if pixel_aspect:
            context.sample_aspect_ratio = pixel_aspect
        context.colorspace = context.color_primaries = context.color_trc = BT709

    def write(self, image: NDArray[np.uint8], time: float | None = None) -> None:
        """Without a `time`, in seconds, the frame follows the last one at the video's rate."""
        import av

        even = np.pad(image, self._padding, "edge") if np.any(self._padding) else image
        frame = av.VideoFrame.from_numpy_buffer(even, "rgb24").reformat(
            format="yuv420p", dst_colorspace="ITU709", threads=1
        )
        self._ticks = max(self._ticks + 1, round((self._count / self._fps if time is None else time) / TICK))
        self._count += 1
        frame.pts, frame.time_base = self._ticks, TICK
        self._mux(frame)

    def close(self) -> None:
        try:
            with self._container:
                self._mux(None)
        finally:
            torn = self._path.is_file() and drop_torn_fragment(self._path)
        if torn:  # FFmpeg does not report a failure to write the last fragment
            raise OSError(errno.ENOSPC, "No space left for the end of the video", str(self._path))

    def __del__(self) -> None:
        """In a forked child, freeing the encoder would wait for threads that it lacks, and end the parent's file."""
        if self._owner != os.getpid():
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(vars(self).copy()))

    def _mux(self, frame: Any) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = round(1 / (self._fps * TICK))  # the muxer needs it for a fragment's last frame
            self._container.mux(packet)


def drop_torn_fragment(path: Path) -> bool:
    """Whether the file lacks its end, as after a full disk. An MP4's boxes begin with their size and their kind."""
    with path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        end = 0
        whole, last = 0, b""  # where the last whole part ends, and its kind
        while end + 8 <= size:
            length, kind = struct.unpack(">I4s", os.pread(file.fileno(), 8, end))
            end += max(length, 8)
            if end <= size and kind in (b"moov", b"mdat", b"mfra"):
                whole, last = end, kind
        file.truncate(whole)
    return last != b"mfra"


class VideoReader:
    """Any frame of a video that VideoWriter wrote. The next one costs no seeking. Each process opens its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._owner = 0  # the process that has it open
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return VideoReader, (self.path,)

    def read(self, index: int) -> NDArray[np.uint8]:
        import av

        with self._lock:
            try:
                return self._decode(index).to_ndarray(format="rgb24", interpolation=EXACTLY, threads=1)
            except (av.FFmpegError, StopIteration, IndexError):
                self._owner = 0
                raise InputError(f"{self.path} is damaged or cut off: it has no frame {index}") from None

    def __len__(self) -> int:
        with self._lock:
            self._open()
            return len(self._times)

    def _open(self) -> None:
        if self._owner != os.getpid():
            self._container = open_video(self.path)
            self._owner = os.getpid()
            self._next = -1
            decoder = self._container.streams.video[0].codec_context
            decoder.thread_count = 1  # a forked process would wait for others to end
            self._times = [
                packet.pts for packet in self._container.demux(video=0) if packet.size and not packet.is_corrupt
            ]

    def _decode(self, index: int) -> Any:
        self._open()
        if index != self._next:
            self._container.seek(self._times[index], stream=self._container.streams.video[0])
            self._frames = self._container.decode(video=0)
        self._next = index + 1
        return next(frame for frame in self._frames if frame.pts >= self._times[index])


def open_video(path: Path) -> Any:
    import av

    try:
        container = av.open(str(path.absolute()))
        if container.format.name == "mpegts":  # where two were joined, the second's video may have another id
            container.close()
            container = av.open(str(path.absolute()), container_options={"merge_pmt_versions": "1"})
    except av.FFmpegError as error:
        raise InputError(f"{path} is not an image or a video that can be read: {error.strerror}") from None
    decoder = container.streams.video[0].codec_context if container.streams.video else None
    if decoder is None:
        container.close()
        raise InputError(f"{path} holds no video in a codec that FFmpeg can decode")
    require_size(path, max(decoder.width, 1), max(decoder.height, 1))
    return container
