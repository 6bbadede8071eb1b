"""What materials and the laparoscope add to a whole frame of a scene, at 1280×720.

./run python benchmarks/laparoscopy.py SOFA/examples/Demos/liver.scn SOFA/share
"""

import sys
from contextlib import ExitStack
from functools import partial
from typing import Any

from timing import print_table, race

from sofa_plugin import Simulation

LOOKS: dict[str, dict[str, Any]] = {
    "Plain": {},
    "A material": {"materials": {"/": "liver"}},
    "A material and the scope": {"materials": {"/": "liver"}, "scope": {"cavity": 0}},
    "The same with the cavity": {"materials": {"/": "liver"}, "scope": "laparoscope"},
}


def times(scene: str, data: list[str], style: str) -> dict[str, float]:
    with ExitStack() as stack:
        frames = {
            name: stack.enter_context(Simulation(scene, (1280, 720), data=data, style=style, **look)).frames(10**6)
            for name, look in LOOKS.items()
        }
        return race({name: partial(next, each) for name, each in frames.items()}, rounds=3, seconds=0.6)


if __name__ == "__main__":
    rows = ([style, *times(sys.argv[1], sys.argv[2:], style).values()] for style in ("auto", "cataract"))
    print_table(["Style", *LOOKS], rows)
