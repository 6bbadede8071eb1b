"""Reads a recording back."""

import csv
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config.streams import IN_RECORDINGS, RIGHT
from sofa_plugin.frames import Camera, Event, Instrument, Label
from sofa_plugin.io.metrics import LUO, SCORES, Score, columns_for, from_text
from sofa_plugin.io.streams import read_stream
from sofa_plugin.io.video import VideoReader
from sofa_plugin.recording import layout
from sofa_plugin.recording.manifest import read_manifest
from surreal_native import InputError

type Row = dict[str, str]


class Recording:
    """The frames of a recording, as a sequence. An unfinished recording has those that were whole.

    Each item has the attributes of a `Frame`, and reads an image only when it is asked for.

    Args:
        folder: what `surreal record` or a `Recorder` wrote.

    Attributes:
        manifest: the content of its manifest.json.
        labels: what the ids in the label maps stand for.
        size: the frames' width and height, in pixels.
        visibility_score: which its frames hold: "surreal", a `Visibility`, or "luo2018", a `LuoVisibility`.
        streams: the images that its frames have.
        saved: those of the streams that have an exact image for each frame. The others are videos.

    Example:
        >>> import sofa_plugin
        >>> _ = sofa_plugin.record("organ", "run", size=(64, 48), frames=2, save=["labels"])
        >>> recording = sofa_plugin.Recording("run")
        >>> len(recording), recording.streams, recording[1].labels.shape
        (2, ('labels', 'stylized'), (48, 64))
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.manifest = manifest = read_manifest(self.folder)
        if not manifest:
            raise InputError(f"{folder} is no recording: it has no {layout.MANIFEST} of one")
        self.labels = tuple(Label(x["id"], x["name"], x["class"]) for x in manifest["labels"])
        self.visibility_score: str = manifest.get("visibility_score", LUO)
        self.size = tuple(manifest["size"])
        self.saved = [stream for stream in layout.SUFFIXES if stream in manifest["streams"]]
        paths = {stream: self.folder / name for stream, name in layout.videos(True, True, False).items()}
        own = layout.files_of(manifest)
        self._videos = {x: VideoReader(path) for x, path in paths.items() if path.name in own and path.is_file()}
        self.streams = tuple(dict.fromkeys([*self.saved, *self._videos]))
        self._tables: dict[str, dict[str, list[Row]]] = {}
        self._count: int = manifest["frames"]
        if not manifest["finished"] and (self.folder / layout.METRICS).is_file():  # which is more up to date
            self._count = len(self._table(layout.METRICS))

    @classmethod
    def find(cls, path: Path) -> Self | None:
        """The recording at this path, or None if the path is anything else."""
        return cls(path) if read_manifest(path) else None

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> "RecordedFrame":
        return RecordedFrame(self, range(self._count)[index])

    def __iter__(self) -> Iterator["RecordedFrame"]:
        return (self[index] for index in range(self._count))

    def image(self, stream: str, index: int) -> NDArray[Any]:
        """One frame's image: from its own file, which is exact, or else from the video."""
        self.require(stream)
        if stream not in self.saved:
            return self._videos[stream].read(index)[: self.size[1], : self.size[0]]
        return read_stream(IN_RECORDINGS[stream.removesuffix(RIGHT)], self.file(stream, index))

    def file(self, stream: str, index: int) -> Path:
        """The file that holds one frame's image: its own, or else the video."""
        return layout.frame_path(self.folder, stream, index) if stream in self.saved else self._videos[stream].path

    def require(self, stream: str) -> None:
        """Raises an `InputError` unless the frames have this image."""
        if stream not in self.streams:
            name = stream.removesuffix(RIGHT)
            raise InputError(f"{self.folder} has {', '.join(self.streams)}, but no {stream}: record with --save {name}")

    def times(self) -> list[float]:
        """Each frame's simulated seconds, which start late in a live recording. Without the table, they start at 0."""
        steady = [index / self.manifest["fps"] for index in range(self._count)]
        table = self.folder / layout.METRICS
        try:
            recorded = [frame.time for frame in self] if table.is_file() else steady
        except InputError:
            raise InputError(f"{table} has lost its frames' times: restore it, or remove it") from None
        # The table's times are rounded.
        return [exact if abs(time - exact) <= 1e-6 else time for time, exact in zip(recorded, steady)]

    @cached_property
    def events(self) -> list[tuple[int, Event]]:
        """The procedure's complications and rescues, each with the number of the first frame that has it."""
        found = []
        if layout.EVENTS in layout.files_of(self.manifest) and (self.folder / layout.EVENTS).exists():
            for row in chain(*self._table(layout.EVENTS).values()):
                index, time, *place = numbers(row, ["frame", *layout.EVENT_COLUMNS[3:]])
                found.append((int(index), Event(from_text(row["event"]), time, from_text(row["phase"]), tuple(place))))
        return found

    def rows(self, table: str, index: int) -> list[Row]:
        """One frame's, in one of the CSV files."""
        if str(index) not in self._table(table):
            raise InputError(f"{self.folder / table} has no row for frame {index}")
        return self._table(table)[str(index)]

    def count(self, stream: str) -> int:
        """The frames that have this image. The videos of a run that was killed end up to a second early."""
        if stream in self.saved or stream not in self._videos:
            return self._count
        return min(self._count, len(self._videos[stream]))

    def _table(self, name: str) -> dict[str, list[Row]]:
        if name not in self._tables:
            rows: dict[str, list[Row]] = {}
            try:
                with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
                    for row in csv.DictReader(file, restval=""):
                        rows.setdefault(row.get("frame", ""), []).append(row)
            except (UnicodeDecodeError, csv.Error) as error:
                raise InputError(f"{self.folder / name} is damaged, or is not UTF-8 text: {error}") from None
            self._tables[name] = rows
        return self._tables[name]


class RecordedFrame:
    """It has the attributes of a `Frame`, each read when it is first asked for."""

    def __init__(self, recording: Recording, index: int, side: str = "") -> None:
        self._recording = recording
        self.index = index
        self._side = side

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in IN_RECORDINGS:
            raise AttributeError(f"a recorded frame has no {name}")
        image = self._recording.image(name + self._side, self.index)
        setattr(self, name, image)
        return image

    @cached_property
    def right(self) -> "RecordedFrame | None":
        is_left = self._recording.manifest.get("stereo") and not self._side
        return RecordedFrame(self._recording, self.index, RIGHT) if is_left else None

    @property
    def time(self) -> float:
        return numbers(self._metrics, ["time"])[0]

    @property
    def visibility(self) -> Score:
        """Of the left view."""
        return self._score("")

    @property
    def restored_visibility(self) -> Score | None:
        return self._score("restored_") if self._metrics.get("restored_visibility") else None

    def _score(self, prefix: str) -> Score:
        kind, row = SCORES[self._recording.visibility_score], self._metrics
        values: list[Any] = [
            row.get(name, "") if name.endswith("cause") else numbers(row, [name])[0]
            for name in columns_for(kind, prefix)
        ]
        return kind(*values)

    @cached_property
    def camera(self) -> Camera:
        row = self._recording.rows(layout.camera_tables(True)[bool(self._side)], self.index)[0]
        fx, fy, cx, cy, *pose = numbers(row, layout.CAMERA_COLUMNS[1:])
        width, height = self._recording.size
        matrices = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.reshape([*pose, 0, 0, 0, 1], (4, 4))
        k1 = numbers(row, [layout.DISTORTION_COLUMN])[0] if layout.DISTORTION_COLUMN in row else 0.0
        orthographic = bool(self._recording.manifest["camera"]["orthographic"])
        return Camera(width, height, *matrices, orthographic, (k1, 0.0, 0.0, 0.0, 0.0))

    @property
    def phase(self) -> str | None:
        return next((from_text(row["phase"]) for row in self._hands), None)

    @property
    def instruments(self) -> dict[str, Instrument]:
        def instrument(row: Row) -> Instrument:
            active, *pose = numbers(row, layout.INSTRUMENT_COLUMNS[4:])
            force = numbers(row, layout.FORCE_COLUMNS) if layout.FORCE_COLUMNS[0] in row else [0.0] * 3
            return Instrument(
                from_text(row["instrument"]), tuple(pose[:3]), tuple(pose[3:]), bool(active), tuple(force)
            )

        return {from_text(row["hand"]): instrument(row) for row in self._hands if row["hand"]}

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(event for index, event in self._recording.events if index <= self.index)

    @property
    def _metrics(self) -> Row:
        return self._recording.rows(layout.METRICS, self.index)[0]

    @property
    def _hands(self) -> list[Row]:
        of_an_operation = (self._recording.folder / layout.INSTRUMENTS).exists()
        return self._recording.rows(layout.INSTRUMENTS, self.index) if of_an_operation else []


def numbers(row: Row, columns: list[str]) -> list[float]:
    try:
        return [float(row[column]) for column in columns]
    except (KeyError, ValueError) as error:
        raise InputError(f"a table of the recording is damaged at frame {row['frame']}: {error}") from None
