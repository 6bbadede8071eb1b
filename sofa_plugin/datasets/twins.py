"""Frames of different patients that show the very same scene. They must not be in two splits."""

import json
from collections.abc import Sequence

import numpy as np

from sofa_plugin.datasets.layout import Layout
from sofa_plugin.datasets.plan import Run
from sofa_plugin.datasets.splits import in_order
from surreal_native import replacing


def remove_twins(layout: Layout, runs: Sequence[Run], streams: Sequence[str]) -> dict[int, int]:
    """A view stays in the first split that has it. Returns how many frames each seed has lost."""
    seen, lost = np.empty(0, np.uint64), {}
    for split in in_order({run.split: 1 for run in runs}):
        views = [seen]
        for seed in (run.seed for run in runs if run.split == split):
            records = list(layout.records([seed]))
            views.append(np.array([int(record["view"], 16) for record in records], np.uint64))
            twins = np.searchsorted(seen, views[-1], "right") > np.searchsorted(seen, views[-1])
            if not twins.any():
                continue
            lost[seed] = int(twins.sum())
            with replacing(layout.run(seed)) as partial:
                partial.write_text("".join(json.dumps(x) + "\n" for x, twin in zip(records, twins) if not twin))
            for index in np.flatnonzero(twins):
                for stream in streams:
                    layout.image(stream, records[index]).unlink()
        seen = np.unique(np.concatenate(views))
    return lost
