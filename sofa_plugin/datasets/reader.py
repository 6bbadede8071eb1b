"""Reads a data set back."""

import json
from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.config.schema import require_among
from sofa_plugin.config.streams import IN_DATASETS
from sofa_plugin.datasets.layout import MANIFEST, VERSION, Layout
from sofa_plugin.datasets.table import Table
from sofa_plugin.io.json import read_json
from surreal_native import InputError


class DataSet:
    """A sequence of frames, each a dictionary of its record and its images.

    Args:
        folder: the data set's.
        split: only its frames; otherwise all.
        streams: only these images; otherwise all.

    Attributes:
        table: the classes and their values.
        phases: their names, in order.

    Example:
        >>> import sofa_plugin
        >>> made = sofa_plugin.make_dataset("out/organs", scene="organ", count=1, size=(64, 48), duration=0.2)
        >>> frame = sofa_plugin.DataSet("out/organs", "train")[0]
        >>> frame["image"].shape, frame["mask"].shape
        ((48, 64, 3), (48, 64))
    """

    def __init__(
        self, folder: str | PathLike[str], split: str | None = None, streams: Collection[str] | None = None
    ) -> None:
        folder = Path(folder).expanduser().absolute()
        self.manifest = manifest = read_json(folder / MANIFEST)
        if not (folder / MANIFEST).is_file():
            raise InputError(f"there is no data set in {folder}")
        streams = [streams] if isinstance(streams, str) else streams
        if manifest.get("version") != VERSION:
            raise InputError(f"{folder} is no data set that this SurReal reads: its {MANIFEST} needs version {VERSION}")
        try:
            self.table, self.phases = Table.from_json(manifest["table"]), list(manifest["phases"])
            self._layout = Layout(folder, bool(manifest["recipe"]["jpeg"]))
            present = [stream for stream in manifest["streams"] if stream in IN_DATASETS]
            require_among("split", [split] if split else [], list(manifest["splits"]))
            require_among("stream", streams or [], present)
            seeds = [x for name, own in manifest["splits"].items() if split in (None, name) for x in own]
            planned = map(self._layout.episode, seeds)
            self._episodes = [path for path in planned if manifest["finished"] or path.exists()]
        except InputError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise InputError(f"{folder / MANIFEST} is damaged: {error!r}") from None
        self.streams = present if streams is None else list(streams)
        places = ((episode, offset) for episode, path in enumerate(self._episodes) for offset in line_starts(path))
        self._places = np.fromiter(places, np.dtype((np.int64, 2)))  # not objects, which each forked worker would copy

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> dict[str, Any]:
        episode, offset = self._places[index]
        with self._episodes[episode].open("rb") as file:
            file.seek(offset)
            record = json.loads(file.readline())
        return {**record, **{stream: self._layout.read(stream, record) for stream in self.streams}}


def line_starts(path: Path) -> list[int]:
    with path.open("rb") as lines:
        return np.cumsum([0, *map(len, lines)])[:-1].tolist()
