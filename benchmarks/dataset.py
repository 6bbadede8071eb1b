"""`surreal dataset` as a user runs it, start-up and exports included.

./run python benchmarks/dataset.py
"""

import tempfile

from timing import print_table, time_command

RUNS = [
    (1, 140, "--patients 2"),
    (1, 700, ""),
    (2, 700, ""),
    (2, 140, "--patients 2 --jpeg --save none"),
    (2, 140, "--patients 2 --save depth,flow --stereo 22"),
    (2, 56, "--patients 4 --every 1"),
]


def make(workers: int, count: int, options: str) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        seconds, memory = time_command(
            ["surreal", "dataset", "--workers", workers, "--count", count, "--out", folder, *options.split()]
        )
    return [workers, count, f"`{options}`" * bool(options), count / seconds, memory]


if __name__ == "__main__":
    print_table(["Workers", "Frames", "Options", "Frames a second", "Peak MiB of a process"], (make(*x) for x in RUNS))
