"""Timing side by side: the contenders take turns, so that a busy moment of the machine hits them all."""

import ctypes
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence


def keep_freed_memory() -> None:
    """By default glibc gives large blocks back to the system, and peers that allocate lose a third to page faults."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(mmap_max, 0)
    libc.mallopt(trim_threshold, 2**31 - 1)


def race(contenders: Mapping[str, Callable[[], object]], rounds: int = 5, seconds: float = 0.25) -> dict[str, float]:
    """Each one's median time for a call, in milliseconds."""
    keep_freed_memory()
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, call in contenders.items():
            time.sleep(0.25)  # OpenMP's threads keep spinning for a while after the last contender
            call()
            end = time.perf_counter() + seconds
            while (start := time.perf_counter()) < end:
                call()
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(values) for name, values in times.items()}


def time_command(command: Sequence[object]) -> tuple[float, int]:
    """Its seconds, and the peak MiB of the largest of its processes."""
    # Through a small process, as a child's peak starts at its parent's size.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-c", measure, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, kilobytes = done.stdout.split()
    return float(seconds), int(kilobytes) // 1024


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.{1 if cell >= 10 else 2}f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
