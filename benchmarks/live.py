"""What a live viewport costs: SurReal's own overhead within the draw, and the window's frame rate.

xvfb-run -s '-screen 0 1920x1080x24' ./run python benchmarks/live.py

SofaPython3 is timed too, where it can be imported.
"""

import json
import subprocess
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np
from timing import print_table

import sofa_plugin


def overhead() -> Iterator[list[object]]:
    for host in ["embedded", *(["sofapython3"] if find_spec("SofaRuntime") else [])]:
        with sofa_plugin.Simulation("cataract", (1280, 720), host=host, overlay=True) as simulation:
            rows = []
            for frame in simulation.frames(120):
                reading, labels, handling, writing = simulation.root.SurrealCapture.seconds.value
                stages = sum(frame.timings.values())
                ours = [reading, handling - stages, writing]
                rows.append([*ours, sum(ours), labels, stages])
        yield [host, *(1000 * np.median(rows, 0)).tolist()]


def window() -> Iterator[list[object]]:
    for size, shrink in (("960x540", 1), ("1280x720", 1), ("1280x720", 2)):
        options = ["--size", size, "--shrink", str(shrink), "--min-fps", "0", "--frames", "780", "--json"]
        result = json.loads(subprocess.check_output(["surreal", "view", *options], stderr=subprocess.DEVNULL))
        milliseconds = result["milliseconds_a_frame"]
        yield [size.replace("x", "×"), shrink, milliseconds, 1000 / milliseconds]


if __name__ == "__main__":
    print_table(
        ["Host", "Capture", "Hand-over and overlay", "Write-back", "Together", "Label pass", "Pipeline"], overhead()
    )
    print_table(["Window", "`shrink`", "A frame", "Frames a second"], window())
