"""A Stylizer call against the PCA-KD stack, and what visibility adds. Times are in milliseconds.

./run python benchmarks/stylize.py [--avx2]
"""

import argparse
import os
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from peers import pca_kd_stack
from timing import print_table, race

import sofa_plugin
import surreal_native as sn

SIZES = [(320, 240), (1280, 720), (1920, 1080), (3840, 2160)]


def cataract(size: tuple[int, int]) -> tuple[sofa_plugin.Frame, dict[int, str]]:
    with sofa_plugin.Simulation("cataract", size) as simulation:
        return next(simulation.frames(1)), {x.id: x.class_name for x in simulation.labels if not x.see_through}


def against_the_peer(precisions: list[str]) -> Iterator[list[object]]:
    for size in SIZES:
        frame, classes = cataract(size)
        times = race(
            {
                "ours": partial(sn.Stylizer("cataract", classes), frame.raw, frame.labels),
                "visibility": partial(sn.visibility, frame.stylized),
                **{name: pca_kd_stack(*size, name) for name in precisions},
            }
        )
        best = min(precisions, key=times.__getitem__)
        ours, peer, visibility = times["ours"], times[best], times["visibility"]
        yield ["{}×{}".format(*size), ours, f"{peer:.1f} ({best})", peer / ours, visibility, f"{visibility / ours:.0%}"]


def what_the_cost_depends_on() -> Iterator[list[object]]:
    frame, classes = cataract((1280, 720))
    rng = np.random.default_rng(0)
    small, small_labels = frame.stylized[::2, ::2], frame.labels[::2, ::2]
    calls: dict[str, Callable[[], object]] = {}
    for count in (1, 100):
        pictures = [(small * rng.uniform(0.6, 1, 3)).astype(np.uint8) for _ in range(count)]
        style = sn.Style.fit(pictures, [small_labels] * count, classes)
        calls[f"six classes, a style of {count}"] = partial(sn.Stylizer(style, classes), frame.raw, frame.labels)
    names = list(classes.values())
    many = {value: names[value % 6] for value in range(50)}
    for side in (100, 10):
        tiles = rng.integers(0, 50, (720 // side + 1, 1280 // side + 1)).repeat(side, 0).repeat(side, 1)[:720, :1280]
        stylizer = sn.Stylizer("cataract", many)
        calls[f"50 labels in {side}-pixel tiles"] = partial(stylizer, frame.raw, tiles.astype(np.uint16))
    fallback = sn.Stylizer("cataract", classes, backend="python")
    calls["the python back end"] = partial(fallback, frame.raw, frame.labels)
    yield from map(list, race(calls).items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    avx2 = parser.parse_args().avx2
    if avx2:  # before PyTorch is imported
        os.environ.update(SURREAL_INSTRUCTIONS="avx2", ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2")
    print(f"{sn.instruction_set()}, {sn.thread_count()} threads")
    header = ["Size", "Stylizer", "PCA-KD stack", "Ratio", "`visibility`", "Adds"]
    print_table(header, against_the_peer(["float32"] if avx2 else ["float32", "bfloat16"]))
    if not avx2:
        print_table(["At 1280×720", "Stylizer"], what_the_cost_depends_on())


if __name__ == "__main__":
    main()
