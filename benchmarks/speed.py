"""Every feature, through Python, the controller and the command line, beside its peer and the machine's limit.

OpenCV's wheels overwrite each other, so its contrib build, which has two of the peers, is installed apart:

./run pip install --no-deps --target build/contrib opencv-contrib-python-headless
PYTHONPATH=build/contrib xvfb-run -s '-screen 0 3840x2160x24' ./run python benchmarks/speed.py

Times are milliseconds a frame. docs/performance.md says what the peers and the limits are.
"""

import argparse
import os
import warnings
from collections.abc import Iterable, Iterator

import cv2
import limits
import numpy as np
import speed_commands
import speed_controller
import speed_python
from comparison import Case, Contest
from inputs import SCENES, SIZES
from timing import print_table, time_command

import surreal_native as sn
from sofa_plugin.config.text import size as parse_size

HEADER = ["Feature", "Input", "Size", "Ours", "Peer", "Peer ÷ ours", "Limit", "Ours ÷ limit"]
INTERFACES = {"python": speed_python, "controller": speed_controller, "commands": speed_commands}


def rows(interface: str, cases: Iterable[Case], only: list[str]) -> Iterator[list[object]]:
    for case in cases:
        contests: Iterable[Contest] = INTERFACES[interface].contests(case)
        for feature, measure in contests:
            if not only or feature in only:
                ours, peer, limit = measure()
                yield [feature, case.scene, "{}×{}".format(*case.size), ours, peer, peer / ours, limit, ours / limit]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=parse_size, nargs="+", default=SIZES, metavar="WxH")
    parser.add_argument("--only", nargs="+", default=[], metavar="FEATURE")
    parser.add_argument("--through", nargs="+", default=list(INTERFACES), choices=INTERFACES)
    parser.add_argument("--avx2", action="store_true", help="hold SurReal and PyTorch to AVX2")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "left out of the style")  # as thin classes are, of one small frame
    if args.avx2:  # before PyTorch is imported
        os.environ.update(SURREAL_INSTRUCTIONS="avx2", ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2")
    if not hasattr(cv2, "ximgproc"):
        raise SystemExit(__doc__)
    rates = 1e-6 / limits.time_of_an_operation(), 1e-6 / limits.time_of_a_byte()
    print("{}, {} threads, {:.0f} GFLOP/s, {:.0f} GB/s".format(sn.instruction_set(), sn.thread_count(), *rates))
    print(f"surreal --help: {np.median([time_command(['surreal', '--help'])[0] for _ in range(9)]):.2f} s")
    middle = args.sizes[(len(args.sizes) - 1) // 2]
    cases = [*(Case("cataract", size) for size in args.sizes), *(Case(scene, middle) for scene in list(SCENES)[1:])]
    for interface in args.through:
        print(f"\n{interface}")
        print_table(HEADER, rows(interface, cases, args.only))


if __name__ == "__main__":
    main()
