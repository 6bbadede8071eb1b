"""Each stage, through Python, the controller and the command line, beside its peer and the machine's limit.

OpenCV's wheels overwrite each other, so its contrib build, which has two of the peers, is installed apart:

./run pip install --no-deps --target build/contrib opencv-contrib-python-headless
PYTHONPATH=build/contrib ./run python benchmarks/speed.py

Times are milliseconds a frame. docs/performance.md says what the peers and the limits are.
"""

import argparse
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import limits
import numpy as np
import peers
from inputs import SCENES, SIZES, first_frame, simulation_of
from timing import print_table, race, time_command

import surreal_native as sn
from sofa_plugin.media.video import VideoWriter, open_video
from sofa_plugin.spelling import size as parse_size

Size = tuple[int, int]
Call = Callable[[], object]
HEADER = ["Feature", "Input", "Size", "Ours", "Peer", "Peer ÷ ours", "Limit", "Ours ÷ limit"]
OPTICS, DEGRADATION = sn.Optics(0.7, 0, 0.5, 0.3, 2), sn.Degradation(0.5, 0.5, 0.2, 2, 3)
DISPARITIES = 11, -20
PEERS: dict[tuple[str, Size], float] = {}  # their times in Python, from which those of the other interfaces are made up


def row(feature: str, scene: str, size: Size, ours: float, peer: float, limit: float) -> list[object]:
    return [feature, scene, "{}×{}".format(*size), ours, peer, peer / ours, limit, ours / limit]


def quick(calls: Mapping[str, Call]) -> dict[str, float]:
    return race(calls, rounds=2, seconds=0.15)


def features(size: Size, scene: str) -> Iterator[tuple[str, Call, list[Call], float]]:
    """Each with our call, its peers, and its limit."""
    frame, classes = first_frame(size, scene, stereo=22 if scene == "cataract" else None, optics={"blur": 1})
    picture, labels = frame.stylized, frame.labels
    byte_a_pixel = labels.size * limits.time_of_a_byte()

    def twins(call: Callable[..., object], *arguments: Any, **more: Any) -> tuple[Call, list[Call]]:
        return partial(call, *arguments, **more), [partial(call, *arguments, **more, backend="python")]

    ours, reference = (
        partial(sn.Stylizer("cataract", classes, backend=x), frame.raw, labels) for x in ("auto", "python")
    )
    stacks = [peers.pca_kd_stack(*size, name) for name in peers.precisions()]
    yield "stylize", ours, stacks, limits.time_of_the_products(reference)
    if scene != "cataract":
        return
    fit, (plain,) = twins(sn.Style.fit, [picture], [labels], classes, rank=None)
    yield "fit", fit, [plain], limits.time_of_the_products(plain)
    guide, source = (x.astype(np.float32) / 255 for x in (frame.raw, picture))
    for name, pair in (("grey", (guide[..., 1].copy(), source[..., 1].copy())), ("colour", (guide, source))):
        filtering, moved = partial(sn.guided_filter, *pair, 8, 1e-4), 3 * pair[0].nbytes * limits.time_of_a_byte()
        yield f"guided, {name}", filtering, [peers.guided_filter(*pair, 8, 1e-4)], moved
    yield "camera", *twins(OPTICS, picture), 6 * byte_a_pixel
    yield "degrade", *twins(DEGRADATION, picture), 6 * byte_a_pixel
    yield "visibility", *twins(sn.visibility, picture), 3 * byte_a_pixel
    yield "restore", *twins(sn.restore, DEGRADATION(picture)), 6 * byte_a_pixel
    views = picture, frame.right.stylized, *DISPARITIES
    yield "stereo", partial(sn.disparity, *views), [partial(peers.sgbm_with_wls, *views)], 10 * byte_a_pixel


def through_python(cases: list[tuple[str, Size]], only: list[str]) -> Iterator[list[object]]:
    for scene, size in cases:
        for name, ours, others, limit in features(size, scene):
            if not only or name in only:
                own, *theirs = quick(dict(zip("abc", [ours, *others]))).values()
                PEERS[name, size] = min(theirs)
                yield row(name, scene, size, own, min(theirs), limit)


@cache
def sofa_alone(scene: str, size: Size) -> float:
    """A step and a draw, with SurReal switched off."""
    with simulation_of(scene, size) as simulation:
        simulation.root.SurrealCapture.findData("enable").value = False
        host = simulation._scene

        def frame() -> None:
            simulation.step()
            host.draw()
            host.read_pixels()

        return quick({"": frame})[""]


def through_the_controller(cases: list[tuple[str, Size]], folder: Path) -> Iterator[list[object]]:
    """A whole frame: the step, the draw, the labels, the pipeline, the overlay and the write-back."""
    everything = {"optics": OPTICS, "degrade": DEGRADATION, "restore": True}
    for scene, size in cases:
        variants: dict[str, tuple[dict[str, Any], list[str]]] = {"stylize": ({"optics": None}, [])}
        if scene == "cataract":
            variants["all stages"] = everything, ["camera", "degrade", "restore", "visibility"]
            variants["record"] = {"optics": None, "record": True, "out": folder}, ["encode"]
        for name, (settings, stages) in variants.items():
            with simulation_of(scene, size, overlay=True, **settings) as simulation:
                ours = race({"": simulation.frames().__next__}, rounds=1, seconds=1)[""]
            alone = sofa_alone(scene, size)
            yield row(name, scene, size, ours, alone + peer_time(size, "stylize", "visibility", *stages), alone)


def peer_time(size: Size, *stages: str) -> float:
    return sum(video_times(size)[stage] if stage in ("decode", "encode") else PEERS[stage, size] for stage in stages)


@cache
def video_times(size: Size) -> dict[str, float]:
    """PyAV alone, on the cataract scene's frames with fresh grain."""
    picture, count = first_frame(size)[0].raw, frames_for(size)
    pictures = [sn.Optics(1.4, grain=2.5)(picture, seed=seed) for seed in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with closing(VideoWriter(path := Path(folder, "a.mp4"), *size, 30)) as video:
            for picture in pictures:
                video.write(picture)
        middle = time.perf_counter()
        with open_video(path) as container:
            for frame in container.decode(video=0):
                frame.to_ndarray(format="rgb24")
    return {"encode": 1000 * (middle - start) / count, "decode": 1000 * (time.perf_counter() - middle) / count}


def frames_for(size: Size) -> int:
    return int(np.clip(120e6 / size[0] / size[1], 24, 300))


def through_the_command_line(cases: list[tuple[str, Size]], folder: Path) -> Iterator[list[object]]:
    """What each further frame costs: the time of the same command on two frames is taken off."""
    for scene, size in cases:
        count = frames_for(size)

        def further(*command: object, count: int = count) -> float:
            short, long = (
                time_command(["surreal", *(str(x).replace("COUNT", str(n)) for x in command), "--overwrite"])[0]
                for n in (2, count)
            )
            return 1000 * (long - short) / (count - 2)

        take, video, out = folder / "COUNT", folder / "COUNT" / "stylized.mp4", ["--out", folder / "results"]
        name, arguments = SCENES[scene]
        options = [name, "--size", "{}x{}".format(*size), *(f"--set={key}={x}" for key, x in arguments.items())]
        alone = sofa_alone(scene, size)
        time_command(["surreal", "labels", *options])  # so that the renderer has its shaders in its cache
        ours = further("record", *options, "--frames", "COUNT", "--out", take)
        stages = ["stylize", "visibility", "encode", *["camera"] * (scene == "cataract")]
        yield row("record", scene, size, ours, alone + peer_time(size, *stages), alone)
        if scene != "cataract":
            continue
        for command, inputs, media, stages in (
            ("visibility", [video], ["decode"], ["visibility"]),
            ("stylize", [video], ["decode", "encode"], ["stylize", "visibility"]),
            ("restore", [video], ["decode", "encode"], ["restore", "visibility", "visibility"]),
        ):
            ours = further(command, *inputs, "--out", f"{out[1]}-{command}")
            yield row(command, "a video", size, ours, peer_time(size, *media, *stages), peer_time(size, *media))
        (folder / "2" / "right.mp4").write_bytes((folder / "2" / video.name).read_bytes())
        (folder / str(count) / "right.mp4").write_bytes((folder / str(count) / video.name).read_bytes())
        disparities = "--max-disparity={} --min-disparity={}".format(*DISPARITIES).split()
        ours = further("stereo", video, take / "right.mp4", *disparities, "--out", f"{out[1]}-stereo")
        yield row(
            "stereo",
            "two videos",
            size,
            ours,
            peer_time(size, "decode", "decode", "stereo", "visibility"),
            2 * peer_time(size, "decode"),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=parse_size, nargs="+", default=[SIZES[0], SIZES[1], SIZES[3]], metavar="WxH")
    parser.add_argument("--only", nargs="+", default=[], metavar="FEATURE", help="these, and through Python alone")
    parser.add_argument("--avx2", action="store_true", help="hold SurReal and PyTorch to AVX2")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "left out of the style")  # as thin classes are, of one small frame
    if args.avx2:  # before PyTorch is imported
        os.environ.update(SURREAL_INSTRUCTIONS="avx2", ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2")
    if not hasattr(cv2, "ximgproc"):
        raise SystemExit(__doc__)
    rates = 1e-6 / limits.time_of_an_operation(), 1e-6 / limits.time_of_a_byte()
    print("{}, {} threads, {:.0f} GFLOP/s, {:.0f} GB/s".format(sn.instruction_set(), sn.thread_count(), *rates))
    print(f"surreal --help: {np.median([time_command(['surreal', '--help'])[0] for _ in range(9)]):.2f} s")
    middle = args.sizes[len(args.sizes) // 2]
    cases = [*(("cataract", size) for size in args.sizes), *((scene, middle) for scene in list(SCENES)[1:])]
    print_table(HEADER, through_python(cases, args.only))
    if not args.only:
        with tempfile.TemporaryDirectory() as folder:
            print_table(HEADER, through_the_controller(cases, Path(folder)))
            print_table(HEADER, through_the_command_line(cases, Path(folder)))


if __name__ == "__main__":
    main()
