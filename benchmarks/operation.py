"""The whole operation for many patients: its stability, the script's score, and the time of a step."""

import time
from collections import defaultdict

import numpy as np

import sofa_plugin

SEEDS = range(100, 120)


def main() -> None:
    seconds = defaultdict(list)
    print("seed  score  opening  roundness  lens removed  touches  not done")
    for seed in SEEDS:
        with sofa_plugin.Simulation("cataract", (64, 36), seed) as simulation:
            operation = simulation.procedure
            while not operation.finished:
                start = time.perf_counter()
                simulation.step()  # which raises if anything diverges
                seconds[operation.phase].append(time.perf_counter() - start)
            sheet = operation.score_sheet()
        touches = sum(count for name, count in sheet.items() if name.endswith("touches"))
        undone = ", ".join(phase["name"] for phase in sheet["phases"] if not phase["done"])
        opening = sheet["opening_diameter_mm"] or 0, sheet["opening_roundness"] or 0
        row = seed, sheet["score"], *opening, sheet["lens_removed"], touches, undone
        print("{:4}{:7.1f}{:9.2f}{:11.2f}{:14.2f}{:9}  {}".format(*row))
    print("\na step, in ms          mean  99th percentile")
    for phase, values in seconds.items():
        print(f"{phase:22}{1e3 * np.mean(values):5.1f}{1e3 * np.percentile(values, 99):17.1f}")


if __name__ == "__main__":
    main()
