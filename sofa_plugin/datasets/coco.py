"""COCO's format, with run-length masks, which keep holes and parts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from sofa_plugin.datasets.layout import Layout
from sofa_plugin.datasets.table import Table
from surreal_native import replacing

OF_AN_IMAGE = ("seed", "frame", "time", "phase", "instruments", "events")


def write(path: Path, layout: Layout, seeds: Sequence[int], table: Table, credit: str) -> None:
    """Categories count from 1 in the table's order, as tools take 0 for the background. `value` is the masks'."""
    categories = {name: number for number, name in enumerate(table.classes, 1)}

    def images() -> Iterator[Any]:
        for number, record in enumerate(layout.records(seeds), 1):
            size = {name: record["camera"][name] for name in ("width", "height")}
            own = {name: record[name] for name in OF_AN_IMAGE}
            yield {"id": number, "file_name": layout.image("image", record).name, **size, **own}

    def annotations() -> Iterator[Any]:
        for number, record in enumerate(layout.records(seeds), 1):
            size = [record["camera"]["height"], record["camera"]["width"]]
            for thing in record["objects"]:
                yield {
                    "image_id": number,
                    "category_id": categories[thing["class"]],
                    "segmentation": {"size": size, "counts": run_lengths(thing["runs"])},
                    "bbox": thing["box"],
                    "area": thing["area"],
                    "iscrowd": 0,
                    "instance": thing["id"],
                }

    lists = {
        "licenses": [],
        "categories": [{"id": id_, "name": x, "value": table.classes[x].value} for x, id_ in categories.items()],
        "images": images(),
        "annotations": ({"id": number, **rest} for number, rest in enumerate(annotations(), 1)),
    }
    with replacing(path) as partial, partial.open("w") as file:
        file.write('{"info": ' + json.dumps({"description": "Simulated with SurReal", "contributor": credit}))
        for name, items in lists.items():
            write_list(file, name, items)
        file.write("}\n")


def run_lengths(packed: str) -> list[int]:
    """As plain numbers, which loaders that expect polygons, such as torchvision's, also take.

    Packed, a number is signed, five bits a character from the lowest, and a sixth bit says that more follow. From the
    fourth on, it is the difference from the last but one.
    """
    codes = np.frombuffer(packed.encode(), np.uint8).astype(np.int64) - 48
    ends = np.flatnonzero(codes < 32)
    starts = np.append(0, ends[:-1] + 1)
    places = 5 * (np.arange(len(codes)) - np.repeat(starts, ends - starts + 1))
    lengths = np.add.reduceat((codes & 31) << places, starts) - ((codes[ends] & 16) << (places[ends] + 1))
    for first in (1, 2):
        lengths[first::2] = lengths[first::2].cumsum()
    return lengths.tolist()


def write_list(file: TextIO, name: str, items: Iterable[Any]) -> None:
    """An item at a time, as they may not fit in memory."""
    file.write(f',\n"{name}": [')
    file.writelines((",\n" if index else "\n") + json.dumps(item) for index, item in enumerate(items))
    file.write("]")
