"""`surreal record` as a user runs it: the whole command's speed, start-up included, and its peak memory.

./run python benchmarks/record.py
"""

import tempfile

from timing import print_table, time_command


def record(size: str, frames: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["surreal", "record", "cataract", "--size", size, "--frames", str(frames), "--out", folder]
        seconds, memory = time_command(command)
    return [size.replace("x", "×"), frames, seconds, frames / seconds, memory]


if __name__ == "__main__":
    runs = [("1280x720", 1), ("1280x720", 180), ("1280x720", 769), ("640x360", 180), ("1920x1080", 180)]
    print_table(["Size", "Frames", "Seconds", "Frames a second", "Peak MiB"], (record(*run) for run in runs))
