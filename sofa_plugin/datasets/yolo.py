"""YOLO's segmentation format: a line for each connected part of an object, with its class and one polygon."""

import json
from collections.abc import Collection, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.datasets.sample import Sample

type Points = NDArray[np.int32]
STRIDE = 8  # a bridge is looked for from every so many points of an outline


def polygon(mask: NDArray[np.bool_]) -> Points:
    """Through the middles of the border's pixels.

    The mask is of one piece. The format has no holes, so each is joined to the nearest outline by a cut of no width.
    """
    from scipy.spatial import KDTree

    found = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    outlines: list[Any] = sorted((outline[:, 0] for outline in found), key=len)
    path = outlines.pop()
    while outlines:
        sparse = [outline[::STRIDE] for outline in outlines]
        distances, nearest = KDTree(path, balanced_tree=False).query(np.concatenate(sparse))
        best, starts = int(distances.argmin()), np.cumsum([0, *map(len, sparse)])
        which = int(np.searchsorted(starts, best, "right")) - 1
        loop, at = outlines.pop(which), nearest[best]
        loop = np.roll(loop, -np.square(loop - path[at]).sum(1).argmin(), 0)
        path = np.concatenate([path[: at + 1], loop, loop[:1], path[at:]])
    steps = np.roll(path, -1, 0) - path
    corners = path[(steps != np.roll(steps, 1, 0)).any(1)]
    return corners if len(corners) > 2 else np.resize(corners if len(corners) else path, (3, 2))


def label_file(sample: Sample, classes: Sequence[str]) -> str:
    instances, lines = sample.images["instances"], []
    for thing in sample.record["objects"]:
        x, y, width, height = thing["box"]
        own = instances[y : y + height, x : x + width] == thing["id"]
        count, parts, boxes, _ = cv2.connectedComponentsWithStats(own.view(np.uint8))
        for part, (left, top, across, down, _) in enumerate(boxes[1:count], 1):
            points = polygon(parts[top : top + down, left : left + across] == part)
            shares = (points + np.array([x + left + 0.5, y + top + 0.5])) / instances.shape[::-1]
            lines.append(" ".join([str(classes.index(thing["class"])), *map("{:.5f}".format, shares.flat)]))
    return "".join(f"{line}\n" for line in lines)


def description(classes: Sequence[str], splits: Collection[str]) -> str:
    """YAML. Without a `path`, the folders are those beside it."""
    folders = [f"{json.dumps(split)}: images/{split}" for split in splits]
    # Ultralytics insists on these two. The test split never stands in: a model would be chosen by it.
    val = next((name for name in splits if name.startswith(("val", "dev"))), None)
    train = next((name for name in splits if not name.startswith(("val", "dev", "test"))), None)
    for key, other in {"train": train, "val": val or train}.items():
        if key not in splits:
            folders.append(f'"{key}": {f"images/{other}" if other else "null"}  # there is no split of this name')
    names = [f"  {index}: {json.dumps(name, ensure_ascii=False)}" for index, name in enumerate(classes)]
    return "\n".join([*folders, "names:", *names, ""])
