"""surreal stereo"""

import argparse
import math
import statistics
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

import numpy as np

import surreal_native as sn
from sofa_plugin.cli import file_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.config.streams import RIGHT
from sofa_plugin.frames.stereo import least_disparity
from sofa_plugin.io.background import Background
from sofa_plugin.io.images import colour_disparity, write_image
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sequences import ImageSequence, Shot
from sofa_plugin.recording.layout import METRICS, PREVIEW

SURFACE = "surface.ply"


def point(text: str) -> tuple[float, float]:
    x, y = map(float, text.split(","))
    return x, y


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("left", type=Path, metavar="LEFT", help="an image, a folder or a video; or a stereo recording")
    parser.add_argument("right", type=Path, nargs="?", metavar="RIGHT", help="the same, of the right view")
    parser.add_argument("--max-disparity", type=int, metavar="N", help="of the nearest thing, in pixels")
    parser.add_argument(
        "--min-disparity",
        type=int,
        metavar="N",
        help="of the farthest (default: 0, or less if the views converge)",
    )
    parser.add_argument("--restore", action="store_true", help="restore both views first")
    file_options.add_smoothing(parser)
    file_options.add_arguments(parser, "the folder for the results (default: out/LEFT-stereo)")
    rig = parser.add_argument_group("for depth and the surface (a recording knows its own, and its range)")
    rig.add_argument("--focal", type=float, metavar="PIXELS", help="the focal length")
    rig.add_argument("--baseline", type=float, metavar="LENGTH", help="between the views; depth gets its unit")
    rig.add_argument(
        "--offset", type=float, metavar="PIXELS", help="the right principal point minus the left (default: 0)"
    )
    rig.add_argument("--centre", type=point, metavar="X,Y", help="the left principal point (default: the middle)")


@dataclass
class Geometry:
    """The user's options, and where they are silent, the recording's."""

    min_disparity: int | None = None
    max_disparity: int | None = None
    focal: float | None = None
    baseline: float | None = None
    offset: float = 0
    centre: tuple[float, float] | None = None

    @classmethod
    def of(cls, args: argparse.Namespace, manifest: dict[str, Any]) -> Self:
        geometry = cls()
        if rig := manifest.get("stereo"):
            (_, _, cx), (_, _, cy), _ = manifest["camera"]["matrix"]
            geometry = cls(None, None, rig["focal"], rig["baseline"], rig["offset"], (cx, cy))
            if span := rig["disparity_range"]:
                geometry.min_disparity, geometry.max_disparity = math.floor(span[0]) - 2, math.ceil(span[1]) + 2
        vars(geometry).update({name: getattr(args, name) for name in vars(geometry) if getattr(args, name) is not None})
        if (geometry.focal is None) != (geometry.baseline is None):
            raise sn.InputError("depth needs both --focal and --baseline")
        return geometry


def open_views(left: Path, right: Path | None) -> tuple[ImageSequence, ImageSequence]:
    if right and right.resolve() == left.resolve():
        raise sn.InputError(f"the left and the right view are both {left}; a stereo recording is named once")
    if right:
        return ImageSequence(left), ImageSequence(right)
    first = ImageSequence(left)
    if not first.manifest.get("stereo"):
        raise sn.InputError(f"{left} is no recording made with --stereo: name the right view too")
    return first, ImageSequence(left, f"stylized{RIGHT}")


def pairs(left: ImageSequence, right: ImageSequence) -> Iterator[tuple[Shot, Shot]]:
    unequal = sn.InputError(f"{left.path} and {right.path} do not have the same number of frames")
    if left.count and right.count and left.count != right.count:
        raise unequal
    if set(left.names) & set(right.names) and left.names != right.names:
        raise sn.InputError(
            f"{left.path} and {right.path} do not pair up: only one has {min({*left.names} ^ {*right.names})}"
        )
    for one, other in zip_longest(left, right):
        if one is None or other is None:
            raise unequal
        if one.image.shape != other.image.shape:
            raise sn.InputError(f"the left view {one.name} and the right view {other.name} differ in size")
        yield one, other


def run(args: argparse.Namespace) -> dict[str, Any]:
    left, right = open_views(args.left, args.right)
    geometry, report = Geometry.of(args, left.manifest), file_options.Report()
    densities: list[float] = []
    low, high = geometry.min_disparity, geometry.max_disparity
    if high is None:
        raise sn.InputError("give --max-disparity: by how many pixels the nearest thing shifts between the views")
    restorer = file_options.make_restorer(args, left) if args.restore else None
    folder = args.out or file_options.default_folder(args.left, "stereo")
    names = ["disparity", "depth", SURFACE, PREVIEW, METRICS, file_options.PLOT]
    with (
        Results(args.command, folder, names, [left.path, right.path], args.overwrite) as results,
        closing(Background()) as writer,
    ):
        for number, (given, other) in enumerate(progress(pairs(left, right), "matching", left.count)):
            shot = file_options.named(given, number, args)
            if low is None:
                low = least_disparity(shot.image, other.image)
            views = restorer.pair(shot.image, other.image) if restorer else (shot.image, other.image)
            match = sn.match_stereo(*views, high, low, backend=args.backend)
            writer.submit(partial(write_image, results.path("disparity", f"{shot.name}.tiff"), match.disparity))
            if not densities:
                write_image(results.path(PREVIEW), np.hstack([views[0], colour_disparity(match.disparity, low, high)]))
            if geometry.focal is not None and geometry.baseline is not None:
                depth = sn.depth_from_disparity(match.disparity, geometry.focal, geometry.baseline, geometry.offset)
                writer.submit(partial(write_image, results.path("depth", f"{shot.name}.tiff"), depth))
                if not densities:
                    cx, cy = geometry.centre or (np.array(depth.shape[::-1]) - 1) / 2
                    matrix = np.array([[geometry.focal, 0, cx], [0, geometry.focal, cy], [0, 0, 1]])
                    sn.save_surface(results.path(SURFACE), depth, views[0], matrix)
            densities.append(match.density)
            after = sn.visibility(views[0], backend=args.backend) if restorer else None
            report.add(shot, sn.visibility(shot.image, backend=args.backend), after, density=match.density)
        report.write(results)
    return {
        **report.summary(results),
        "density": statistics.fmean(densities),
        "range": [low, high],
        "depth": geometry.focal is not None,
    }


def show(result: dict[str, Any]) -> str:
    notes = [
        "Disparities {} to {}: {:.1%} of pixels pass the left-right check.".format(*result["range"], result["density"])
    ]
    notes += ["That is few: check that left and right are not swapped, and the range."] * (result["density"] < 0.4)
    notes += [] if result["depth"] else ["Add --focal and --baseline for depth and a surface."]
    return file_options.show(result, notes=notes)
