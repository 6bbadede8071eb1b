"""Whole frames of a scene: the step, the draw, the labels, the pipeline, the overlay and the write-back."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from comparison import Case, Contest, Times, further, sofa_alone, switched_off
from inputs import simulation_of
from speed_python import DEGRADATION, OPTICS, peer_time
from timing import race

import sofa_plugin
from sofa_plugin.learning.gym import CapsulorhexisEnv

USUAL = "stylize", "visibility"


def contests(case: Case) -> Iterator[Contest]:
    yield "stylize", partial(frames, case, USUAL)
    if case.scene == "cataract":
        stages = *USUAL, "camera", "degrade", "restore", "visibility"
        yield "all stages", partial(frames, case, stages, optics=OPTICS, degrade=DEGRADATION, restore=True)
        yield "record", partial(frames, case, (*USUAL, "encode"), record=True)
        yield "two views", partial(frames, case, USUAL * 2, stereo=22)
        yield "Gymnasium", partial(environment, case)
        yield "sweep", partial(sweep, case)


def frames(case: Case, stages: tuple[str, ...], **options: Any) -> Times:
    with (
        tempfile.TemporaryDirectory() as folder,
        simulation_of(case.scene, case.size, **{"optics": None, "overlay": True, "out": folder, **options}) as scene,
    ):
        ours = race({"": scene.frames().__next__}, rounds=1, seconds=1)[""]
    alone = sofa_alone(case, draws=stages.count("stylize"))
    return Times(ours, alone + peer_time(case, *stages), alone)


def environment(case: Case) -> Times:
    with CapsulorhexisEnv(size=case.size) as world:
        world.reset(seed=0)
        ours = race({"": partial(world.step, [0, 0, 0, 0])}, rounds=1, seconds=1)[""]
        alone = switched_off(world.simulation)
    return Times(ours, alone + peer_time(case, *USUAL, "camera"), alone)


def sweep(case: Case) -> Times:
    """Two runs at once. The peer takes them in turn."""

    def seconds_for(count: int) -> float:
        start = time.perf_counter()
        sofa_plugin.sweep({"alpha": [0.5, 1]}, frames=count, size=case.size)
        return time.perf_counter() - start

    alone = sofa_alone(case)
    return Times(further(seconds_for, min(case.count, 90)) / 2, alone + peer_time(case, *USUAL, "camera"), alone)
