"""What the commands that work on images and videos share: options, output, and a report on visibility."""

import argparse
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, astuple, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.io.background import Background
from sofa_plugin.io.images import write_image
from sofa_plugin.io.metrics import as_text, metrics_columns, metrics_row, plot
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sequences import ImageSequence, Shot
from sofa_plugin.recording.layout import METRICS
from surreal_native import Restorer, Visibility

INPUT = "an image, a folder of images, a video or a recording"
PLOT = "visibility.png"


def add_arguments(parser: argparse.ArgumentParser, out_help: str) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help=out_help)
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in the folder")
    add_keep_names(parser)
    add_backend(parser)


def add_keep_names(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--keep-names",
        action="store_true",
        help="name the results as the input's files, which may be named after patients (default: number them)",
    )


def named(shot: Shot, number: int, args: argparse.Namespace) -> Shot:
    """As the results call it."""
    return shot if args.keep_names else replace(shot, name=f"{number:06d}")


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", default="auto", metavar="NAME", help="auto, cuda, cpu or python")


def add_encoder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoder", metavar="DIR", help="where the paper codec's VGG-16 is; downloaded otherwise")


def add_smoothing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--smoothing",
        type=float,
        metavar="S",
        help="how much restoration remembers of past frames (default: 0.9 for videos and recordings, else 0)",
    )


def make_restorer(args: argparse.Namespace, sequence: ImageSequence) -> Restorer:
    return Restorer(0.9 * sequence.continuous if args.smoothing is None else args.smoothing, backend=args.backend)


def default_folder(source: Path, command: str) -> Path:
    return Path("out") / f"{source.resolve().stem}-{command}"


def mean_of(scores: Sequence[Visibility | None]) -> dict[str, float]:
    return asdict(Visibility(*np.mean([astuple(score) for score in scores if score], 0).tolist()))


class SequenceWriter:
    """Writes streams of frames as the sequence that they were made from: as videos, as images, or both."""

    def __init__(self, results: Results, sequence: ImageSequence, files: ExitStack, videos: bool, images: bool) -> None:
        self._results, self._sequence, self._files = results, sequence, files.enter_context(ExitStack())
        self._as_video, self._as_images = videos, images
        self._videos: dict[str, VideoWriter] = {}
        self._background = files.enter_context(closing(Background()))

    def write(self, stream: str, shot: Shot, image: NDArray[np.uint8]) -> None:
        self._background.submit(partial(self._store, stream, shot, image))

    def _store(self, stream: str, shot: Shot, image: NDArray[np.uint8]) -> None:
        if self._as_images:
            write_image(self._results.path(stream, f"{shot.name}.png"), image)
        if self._as_video and stream not in self._videos:
            (height, width), sequence = image.shape[:2], self._sequence
            video = VideoWriter(
                self._results.path(f"{stream}.mp4"), width, height, sequence.fps or 30, sequence.pixel_aspect
            )
            self._videos[stream] = self._files.enter_context(closing(video))
        if self._as_video:
            self._videos[stream].write(image, shot.time)


class Report:
    """A row for each frame, with its visibility before and perhaps after restoration."""

    def __init__(self) -> None:
        self.before: list[Visibility] = []
        self.after: list[Visibility] = []
        self._times: list[float | None] = []
        self._rows: list[list[object]] = []
        self._more: list[str] = []

    def add(self, shot: Shot, before: Visibility, after: Visibility | None = None, **more: float) -> None:
        numbers = [*metrics_row(shot.time, before, after), *(f"{value:.6f}" for value in more.values())]
        self._rows.append([len(self._rows), as_text(shot.name), *numbers])
        self._times.append(shot.time)
        self._more = list(more)
        self.before.append(before)
        self.after += [after] if after else []

    def write(self, results: Results, curves: Mapping[str, Sequence[Visibility | None]] | None = None) -> None:
        results.write_table(METRICS, ["frame", "name", *metrics_columns(bool(self.after)), *self._more], self._rows)
        if len(self._rows) > 1:
            own = {"before": self.before, "restored": self.after} if self.after else {"whole frame": self.before}
            plot(results.path(PLOT), self._times, {**own, **(curves or {})})

    def summary(self, results: Results | None) -> dict[str, Any]:
        return {
            "frames": len(self._rows),
            "visibility": mean_of(self.before),
            "restored_visibility": mean_of(self.after) if self.after else None,
            "files": [str(results.folder / name) for name in results.names] if results else [],
        }


def show(
    result: Mapping[str, Any], more: Mapping[str, Any] | None = None, notes: Sequence[str] = (), first: str = "input"
) -> str:
    """A table of mean visibility, then the notes, then the files written."""
    rows = {first: result["visibility"], "restored": result["restored_visibility"]}
    listed = [(name, scores) for name, scores in [*rows.items(), *(more or {}).items()] if scores]
    corner = f"mean of {result['frames']}" if result["frames"] > 1 else ""
    width = max(len(corner), *(len(name) for name, _ in listed))
    lines = [f"{corner:{width}}" + "".join(f"{part:>13}" for part in result["visibility"])]
    lines += [f"{name:{width}}" + "".join(f"{value:13.4f}" for value in scores.values()) for name, scores in listed]
    return "\n".join([*lines, *notes, *(f"  {file}" for file in result["files"])])
