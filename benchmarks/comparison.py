"""What speed.py's three interfaces share: a case, and the parts that a whole frame's peer is made up of."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from inputs import first_frame, simulation_of
from timing import race

import sofa_plugin
import surreal_native as sn
from sofa_plugin.io.video import VideoWriter, open_video

type Call = Callable[[], object]


class Times(NamedTuple):
    ours: float
    peer: float
    limit: float


type Contest = tuple[str, Callable[[], Times]]


@dataclass(frozen=True)
class Case:
    scene: str
    size: tuple[int, int]

    @property
    def count(self) -> int:
        """Frames enough to time, and no more."""
        return int(np.clip(120e6 / self.size[0] / self.size[1], 24, 300))


def quick(*calls: Call) -> list[float]:
    return list(race({str(index): call for index, call in enumerate(calls)}, rounds=2, seconds=0.15).values())


def further(seconds_for: Callable[[int], float], count: int, few: int = 2) -> float:
    """What each further frame costs: the time for a few frames is taken off."""
    short = min(seconds_for(few) for _ in range(2))
    return 1000 * (seconds_for(count) - short) / (count - few)


def switched_off(simulation: sofa_plugin.Simulation, steps: int = 1, draws: int = 1) -> float:
    """SOFA alone, from where the simulation is."""
    simulation.root.SurrealCapture.findData("enable").value = False

    def frame() -> None:
        for _ in range(steps):
            simulation.step()
        for _ in range(draws):
            simulation._scene.draw()
            simulation.read_viewport()

    return quick(frame)[0]


@cache
def sofa_alone(case: Case, steps: int = 1, draws: int = 1) -> float:
    with simulation_of(case.scene, case.size) as simulation:
        return switched_off(simulation, steps, draws)


@cache
def media_times(size: tuple[int, int]) -> dict[str, float]:
    """PyAV and OpenCV alone, on the cataract scene's frames with fresh grain."""
    frame, count = first_frame(size)[0], Case("cataract", size).count
    images = [sn.Optics(1.4, grain=2.5)(frame.raw, seed=seed) for seed in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with closing(VideoWriter(path := Path(folder, "a.mp4"), *size, 30)) as video:
            for image in images:
                video.write(image)
        middle = time.perf_counter()
        with open_video(path) as container:
            for decoded in container.decode(video=0):
                decoded.to_ndarray(format="rgb24")
    times = {"encode": 1000 * (middle - start) / count, "decode": 1000 * (time.perf_counter() - middle) / count}
    pair = images[0], frame.labels.astype(np.uint8)
    files = [cv2.imencode(".png", image)[1] for image in pair]
    times["write PNGs"], times["read PNGs"] = quick(
        lambda: [cv2.imencode(".png", image) for image in pair],
        lambda: [cv2.imdecode(file, cv2.IMREAD_UNCHANGED) for file in files],
    )
    return times
