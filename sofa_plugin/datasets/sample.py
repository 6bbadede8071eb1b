"""One labelled frame: its images, and a record of all else."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as rle

from sofa_plugin.config.streams import IN_DATASETS
from sofa_plugin.datasets.table import Table
from sofa_plugin.frames import Frame, Instrument, Label
from sofa_plugin.io.metrics import numbers_of

# A tip lies within its instrument, a little behind the surface that is seen: by up to this share of the frame's height.
TIP_DEPTH = 0.02


@dataclass(frozen=True)
class Sample:
    """docs/formats.md describes both."""

    images: dict[str, NDArray[Any]]
    record: dict[str, Any]


def make_sample(
    origin: Mapping[str, Any],
    frame: Frame,
    following: Frame | None,
    labels: Sequence[Label],
    table: Table,
    streams: Collection[str],
) -> Sample:
    mask, instances, classes = table.annotate(frame.labels, frame.layers, labels, frame.phase)
    own: dict[str, Any] = {"mask": mask, "instances": instances, "following": following}
    images = {}
    for name in streams:
        first, *further = IN_DATASETS[name].source.split(".")
        images[name] = reduce(getattr, further, own[first] if first in own else getattr(frame, first))
    record = {
        **origin,
        "time": round(frame.time, 6),
        "view": view_digest(frame),
        "phase": table.phases.get(frame.phase or "", frame.phase),
        **{part: round(value, 6) for part, value in numbers_of(frame.visibility).items()},
        "cause": frame.visibility.cause,
        "camera": frame.camera.to_json(),
        "instruments": [describe_instrument(hand, x, frame, labels) for hand, x in frame.instruments.items()],
        "events": [vars(event) for event in frame.events],
        "objects": list(describe_objects(instances, classes, table)),
    }
    if frame.right:
        record["right_camera"] = frame.right.camera.to_json()
    if following:
        record["next_time"] = round(following.time, 6)
    return Sample(images, record)


def view_digest(frame: Frame) -> str:
    """The same for frames that show the same scene from the same place, whatever their look."""
    return f"{crc32(np.ascontiguousarray(frame.labels).data):08x}{crc32(np.ascontiguousarray(frame.depth).data):08x}"


def describe_objects(instances: NDArray[np.uint16], classes: Mapping[Label, str], table: Table) -> Iterator[Any]:
    by_column = np.asfortranarray(instances)  # as COCO's run lengths are
    for label, name in sorted(classes.items(), key=lambda item: item[0].id):
        own = by_column == label.id
        if own.any():
            runs = rle.encode(own.view(np.uint8))
            yield {
                "id": label.id,
                "label": label.name,
                "class": name,
                "value": table.classes[name].value,
                "box": rle.toBbox(runs).astype(int).tolist(),
                "area": int(rle.area(runs)),
                "runs": runs["counts"].decode(),
            }


def describe_instrument(hand: str, instrument: Instrument, frame: Frame, labels: Sequence[Label]) -> dict[str, Any]:
    camera = frame.camera
    (x, y), depth = camera.project(instrument.tip).tolist(), camera.depth_of(instrument.tip)
    slack = TIP_DEPTH * camera.height * camera.pixel_size(depth)
    in_view = slack > 0 and 0 <= round(x) < camera.width and 0 <= round(y) < camera.height
    own, at = [label.id for label in labels if instrument.name.lower() in label.name.lower()], (round(y), round(x))
    visible = in_view and bool(frame.labels[at] in own or depth - slack <= frame.depth[at])
    return {"hand": hand, **vars(instrument), "pixel": [round(x, 2), round(y, 2)], "visible": visible}
