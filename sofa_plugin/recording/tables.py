"""A recording's CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from sofa_plugin.frames import Event, Frame
from sofa_plugin.io.metrics import as_text, metrics_columns, metrics_row
from sofa_plugin.recording import layout
from surreal_native import replacing

type Rows = list[list[object]]


def columns_of(restore: bool, stereo: bool, procedure: bool) -> dict[str, list[str]]:
    """By the file's name. The metrics come last, so that a row there says that the frame is whole."""
    cameras = {name: [*layout.CAMERA_COLUMNS, layout.DISTORTION_COLUMN] for name in layout.camera_tables(stereo)}
    own = {layout.INSTRUMENTS: layout.INSTRUMENT_COLUMNS + layout.FORCE_COLUMNS, layout.EVENTS: layout.EVENT_COLUMNS}
    return cameras | (own if procedure else {}) | {layout.METRICS: ["frame", *metrics_columns(restore)]}


def rows_of(frame: Frame, restore: bool, earlier: Sequence[Event]) -> dict[str, Rows]:
    """For each file, without the frame's number. `earlier` are the events of the frame before."""
    rows: dict[str, Rows] = {}
    for name, view in zip(layout.camera_tables(True), (frame, frame.right or frame)):
        (fx, _, cx), (_, fy, cy), _ = view.camera.matrix
        rows[name] = [[fx, fy, cx, cy, *view.camera.world_to_camera[:3].flat, view.camera.distortion[0]]]
    hands: Rows = [
        [as_text(hand), as_text(x.name), int(x.active), *rounded(*x.tip, *x.orientation, *x.force)]
        for hand, x in frame.instruments.items()
    ]
    nothing: Rows = [[""] * (len(layout.INSTRUMENT_COLUMNS + layout.FORCE_COLUMNS) - 2)]
    rows[layout.INSTRUMENTS] = [[as_text(frame.phase or ""), *row] for row in hands or nothing]
    new = [event for event in frame.events if event not in earlier]
    rows[layout.EVENTS] = [[as_text(x.name), as_text(x.phase), *rounded(x.time, *x.place)] for x in new]
    scores = metrics_row(frame.time, frame.visibility, frame.restored_visibility if restore else None)
    return rows | {layout.METRICS: [[*scores]]}


def rounded(*values: float) -> list[float]:
    return [round(value, 6) for value in values]


def start(path: Path, columns: Sequence[str]) -> None:
    with replacing(path) as partial:
        partial.write_bytes(encoded([columns]))


def append(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """In one write, which a killed run has made or not, and which is taken back if the disk is full."""
    content = encoded(rows)
    with path.open("ab", buffering=0) as file:
        end = file.tell()
        try:
            while content:
                content = content[file.write(content) :]
        except OSError as error:
            file.truncate(end)
            raise OSError(error.errno, error.strerror, str(path)) from None


def encoded(rows: Iterable[Sequence[object]]) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
