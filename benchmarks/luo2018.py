"""The experiment of Luo et al. 2018 on the simulator, where the truth is known: does restoration help?

./run python benchmarks/luo2018.py

Each cell is "without → with restoration", as the mean over three patients at two moments each.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from measures import ssim
from numpy.typing import NDArray
from timing import print_table

import sofa_plugin
import surreal_native as sn

LIT = 40  # errors are counted where the clean frame is brighter
CAMERA = sn.Optics(blur=0.6, aperture=30, glare=0.3, grain=0.5)
DEGRADATIONS = {
    "None": sn.Degradation(),
    "Half the light": sn.Degradation(light=0.5),
    "A quarter of the light": sn.Degradation(light=0.25),
    "A quarter, and noise of 1": sn.Degradation(light=0.25, noise=1),
    "Uneven light, 0.85": sn.Degradation(uneven=0.85),
    "Haze, 0.5": sn.Degradation(haze=0.5),
    "Smoke, 0.6": sn.Degradation(smoke=0.6),
    "A fogged lens, 0.5": sn.Degradation(fog=0.5),
    "Defocus of 2 pixels": sn.Degradation(defocus=2),
    "Noise of 4": sn.Degradation(noise=4),
}
MEASURES = {
    "Visibility": ".2f",
    "Luo's score": ".2f",
    "SSIM to the clean frame": ".3f",
    "Density": ".1%",
    "Median error, px": ".2f",
    "Off by over 1 px": ".1%",
}


def clean_pairs() -> Iterator[sofa_plugin.Frame]:
    for seed in range(3):
        with sofa_plugin.Simulation("cataract", (960, 540), seed, fps=0.5, stereo=22, optics=CAMERA) as simulation:
            yield from simulation.frames(2)


def measure(clean: Any, left: NDArray[np.uint8], right: NDArray[np.uint8]) -> list[float]:
    match = sn.match_stereo(left, right, max_disparity=12, min_disparity=-20, align=False)
    error = abs(match.disparity - clean.disparity)[~clean.occlusion & (clean.stylized.mean(2) > LIT)]
    return [
        sn.visibility(left).score,
        sn.luo_visibility(left).score,
        ssim(left, clean.stylized),
        match.density,
        float(np.median(error)),
        (error > 1).mean(),
    ]


def rows() -> Iterator[list[str]]:
    frames: list[Any] = list(clean_pairs())
    for name, degrade in DEGRADATIONS.items():
        results = []
        for index, frame in enumerate(frames):
            views = [
                degrade(view.stylized, seed=2 * index + side, smoke_seed=index)
                for side, view in enumerate((frame, frame.right))
            ]
            results.append([measure(frame, *views), measure(frame, *sn.Restorer().pair(*views))])
        cells = zip(*np.mean(results, 0), MEASURES.values())
        yield [name, *(f"{without:{form}} → {restored:{form}}" for without, restored, form in cells)]


if __name__ == "__main__":
    print_table(["Degradation", *MEASURES], rows())
