"""The files that are made from all episodes, at the end: the exports, the table of frames and the report."""

import csv
from collections.abc import Sequence
from typing import Any

from sofa_plugin.datasets import coco, report, yolo
from sofa_plugin.datasets.layout import COCO, FRAMES, REPORT, YOLO, Layout
from sofa_plugin.datasets.plan import Episode
from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.datasets.table import Table
from sofa_plugin.io.metrics import COLUMNS, as_text
from surreal_native import replacing


def summarize(
    layout: Layout, recipe: Recipe, table: Table, episodes: Sequence[Episode], manifest: dict[str, Any]
) -> None:
    splits = {name: [episode.seed for episode in episodes if episode.split == name] for name in manifest["splits"]}
    splits = {name: own for name, own in splits.items() if own}
    seeds = [episode.seed for episode in episodes]
    if "coco" in recipe.export:
        (layout.folder / COCO).mkdir(exist_ok=True)
        for split, own in splits.items():
            coco.write(layout.folder / COCO / f"{split}.json", layout, own, table, manifest["style_credit"])
    if "yolo" in recipe.export:
        with replacing(layout.folder / YOLO) as hidden:
            hidden.write_text(yolo.description(list(table.classes), splits), "utf-8")
    with replacing(layout.folder / FRAMES) as hidden, hidden.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        columns = ["split", "seed", "frame", "time", "phase", *COLUMNS]
        rows.writerow(["image", *columns, *map(as_text, recipe.vary), "events"])
        for record in layout.records(seeds):
            cells = [*(record[name] for name in columns), *(record["varied"][name] for name in recipe.vary)]
            cells.append(" ".join(event["name"] for event in record["events"]))
            image = layout.image("image", record).relative_to(layout.folder).as_posix()
            rows.writerow([image, *(as_text(x) if isinstance(x, str) else x for x in cells)])
    report.write(layout.folder / REPORT, layout, seeds, table, manifest)
