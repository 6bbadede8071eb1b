"""The names in a data set's folder, and how each image is stored."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.datasets.recipe import SPLIT
from sofa_plugin.io.images import decode_image
from surreal_native import InputError

VERSION = 1
MANIFEST, FRAMES, REPORT, YOLO = "dataset.json", "frames.csv", "report.html", "yolo.yaml"
RUNS, COCO = "runs", "coco"
PHOTOS = ("image", "raw", "restored", "right", "next")
SUFFIXES = {
    **dict.fromkeys([*PHOTOS, "mask", "instances", "occlusion", "flow", "flow_occlusion"], ".png"),
    **{"depth": ".tiff", "disparity": ".tiff", "yolo": ".txt"},
}
FOLDERS = {stream: stream for stream in SUFFIXES} | {"image": "images", "mask": "masks", "yolo": "labels"}
FRAME_NAME = re.compile(r"(\d{6,})_\d{6,}")
FLOW_STEPS, FLOW_ZERO = 64, 2**15  # KITTI's encoding


@dataclass(frozen=True)
class Layout:
    folder: Path
    jpeg: bool

    def image(self, stream: str, record: Mapping[str, Any]) -> Path:
        if not SPLIT.fullmatch(record["split"]):
            raise InputError(f"{self.folder} is damaged: {record['split']!r} is no split")
        return self.folder / FOLDERS[stream] / record["split"] / f"{name_of(record)}{self.suffix(stream)}"

    def suffix(self, stream: str) -> str:
        return ".jpg" if self.jpeg and stream in PHOTOS else SUFFIXES[stream]

    def relative(self, stream: str, record: Mapping[str, Any]) -> str:
        return self.image(stream, record).relative_to(self.folder).as_posix()

    def run(self, seed: int) -> Path:
        """Its records, a line each. It is written last, so it says that the run is done."""
        return self.folder / RUNS / f"{seed:06d}.jsonl"

    def records(self, seeds: Iterable[int]) -> Iterator[dict[str, Any]]:
        for seed in seeds:
            with self.run(seed).open("rb") as lines:
                yield from map(json.loads, lines)

    def frame_files(self, stream: str, split: str, seeds: Collection[int]) -> Iterator[Path]:
        for path in self.image(stream, {"split": split, "seed": 0, "frame": 0}).parent.glob(f"*{self.suffix(stream)}"):
            if (match := FRAME_NAME.fullmatch(path.stem)) and int(match[1]) in seeds:
                yield path

    def read(self, stream: str, record: Mapping[str, Any]) -> NDArray[Any]:
        mode = cv2.IMREAD_COLOR_RGB if stream in PHOTOS else cv2.IMREAD_UNCHANGED
        stored = decode_image(self.image(stream, record), mode)
        if stream == "flow":  # blue, green, red
            flow = (stored[..., :0:-1].astype(np.float32) - FLOW_ZERO) / FLOW_STEPS
            return np.where(stored[..., :1] > 0, flow, np.float32("nan"))
        return stored > 0 if stream.endswith("occlusion") else stored


def name_of(record: Mapping[str, Any]) -> str:
    return f"{record['seed']:06d}_{record['frame']:06d}"


def stored(stream: str, image: NDArray[Any]) -> NDArray[Any]:
    if stream == "flow":
        steps = np.rint(image * FLOW_STEPS)
        valid = np.maximum(abs(steps[..., :1]), abs(steps[..., 1:])) < FLOW_ZERO
        return np.dstack([np.where(valid, steps, 0) + FLOW_ZERO, valid]).astype(np.uint16)
    return image
