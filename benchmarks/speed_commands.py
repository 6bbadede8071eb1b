"""What each further frame costs a `surreal` command."""

import atexit
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from comparison import Case, Contest, Times, further, sofa_alone
from inputs import SCENES
from speed_python import DISPARITIES, peer_time
from timing import time_command

FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)
OUT = "--overwrite", "--out", FOLDER / "COUNT"
FEW = 7  # so that a data set has a frame of each phase


def seconds_of(command: tuple[object, ...], count: int) -> float:
    shutil.rmtree(FOLDER / str(count), ignore_errors=True)
    return time_command(["surreal", *(str(word).replace("COUNT", str(count)) for word in command)])[0]


def each_frame(case: Case, *command: object) -> float:
    return further(partial(seconds_of, command), case.count, FEW)


@cache
def scene_options(case: Case) -> list[str]:
    name, arguments = SCENES[case.scene]
    options = [name, "--size={}x{}".format(*case.size), *(f"--set={key}={x}" for key, x in arguments.items())]
    time_command(["surreal", "labels", *options])  # so that the renderer has its shaders in its cache
    return options


@cache
def recordings(case: Case) -> Path:
    """A short one and a long one, with both views and with images."""
    folder = FOLDER / "{}x{}".format(*case.size) / "COUNT"
    more = "--stereo=22", "--save=stylized,labels", "--frames=COUNT", "--out", folder
    for count in (FEW, case.count):
        seconds_of(("record", *scene_options(case), *more), count)
    return folder


def contests(case: Case) -> Iterator[Contest]:
    stages = ["stylize", "visibility", *["camera"] * (case.scene == "cataract")]
    yield "record", partial(on_the_scene, case, 1, [*stages, "encode"], "record", "--frames=COUNT", *OUT)
    if case.scene != "cataract":
        return
    if os.environ.get("DISPLAY"):
        yield "view", partial(view, case, stages)
    one_patient = "--count=COUNT", "--patients=1", "--every=0.01", "--save=none"  # so the steps are the same for both
    yield "dataset", partial(on_the_scene, case, 0, [*stages, "write PNGs"], "dataset", *one_patient, *OUT)

    video, both_ways = ["stylized.mp4"], ["decode", "encode"]
    yield "visibility", partial(on_files, case, video, ["decode"], ["visibility"], "visibility")
    yield "stylize", partial(on_files, case, video, both_ways, ["stylize", "visibility"], "stylize")
    yield "restore", partial(on_files, case, video, both_ways, ["restore", "visibility", "visibility"], "restore")
    matching = "stereo", *"--max-disparity={} --min-disparity={}".format(*DISPARITIES).split()
    pair = [*video, "stylized_right.mp4"]
    yield "stereo", partial(on_files, case, pair, ["decode"] * 2, ["stereo", "visibility"], *matching)
    yield "style fit", partial(on_files, case, ["."], ["read PNGs"], ["fit"], "style", "fit", "--rank=exact")


def on_the_scene(case: Case, steps: int, stages: list[str], command: str, *more: object) -> Times:
    alone = sofa_alone(case, steps)
    return Times(each_frame(case, command, *scene_options(case), *more), alone + peer_time(case, *stages), alone)


def view(case: Case, stages: list[str]) -> Times:
    """By its own clock, as it waits between frames that are faster than the simulation's rate."""
    command = ["surreal", "view", *scene_options(case), f"--frames={case.count}", "--min-fps=0", "--json"]
    ours = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["milliseconds_a_frame"]
    return Times(ours, sofa_alone(case) + peer_time(case, *stages), sofa_alone(case))


def on_files(case: Case, inputs: list[str], media: list[str], stages: list[str], *command: str) -> Times:
    ours = each_frame(case, *command, *(recordings(case) / name for name in inputs), *OUT)
    return Times(ours, peer_time(case, *media, *stages), peer_time(case, *media))
