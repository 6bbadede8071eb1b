"""Videos as cameras, phones and recorders save them."""

from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest

import surreal_native as sn
from sofa_plugin import stylize
from sofa_plugin.io.video import VideoReader, VideoWriter
from sofa_plugin.processing.sequences import ImageSequence

BLOOD = (190, 60, 40)
BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)  # the luma of red and of blue


def ycbcr(rgb, weights, bits=8, full=False):
    """Planes, from an image of 0 to 1, by the standards' formula."""
    (red, blue), scale = weights, 2 ** (bits - 8)
    luma = rgb @ [red, 1 - red - blue, blue]
    chroma = [(rgb[..., 2] - luma) / (2 - 2 * blue), (rgb[..., 0] - luma) / (2 - 2 * red)]
    planes = [255 * luma if full else 16 + 219 * luma, *(128 + (255 if full else 224) * x for x in chroma)]
    return np.rint(scale * np.array(planes)).astype(np.uint8 if bits == 8 else np.uint16)


def as_frame(planes):
    if planes.dtype == np.uint8:
        return av.VideoFrame.from_ndarray(planes, "yuv444p").reformat(format="yuv420p")
    frame = av.VideoFrame(*planes.shape[:0:-1], "yuv444p10le")
    for plane, values in zip(frame.planes, planes):
        plane.update(np.ascontiguousarray(values))
    return frame


def grey(image):
    return as_frame(ycbcr(np.dstack([image / 255] * 3), BT601))


def save(path, frames, ticks=None, codec="libx264", options=None, turn=None, muxing=None, **tags):
    """At 25 ticks a second; lossless unless there are options."""
    with av.open(path, "w", options=muxing) as container:
        stream = container.add_stream(codec, 25, {"qp": "0", "preset": "ultrafast"} if options is None else options)
        tags |= {"width": frames[0].width, "height": frames[0].height, "pix_fmt": frames[0].format.name}
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        if turn:
            stream.set_display_rotation(*turn)
        for frame, tick in zip(frames, ticks or range(len(frames))):
            frame.pts, frame.time_base = tick, Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def images(path):
    return np.array([frame.image for frame in ImageSequence(path)], int)


@pytest.mark.parametrize(
    ("size", "weights", "tags"),
    [
        ((720, 1280), BT709, {}),
        ((720, 960), BT709, {}),
        ((576, 720), BT601, {}),
        ((720, 1280), BT601, {"colorspace": 6}),
        ((48, 64), BT709, {"colorspace": 1}),
        ((48, 64), BT709, {"colorspace": 1, "color_range": 2}),
    ],
)
def test_colours_follow_the_tags_or_else_the_size(tmp_path, size, weights, tags):
    planes = ycbcr(np.full((*size, 3), BLOOD) / 255, weights, full="color_range" in tags)
    assert abs(images(save(tmp_path / "v.mp4", [as_frame(planes)], **tags)) - BLOOD).max() <= 1


@pytest.mark.parametrize("size", [(48, 64), (720, 1280)])
def test_what_we_write_is_bt709_and_says_so(tmp_path, size):
    image = np.full((*size, 3), BLOOD, np.uint8)
    with closing(VideoWriter(path := tmp_path / "v.mp4", *size[::-1], 25)) as video:
        video.write(image)
    with av.open(path) as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_primaries, frame.color_trc, frame.color_range) == (1, 1, 1, 1)
    assert [bytes(plane)[0] for plane in frame.planes] == ycbcr(image / 255, BT709)[:, 0, 0].tolist()
    assert abs(images(path) - BLOOD).max() <= 1
    assert np.array_equal(images(path)[0], VideoReader(path).read(0))


def pq(nits):
    power = (nits / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(nits):
    scene = nits / 1000 * (nits / 1000 @ [0.2627, 0.678, 0.0593])[..., None] ** (-0.2 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


@pytest.mark.parametrize(("transfer", "encode"), [(16, pq), (18, hlg), (14, lambda nits: (nits / 203) ** (1 / 2.4))])
def test_hdr_and_wide_gamuts_keep_their_midtones_and_hdr_its_highlights(tmp_path, transfer, encode):
    colours = np.array([BLOOD, (128, 128, 128), (40, 90, 160), (30, 30, 30)])
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
    nits = np.vstack([203 * (colours / 255) ** 2.4 @ to_bt2020.T, np.outer([150, 203, 300, 1000], [1, 1, 1])])
    planes = ycbcr(encode(nits).clip(0, 1)[None].repeat(16, 0).repeat(16, 1), BT2020, bits=10)
    path = save(tmp_path / "v.mp4", [as_frame(planes)], colorspace=9, color_primaries=9, color_trc=transfer)
    shown = images(path)[0, 8, 8::16]
    assert abs(shown[:4] - colours).max() <= 3
    assert transfer == 14 or (np.diff(shown[4:, 1]) > 3).all()


CORNER = np.zeros((32, 48))
CORNER[:8, :16] = 255


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_or_mirrored_video_is_upright_and_keeps_its_shape(tmp_path, degrees, mirrored):
    path = save(tmp_path / "v.mp4", [grey(CORNER)], turn=(degrees, mirrored), sample_aspect_ratio=Fraction(4, 3))
    turned = np.rot90(CORNER, degrees // 90)
    assert np.array_equal(images(path)[0, ..., 0] > 128, (np.fliplr(turned) if mirrored else turned) > 128)
    assert ImageSequence(path).video.pixel_aspect == (Fraction(3, 4) if degrees % 180 else Fraction(4, 3))


def bar(left):
    image = np.full((64, 96), 40)
    image[:, left : left + 16] = 200
    return image


@pytest.mark.parametrize("order", ["tff", "bff"])
def test_interlaced_video_shows_each_frames_first_field(tmp_path, order):
    first = (np.arange(64) % 2 == (order == "bff"))[:, None]
    woven = [grey(np.where(first, bar(16 * n), bar(16 * n + 8))) for n in range(5)]
    graph = av.filter.Graph()
    source = graph.add_buffer(width=96, height=64, format="yuv420p", time_base=Fraction(1, 25))
    graph.link_nodes(source, graph.add("setfield", order), graph.add("buffersink")).configure()
    flagged = [graph.push(frame) or graph.pull() for frame in woven]
    path = save(tmp_path / "v.ts", flagged, options={"qp": "1", "flags": "+ildct"})
    assert np.array_equal(images(path)[:, 4:-4, :, 0] > 120, [bar(16 * n)[4:-4] > 120 for n in range(5)])
    assert [frame.time for frame in ImageSequence(path)] == pytest.approx(np.arange(5) / 25)


def numbered(count, size=(32, 48)):
    return [grey(np.full(size, 10 * n)) for n in range(count)]


def timing(path):
    """Each frame's number, as its grey tells it, and its tick."""
    return [(round(frame.image.mean() / 10), round(frame.time * 25, 6)) for frame in ImageSequence(path)]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("v.avi", "mpeg4", {}),
        ("v.avi", "ffv1", {}),
        ("v.avi", "libx264", {"bf": "3"}),
        ("v.mkv", "libx264", {"bf": "3"}),
        ("v.ts", "libx264", {"bf": "3"}),
    ],
)
def test_dropped_frames_leave_a_gap(tmp_path, name, codec, options):
    ticks = [0, 1, 2, 3, 4, 25, 26, 27, 30, 31, 32, 33, 34, 35]
    path = save(tmp_path / name, numbered(len(ticks)), ticks, codec, options)
    assert timing(path) == list(enumerate(ticks))
    assert ImageSequence(path).fps == 25 and ImageSequence(path).count in (None, len(ticks))


def joined(folder, start=0, size=(32, 48), **muxing):
    one = save(folder / "1.ts", numbered(8), options={})
    two = save(folder / "2.ts", numbered(16, size)[8:], range(start, start + 8), options={}, muxing=muxing)
    (folder / "both.ts").write_bytes(one.read_bytes() + two.read_bytes())
    return folder / "both.ts"


@pytest.mark.parametrize("second", [{}, {"start": 90_000}, {"size": (64, 96)}])
def test_joined_transport_streams_run_on(tmp_path, second):
    assert timing(joined(tmp_path, **second)) == [(n, n) for n in range(16)]


def test_a_joined_video_with_another_id_is_not_passed_over(tmp_path):
    with pytest.raises(sn.InputError, match=r"both\.ts joins videos with different stream ids"):
        timing(joined(tmp_path, mpegts_start_pid="300"))


def test_a_stream_without_times_runs_at_its_rate(tmp_path):
    assert timing(save(tmp_path / "v.h264", numbered(6), options={})) == [(n, n) for n in range(6)]


def test_a_command_writes_what_a_player_showed(tmp_path):
    frames = [as_frame(ycbcr(np.full((720, 960, 3), BLOOD) / 255, BT709)) for _ in range(2)]
    save(tmp_path / "v.mov", frames, [0, 5], turn=(90,), sample_aspect_ratio=Fraction(4, 3))
    stylize(tmp_path / "v.mov", tmp_path / "result", alpha=0)
    written = tmp_path / "result/stylized.mp4"
    assert images(written).shape == (2, 960, 720, 3) and abs(images(written) - BLOOD).max() <= 1
    assert ImageSequence(written).video.pixel_aspect == Fraction(3, 4)
    assert [frame.time for frame in ImageSequence(written)] == pytest.approx([0, 0.2])


def test_a_matroska_file_that_starts_late_is_not_cut_off(tmp_path):
    path = save(tmp_path / "late.mkv", [grey(np.full((32, 32), 99)) for _ in range(4)], range(125, 129))
    assert [frame.time for frame in ImageSequence(path)] == pytest.approx([0, 0.04, 0.08, 0.12])
