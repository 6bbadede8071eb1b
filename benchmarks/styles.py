"""The time and memory of whole commands that fit and use styles, and what changing the weights costs.

./run python benchmarks/styles.py
"""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from inputs import first_frame
from timing import print_table, race, time_command

import surreal_native as sn


def command(*arguments: object) -> list[object]:
    """The seconds and the peak MiB of a whole `surreal` command."""
    return [*time_command(["surreal", *arguments])]


def commands(folder: Path) -> Iterator[list[object]]:
    frames, still, paper = folder / "frames", folder / "still", folder / "paper.style"
    record = "record", "--weights=random:period=1", "--optics=blur=0,grain=2", "--save=raw,stylized,labels"
    command(*record, "--size=1024x768", "--frames=200", "--out", frames)
    command(*record, "--size=3840x2160", "--frames=1", "--out", still)
    fit = "style", "fit", frames, "--overwrite", "--out", paper
    for number in (20, 200):
        yield [f"`style fit`, {number} frames of 1024×768", *command(*fit, f"--frames={number}")]
    yield ["`stylize`, those 200 frames", *command("stylize", frames, "--out", folder / "restyled")]
    yield ["`style fit --codec paper`, 20 frames", *command(*fit, "--frames=20", "--codec=paper")]
    restyle = "stylize", still, "--style", paper, "--depth=5", "--overwrite", "--out", folder / "large"
    yield ["`stylize`, 3840×2160, paper codec, depth 5", *command(*restyle)]
    os.environ["SURREAL_FLOAT32"] = "1"
    yield ["The same in float32", *command(*restyle)]
    del os.environ["SURREAL_FLOAT32"]


def weights() -> Iterator[list[object]]:
    frame, classes = first_frame((1280, 720))
    steady, blending = (sn.Stylizer("cataract", classes, weights=w) for w in (None, sn.RandomBlend(period=1)))
    rng, clock = np.random.default_rng(0), count()
    yield from map(
        list,
        race(
            {
                "A frame": partial(steady, frame.raw, frame.labels),
                "Setting new weights": lambda: setattr(steady, "weights", rng.random(15)),
                "A frame while the weights of all classes are interpolated": lambda: blending(
                    frame.raw, frame.labels, time=next(clock) / 30
                ),
            }
        ).items(),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "Seconds", "Peak MiB"], commands(Path(scratch)))
    print_table(["At 1280×720, six classes", "Milliseconds"], weights())
