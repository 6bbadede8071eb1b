"""The names in a data set's folder."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from sofa_plugin.config.streams import IN_DATASETS
from sofa_plugin.datasets.splits import SPLIT
from sofa_plugin.io.streams import read_stream
from surreal_native import InputError

VERSION = 1
MANIFEST, FRAMES, REPORT, YOLO = "dataset.json", "frames.csv", "report.html", "yolo.yaml"
RUNS, COCO = "runs", "coco"
FOLDERS = {name: stream.folder or name for name, stream in IN_DATASETS.items()} | {"yolo": "labels"}
FRAME_NAME = re.compile(r"(\d{6,})_\d{6,}")


@dataclass(frozen=True)
class Layout:
    folder: Path
    jpeg: bool

    def image(self, stream: str, record: Mapping[str, Any]) -> Path:
        if not SPLIT.fullmatch(record["split"]):
            raise InputError(f"{self.folder} is damaged: {record['split']!r} is no split")
        return self.folder / FOLDERS[stream] / record["split"] / f"{name_of(record)}{self.suffix(stream)}"

    def suffix(self, stream: str) -> str:
        return ".txt" if stream == "yolo" else IN_DATASETS[stream].suffix(self.jpeg)

    def relative(self, stream: str, record: Mapping[str, Any]) -> str:
        return self.image(stream, record).relative_to(self.folder).as_posix()

    def episode(self, seed: int) -> Path:
        """Its records, a line each. It is written last, so it says that the episode is done."""
        return self.folder / RUNS / f"{seed:06d}.jsonl"

    def records(self, seeds: Iterable[int]) -> Iterator[dict[str, Any]]:
        for seed in seeds:
            with self.episode(seed).open("rb") as lines:
                yield from map(json.loads, lines)

    def frame_files(self, stream: str, split: str, seeds: Collection[int]) -> Iterator[Path]:
        folder = self.image(stream, {"split": split, "seed": 0, "frame": 0}).parent
        for path in folder.glob(f"*{self.suffix(stream)}"):
            if (match := FRAME_NAME.fullmatch(path.stem)) and int(match[1]) in seeds:
                yield path

    def read(self, stream: str, record: Mapping[str, Any]) -> NDArray[Any]:
        return read_stream(IN_DATASETS[stream], self.image(stream, record))


def name_of(record: Mapping[str, Any]) -> str:
    return f"{record['seed']:06d}_{record['frame']:06d}"
