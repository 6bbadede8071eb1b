"""COCO's format, with run-length masks, which keep holes and parts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from sofa_plugin.datasets.layout import Layout
from sofa_plugin.datasets.table import Table
from surreal_native import replacing

OF_AN_IMAGE = ("seed", "frame", "time", "phase", "instruments")


def write(path: Path, layout: Layout, seeds: Sequence[int], table: Table, credit: str) -> None:
    """Categories count from 1 in the table's order, as tools take 0 for the background. `value` is the masks'."""
    categories = {name: number for number, name in enumerate(table.classes, 1)}

    def images() -> Iterator[Any]:
        for number, record in enumerate(layout.records(seeds), 1):
            size = {name: record["camera"][name] for name in ("width", "height")}
            own = {name: record[name] for name in OF_AN_IMAGE}
            yield {"id": number, "file_name": layout.picture("image", record).name, **size, **own}

    def annotations() -> Iterator[Any]:
        for number, record in enumerate(layout.records(seeds), 1):
            size = [record["camera"]["height"], record["camera"]["width"]]
            for thing in record["objects"]:
                yield {
                    "image_id": number,
                    "category_id": categories[thing["class"]],
                    "segmentation": {"size": size, "counts": thing["runs"]},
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


def write_list(file: TextIO, name: str, items: Iterable[Any]) -> None:
    """An item at a time, as they may not fit in memory."""
    file.write(f',\n"{name}": [')
    file.writelines(f"{',' * (index > 0)}\n{json.dumps(item)}" for index, item in enumerate(items))
    file.write("]")
