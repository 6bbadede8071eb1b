"""`surreal record` as a user runs it: the whole command's speed, start-up included, and its peak memory.

./run python benchmarks/record.py
"""

import os
import subprocess
import tempfile
import time

from timing import print_table


def record(size: str, frames: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["surreal", "record", "cataract", "--size", size, "--frames", str(frames), "--out", folder]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return [size.replace("x", "×"), frames, seconds, frames / seconds, usage.ru_maxrss // 1024]


if __name__ == "__main__":
    runs = [("1280x720", 1), ("1280x720", 180), ("1280x720", 769), ("640x360", 180), ("1920x1080", 180)]
    print_table(["Size", "Frames", "Seconds", "Frames a second", "Peak MiB"], (record(*run) for run in runs))
