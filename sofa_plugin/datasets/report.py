"""One HTML page about a data set, which needs no other file and runs no script."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.datasets.layout import Layout, name_of
from sofa_plugin.datasets.table import Table
from sofa_plugin.io.colours import colour_labels
from sofa_plugin.io.images import encode_image
from sofa_plugin.io.metrics import PARTS
from sofa_plugin.processing.sheets import thumbnail
from surreal_native import replacing

SHOWN, WIDTH, BINS = 28, 400, 24


def write(path: Path, layout: Layout, seeds: Sequence[int], table: Table, manifest: Mapping[str, Any]) -> None:
    import jinja2

    pixels: Counter[str] = Counter()
    frames: Counter[str] = Counter()
    phases: Counter[tuple[str, str]] = Counter()
    scores = np.zeros((manifest["frames"], len(PARTS)), np.float32)
    colours = colour_labels(np.arange(len(table.classes) + 1, dtype=np.uint16))
    # Spread by the golden ratio, as an even step would meet the same phase of each patient.
    shown = set(np.argsort(np.arange(len(scores)) * 0.618034 % 1)[:SHOWN].tolist())
    cards = []
    for index, record in enumerate(layout.records(seeds)):
        scores[index] = [record[part] for part in PARTS]
        phases[record["phase"], record["split"]] += 1
        frames.update({thing["class"] for thing in record["objects"]})
        for thing in record["objects"]:
            pixels[thing["class"]] += thing["area"]
        if index in shown:
            cards.append(card(layout, record, table, colours))
    order = {phase: index for index, phase in enumerate(manifest["phases"])}
    area = max(len(scores), 1) * np.prod(manifest["recipe"]["size"])
    template = jinja2.Template(
        Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    page = template.render(
        manifest=manifest,
        cards=sorted(cards, key=lambda card: order.get(card["phase"], 0)),
        classes=[
            {"name": name, "value": entry.value, "colour": bytes(colour).hex(), "share": pixels[name] / area}
            | {"frames": frames[name]}
            for (name, entry), colour in zip(table.classes.items(), colours[1:])
        ],
        phases=phases,
        parts=[histogram(part, values) for part, values in zip(PARTS, scores.T) if len(values)],
    )
    with replacing(path) as partial:
        partial.write_text(page, "utf-8")


def card(layout: Layout, record: Mapping[str, Any], table: Table, colours: Any) -> dict[str, Any]:
    image, mask = (thumbnail(layout.read(stream, record), WIDTH) for stream in ("image", "mask"))
    palette = np.zeros((max(int(mask.max()), *(entry.value for entry in table.classes.values())) + 1, 3), np.uint8)
    palette[[entry.value for entry in table.classes.values()]] = colours[1:]
    camera, encoded = (
        record["camera"],
        {"image": encode_image(".jpg", image), "mask": encode_image(".png", palette[mask])},
    )
    tips = [x["pixel"] for x in record["instruments"] if x["visible"]]
    return {
        **record,
        **{name: base64.b64encode(content).decode() for name, content in encoded.items()},
        "name": name_of(record),
        "tips": [((x + 0.5) / camera["width"], (y + 0.5) / camera["height"]) for x, y in tips],
    }


def histogram(name: str, values: Any) -> dict[str, Any]:
    counts, edges = np.histogram(values.astype(float), BINS)
    return {"name": name, "counts": counts.tolist(), "edges": edges.tolist(), "median": float(np.median(values))}
