"""The guided filter, stereo and restoration against OpenCV. Times are in milliseconds.

OpenCV's wheels overwrite each other, so its contrib build is installed apart:

./run pip install --no-deps --target build/contrib opencv-contrib-python-headless
PYTHONPATH=build/contrib ./run python benchmarks/vision.py

The Middlebury pairs are taken from the folder that SURREAL_DATA names.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from measures import Middlebury
from numpy.typing import NDArray
from stylize import SIZES, cataract
from timing import print_table, race

import sofa_plugin
import surreal_native as sn

contrib: Any = getattr(cv2, "ximgproc", None)


def guided_filters() -> Iterator[list[object]]:
    for size in SIZES:
        frame, _ = cataract(size)
        guide, source = (picture.astype(np.float32) / 255 for picture in (frame.raw, frame.stylized))
        for kind, pair in (("grey", (guide[..., 1].copy(), source[..., 1].copy())), ("colour", (guide, source))):
            for radius in (8, 32) if size == (1280, 720) else (8,):
                times = race(
                    {
                        "ours": partial(sn.guided_filter, *pair, radius, 1e-4),
                        # With a guide in [0, 1], OpenCV's colour filter is far off at this eps.
                        "peer": partial(contrib.guidedFilter, pair[0] * 255, pair[1], radius, 1e-4 * 255**2),
                        "subsampled": partial(sn.guided_filter, *pair, radius, 1e-4, subsample=4),
                    }
                )
                ours, peer, subsampled = times.values()
                yield ["{}×{}".format(*size), kind, radius, ours, peer, peer / ours, subsampled]


def sgbm_with_wls(left: NDArray[Any], right: NDArray[Any], high: int, low: int = 0) -> NDArray[Any]:
    count = (high - low) // 16 * 16 + 16
    # The views are padded so that no column is lost, and shifted so that the range starts at 0.
    padded = [
        cv2.copyMakeBorder(view, 0, 0, count + more, -low - more, cv2.BORDER_REPLICATE)
        for view, more in ((left, -low), (right, 0))
    ]
    matcher = cv2.StereoSGBM.create(0, count, 3, P1=216, P2=864, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    wls, other = contrib.createDisparityWLSFilter(matcher), contrib.createRightMatcher(matcher)
    wls.setLambda(8000)
    wls.setSigmaColor(1.5)
    found = wls.filter(matcher.compute(*padded), padded[0], None, other.compute(*padded[::-1]))
    return found[:, count - low :] / 16 + low


def stereo_row(name: str, left: NDArray[Any], right: NDArray[Any], high: int, low: int, score: Any) -> list[object]:
    calls = {
        "ours": partial(sn.disparity, left, right, high, low),
        "peer": partial(sgbm_with_wls, left, right, high, low),
    }
    ours, peer = race(calls).values()
    return [name, high - low + 1, ours, peer, ours / peer, *(f"{score(call()):.2f} %" for call in calls.values())]


def stereo() -> Iterator[list[object]]:
    if "SURREAL_DATA" not in os.environ:
        print("(no SURREAL_DATA: Teddy and Venus are skipped)", file=sys.stderr)
    for name in ("teddy", "venus") if "SURREAL_DATA" in os.environ else ():
        pair = Middlebury.read(Path(os.environ["SURREAL_DATA"]) / "middlebury" / name)
        yield stereo_row(name.title(), pair.left, pair.right, pair.max_disparity, 0, pair.score)
    for size, high, low, grain in (((1280, 720), 11, -20, 0), ((1280, 720), 11, -20, 2.5), ((1920, 1080), 63, -64, 0)):
        optics = sn.Optics(blur=1.4, grain=grain)
        with sofa_plugin.Simulation("cataract", size, stereo=22, optics=optics) as simulation:
            frame: Any = next(simulation.frames(1))

        def off_by_one(found: NDArray[Any], frame: Any = frame) -> float:
            return float(100 * (abs(found - frame.disparity) > 1)[~frame.occlusion].mean())

        name = "Cataract, {}×{}, grain {}".format(*size, grain)
        yield stereo_row(name, frame.stylized, frame.right.stylized, high, low, off_by_one)


def stereo_memory() -> Iterator[list[object]]:
    for count in (16, 512):
        code = (
            "import numpy as np, surreal_native as sn; view = np.zeros((720, 1280, 3), np.uint8);"
            f"sn.disparity(view, view, {count - 1});"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        yield [count, int(subprocess.check_output([sys.executable, "-c", code])) // 1024]


def restoration() -> Iterator[list[object]]:
    for size in SIZES:
        frame, classes = cataract(size)
        dim = sn.Degradation(light=0.4, uneven=0.5, noise=1)(frame.stylized)
        times = race(
            {
                "ours": partial(sn.restore, dim),
                "plain": partial(sn.restore, dim, backend="python"),
                "stylizer": partial(sn.Stylizer("cataract", classes), frame.raw, frame.labels),
            }
        )
        ours, plain, stylizer = times.values()
        yield ["{}×{}".format(*size), ours, plain, plain / ours, stylizer]


def other_stages() -> Iterator[list[object]]:
    frame, classes = cataract((1280, 720))
    view: dict[str, Any] = {"depth": frame.depth, "focus": 190, "label_map": frame.labels, "classes": classes}
    calls: dict[str, Any] = {
        "`photorealistic`": partial(sn.photorealistic, frame.raw, frame.stylized),
        "`Optics`: blur, glare, vignette, grain": partial(sn.Optics(0.7, 0, 0.5, 0.3, 2), frame.stylized),
        "`Optics`: with depth of field and a gain too": partial(
            sn.Optics(0.7, 60, 0.5, 0.3, 2, {"pupil": 1.2}), frame.stylized, **view
        ),
        "`Degradation`: all five": partial(sn.Degradation(0.5, 0.5, 0.2, 2, 3), frame.stylized),
        "`visibility_by_class`: six classes": partial(sn.visibility_by_class, frame.stylized, frame.labels, classes),
    }
    yield from map(list, race(calls).items())


if __name__ == "__main__":
    if contrib is None:
        raise SystemExit(__doc__)
    print(
        f"{sn.instruction_set()}, {sn.thread_count()} threads; OpenCV {cv2.__version__}, {cv2.getNumThreads()} threads"
    )
    print_table(
        ["Size", "Guide and source", "Radius", "Ours", "OpenCV", "Ratio", "Ours, subsampled by 4"], guided_filters()
    )
    print_table(["Pair", "Disparities", "Ours", "SGBM + WLS", "Our time over theirs", "Our errors", "Theirs"], stereo())
    print_table(["Disparities at 1280×720", "Peak MiB of the process"], stereo_memory())
    print_table(["Size", "`restore`", "Plain OpenCV and NumPy", "Ratio", "`Stylizer`"], restoration())
    print_table(["At 1280×720", "Time"], other_stages())
