"""Frames of different patients that show the very same scene. They must not be in two splits."""

import json
import warnings
from collections.abc import Sequence

import numpy as np

from sofa_plugin.datasets.layout import Layout
from sofa_plugin.datasets.plan import Episode
from sofa_plugin.datasets.splits import in_order
from surreal_native import SurrealWarning, replacing


def remove_twins(layout: Layout, episodes: Sequence[Episode], streams: Sequence[str]) -> dict[int, int]:
    """A view stays in the first split that has it. Returns how many frames each seed has left."""
    seen, kept = np.empty(0, np.uint64), {}
    for split in in_order({episode.split: 1 for episode in episodes}):
        views = [seen]
        for seed in (episode.seed for episode in episodes if episode.split == split):
            records = list(layout.records([seed]))
            views.append(np.array([int(record["view"], 16) for record in records], np.uint64))
            twins = np.searchsorted(seen, views[-1], "right") > np.searchsorted(seen, views[-1])
            kept[seed] = int(np.count_nonzero(~twins))
            if not twins.any():
                continue
            with replacing(layout.episode(seed)) as partial:
                partial.write_text("".join(json.dumps(x) + "\n" for x, twin in zip(records, twins) if not twin))
            for index in np.flatnonzero(twins):
                for stream in streams:
                    layout.image(stream, records[index]).unlink()
        seen = np.unique(np.concatenate(views))
    if lost := sum(episode.count - kept[episode.seed] for episode in episodes):
        message = f"{lost} frames are left out, as another split shows the very same"
        warnings.warn(f"{message}: let the seed change the scene's shapes", SurrealWarning, stacklevel=3)
    return kept
