"""Anyone's video as a player shows it: on one clock, deinterlaced, upright and in BT.709 colours."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import av.filter
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

from sofa_plugin.io.video import BT709, EXACTLY, open_video
from surreal_native import InputError, RGBImage, SurrealWarning

type Filter = tuple[str, str | None]  # FFmpeg's name for it, and its arguments

UNTAGGED = 2  # FFmpeg's number for an unspecified colour matrix
WIDE_GAMUTS = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
# The signals of a grey of 100 cd/m² and of HDR's reference white, which has 203.
HDR_LEVELS = {ColorTrc.SMPTE2084: (0.508, 0.581), ColorTrc.ARIB_STD_B67: (0.63, 0.75)}
TRANSPOSE: Filter = ("transpose", "cclock_flip")  # swaps x and y
QUICKLY_DECODED = 3000  # frames
LONGEST_GAP = 10  # seconds; as for ffmpeg, a longer one is a new clock


class VideoFile:
    """Reads a video from its start. One that has fewer frames than `expected` gets a warning that it is cut off.

    Attributes:
        fps: its frames a second.
        count: of its frames, where the header tells.
        pixel_aspect: a pixel's width over its height, unless it is square.
    """

    def __init__(self, path: Path, expected: int | None = None) -> None:
        self.path = path
        self._expected = expected
        with open_video(path) as container:
            stream = container.streams.video[0]
            self.fps = float(stream.guessed_rate or 30)
            self.pixel_aspect = pixel_aspect(container)
            # An AVI's header counts dropped frames too.
            self.count: int | None = expected or (None if container.format.name == "avi" else stream.frames or None)

    def count_frames(self) -> int:
        """Reads the file through, without decoding it."""
        with open_video(self.path) as container:
            try:
                return sum(packet.size > 0 and not packet.is_discard for packet in container.demux(video=0))
            except av.FFmpegError as error:
                raise InputError(f"{self.path} is damaged: {error.strerror}") from None

    def read(self, indices: Collection[int] | None) -> Iterator[tuple[int, float, RGBImage]]:
        """The index, the time in seconds and the image of these frames, or of all."""
        count = 0
        convert = Converter()
        with open_video(self.path) as container:
            promised = self._expected / self.fps if self._expected else promised_duration(container)
            try:
                for frame in deinterlaced(timed_frames(container, self.fps)):
                    if indices is None or count in indices:
                        yield count, frame.time, convert(frame)
                    count += 1
            except av.FFmpegError as error:
                raise InputError(f"{self.path} is damaged after frame {count}: {error.strerror}") from None
        if not count:
            raise InputError(f"{self.path} holds no frame")
        end = frame.time + 1 / self.fps
        if count != self.count and end + 1 / self.fps + 0.25 < promised:
            message = f"{self.path} seems cut off: its frames end at {end:.1f} s of {promised:.1f} s"
            warnings.warn(message, SurrealWarning, stacklevel=1)

    def sample(self, count: int) -> Iterator[RGBImage]:
        """Up to so many frames, evenly spaced. Of a long video they are key frames, which decode without the rest."""
        with open_video(self.path) as container:
            try:
                is_key = [packet.is_keyframe for packet in container.demux(video=0) if packet.size]
            except av.FFmpegError as error:
                raise InputError(f"{self.path} is damaged: {error.strerror}") from None
        keys = np.flatnonzero(is_key)
        if len(is_key) <= QUICKLY_DECODED or len(keys) < count / 4:
            indices = np.linspace(0, len(is_key) - 1, count).round().astype(int)
            yield from (image for *_, image in self.read({*indices.tolist()}))
            return
        chosen = {*keys[np.linspace(0, len(keys) - 1, count).round().astype(int)].tolist()}
        convert = Converter()
        with open_video(self.path) as container:
            decoder = container.streams.video[0].codec_context
            for number, packet in enumerate(packet for packet in container.demux(video=0) if packet.size):
                if number in chosen:
                    try:
                        frames = [*decoder.decode(packet), *decoder.decode(None)]
                    except av.FFmpegError as error:
                        raise InputError(f"{self.path} is damaged at frame {number}: {error.strerror}") from None
                    decoder.flush_buffers()
                    for frame in frames[:1]:
                        frame.pts, frame.time_base = 0, packet.time_base
                        yield convert(next(deinterlaced([frame])))


def may_be_joined(container: Any) -> bool:
    """Whether files of this format can be joined end to end, each with its own clock, as those of MPEG-TS can."""
    return bool(container.format.flags & av.format.Flags.ts_discont.value)


def promised_duration(container: Any) -> float:
    """In seconds, by the header; 0 if it has none."""
    stream = container.streams.video[0]
    if stream.frames:
        period = stream.time_base if container.format.name == "avi" else 1 / (stream.guessed_rate or 30)
        return float(stream.frames * period)
    if may_be_joined(container):
        return 0
    duration = (container.duration or 0) / av.time_base
    if "matroska" in container.format.name:  # whose duration counts from 0, wherever the first frame is
        with suppress(av.FFmpegError), av.open(container.name) as again:
            first = next(again.demux(video=0))
            duration -= float((first.pts or 0) * stream.time_base)
    return duration


def pixel_aspect(container: Any) -> Fraction | None:
    """A pixel's width over its height, once the frame is upright. This may decode a frame."""
    aspect = container.streams.video[0].sample_aspect_ratio
    if not aspect or aspect == 1:
        return None
    with suppress(av.FFmpegError, StopIteration):  # reading the frames will tell
        if TRANSPOSE in upright_filters(next(container.decode(video=0))):
            return Fraction(aspect.denominator, aspect.numerator)
    return Fraction(aspect.numerator, aspect.denominator)


def decoded(container: Any) -> Iterator[Any]:
    """Where the video's id changes in an MPEG-TS file, FFmpeg holds the frame before back until the file's end."""
    position = 0
    for packet in container.demux(video=0):
        if container.format.name == "mpegts" and packet.pos is not None:
            if packet.pos < position:
                raise InputError(f"{container.name} joins videos with different stream ids: give them one at a time")
            position = packet.pos
        yield from packet.decode()


def timed_frames(container: Any, fps: float) -> Iterator[Any]:
    """Their times count from the first. One without a time, or on a new clock, follows the last at this rate."""
    tick = container.streams.video[0].time_base
    period = max(1, round(1 / (fps * tick)))
    joined = may_be_joined(container)
    expected, offset = 0, None
    for frame in decoded(container):
        stamp = frame.dts if container.format.name == "avi" else frame.pts  # AVI has no presentation times
        if stamp is not None:
            if offset is None or (joined and not -period < stamp + offset - expected < LONGEST_GAP / tick):
                offset = expected - stamp
            expected = stamp + offset
        frame.pts, frame.time_base = expected, tick
        expected += period
        yield frame


def deinterlaced(frames: Iterable[Any]) -> Iterator[Any]:
    """A frame for each frame, not for each field, so that masks keep their numbers."""
    for (interlaced, *_), run in groupby(frames, lambda frame: (frame.interlaced_frame, *layout_of(frame))):
        if not interlaced:
            yield from run
            continue
        first = next(run)
        graph = filter_graph(first, [("bwdif", "mode=send_frame")])
        for frame in chain([first], run, [None]):
            graph.push(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield graph.pull()


class Converter:
    """Turns decoded frames into upright RGB images. It keeps its filters, which take seconds to set up for HDR."""

    def __init__(self) -> None:
        self._made_for: object = None

    def __call__(self, frame: Any) -> RGBImage:
        if frame.colorspace == UNTAGGED and (frame.width >= 1280 or frame.height > 576):
            frame.colorspace = BT709  # players take HD for BT.709, and SD for BT.601
        filters = [*colour_filters(frame), ("format", "rgb24"), *upright_filters(frame)]
        if self._made_for != (layout_of(frame), filters):
            self._graph = filter_graph(frame, filters)
            self._made_for = (layout_of(frame), filters)
        self._graph.push(frame)
        return np.asarray(self._graph.pull().to_ndarray(), np.uint8)


def layout_of(frame: Any) -> tuple[object, ...]:
    return frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range


def filter_graph(frame: Any, filters: Sequence[Filter]) -> Any:
    graph = av.filter.Graph()
    source = graph.add_buffer(frame)
    graph.link_nodes(source, *(graph.add(*one) for one in filters), graph.add("buffersink")).configure()
    return graph


def colour_filters(frame: Any) -> list[Filter]:
    to_rgb = ("scale", f"flags={EXACTLY}")
    if frame.color_trc not in HDR_LEVELS and frame.color_primaries not in WIDE_GAMUTS:
        return [to_rgb]
    filters: list[Filter] = [to_rgb, ("format", "gbrp16le")]
    # The colorimetric intent keeps midtones, which the perceptual one darkens. It clips at white: hence the roll-off.
    if frame.color_trc in HDR_LEVELS:
        knee, white = HDR_LEVELS[frame.color_trc]
        start, room = f"{knee}*maxval", f"({white - knee}*maxval)"
        curve = f"'min(val,{start})+{room}*tanh(max(val-{start},0)/{room})'"
        filters.append(("lutrgb", f"r={curve}:g={curve}:b={curve}"))
    return [*filters, ("scale", "out_primaries=bt709:out_transfer=bt709:intent=relative_colorimetric")]


def upright_filters(frame: Any) -> list[Filter]:
    """The display matrix shows the pixel (x, y) at (ax + cy, bx + dy). Its angle alone cannot tell a mirror image."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return []
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)
    needed = {TRANSPOSE: sideways, ("hflip", None): across < 0, ("vflip", None): down < 0}
    return [one for one, is_needed in needed.items() if is_needed]
