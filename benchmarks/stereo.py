"""Stereo's errors and time against OpenCV's, whose contrib build speed.py says how to install.

PYTHONPATH=build/contrib ./run python benchmarks/stereo.py

The Middlebury pairs are taken from the folder that SURREAL_DATA names.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from measures import Middlebury
from numpy.typing import NDArray
from peers import sgbm_with_wls
from timing import print_table, race

import sofa_plugin
import surreal_native as sn


def stereo_row(name: str, left: NDArray[Any], right: NDArray[Any], high: int, low: int, score: Any) -> list[object]:
    calls = {
        "ours": partial(sn.disparity, left, right, high, low),
        "peer": partial(sgbm_with_wls, left, right, high, low),
    }
    ours, peer = race(calls).values()
    return [name, high - low + 1, ours, peer, peer / ours, *(f"{score(call()):.2f} %" for call in calls.values())]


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


if __name__ == "__main__":
    print_table(["Pair", "Disparities", "Ours", "SGBM + WLS", "Peer ÷ ours", "Our errors", "Theirs"], stereo())
    print_table(["Disparities at 1280×720", "Peak MiB of the process"], stereo_memory())
