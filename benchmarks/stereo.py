"""Stereo's errors and time against OpenCV's, whose contrib build speed.py says how to install.

PYTHONPATH=build/contrib ./run python benchmarks/stereo.py [FOLDER OF REAL FRAMES ...]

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
from damage import noisy
from measures import Middlebury
from numpy.typing import NDArray
from peers import sgbm_with_wls
from timing import print_table, race

import sofa_plugin
import surreal_native as sn
from sofa_plugin.io.images import read_image
from sofa_plugin.io.listing import list_images

LIT = 40  # errors in a surgical frame are counted where it is brighter


def stereo_row(name: str, left: NDArray[Any], right: NDArray[Any], high: int, low: int, score: Any) -> list[object]:
    calls = {
        "ours": partial(sn.disparity, left, right, high, low, align=False),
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
    for size, seed, high, low in (((640, 360), 0, 7, -12), ((1280, 720), 0, 11, -20), ((1920, 1080), 1, 63, -64)):
        with sofa_plugin.Simulation("cataract", size, seed, stereo=22) as simulation:
            frame: Any = next(simulation.frames(1))
        counted = ~frame.occlusion & (frame.stylized.mean(2) > LIT)
        score = partial(off_by_one, frame.disparity, counted)
        yield stereo_row("Cataract, {}×{}".format(*size), frame.stylized, frame.right.stylized, high, low, score)


def off_by_one(true: NDArray[Any], counted: NDArray[Any], found: NDArray[Any]) -> float:
    return float(100 * (abs(found - true) > 1)[counted].mean())


def off_a_rig(folders: list[str]) -> Iterator[list[object]]:
    """Real frames as the right view of a wavy surface, two pixels too low and with noise of 3. No range is given."""
    for folder in folders:
        errors = []
        for seed, path in enumerate(list_images(Path(folder))):
            frame = read_image(path)
            x, y = np.meshgrid(*(np.arange(length, dtype=np.float32) for length in frame.shape[1::-1]))
            true: Any = 25 + 9 * np.cos(x / 110 + seed) * np.sin(y / 140) + x / 60
            left: Any = cv2.remap(frame, x - true, y, cv2.INTER_CUBIC)
            found = sn.disparity(noisy(left, 3, seed), noisy(np.roll(frame, 2, 0), 3, seed + 1000))
            errors.append(off_by_one(true, left.mean(2) > LIT, found))
        yield [Path(folder).name, len(errors), f"{np.mean(errors):.1f} %", f"{max(errors):.1f} %"]


def stereo_memory() -> Iterator[list[object]]:
    for count in (16, 512):
        code = (
            "import numpy as np, surreal_native as sn; view = np.zeros((720, 1280, 3), np.uint8);"
            f"sn.disparity(view, view, {count - 1});"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        yield [count, int(subprocess.check_output([sys.executable, "-c", code])) // 1024]


if __name__ == "__main__":
    print_table(["Frames of", "Pairs", "Mean errors", "Most"], off_a_rig(sys.argv[1:]))
    print_table(["Pair", "Disparities", "Ours", "SGBM + WLS", "Peer ÷ ours", "Our errors", "Theirs"], stereo())
    print_table(["Disparities at 1280×720", "Peak MiB of the process"], stereo_memory())
