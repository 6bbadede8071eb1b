"""Matching stereo images and videos."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.config.arguments import command
from sofa_plugin.frames import StereoRig
from sofa_plugin.io.calibration import Calibration
from sofa_plugin.io.colours import colour_disparity
from sofa_plugin.io.images import write_image
from sofa_plugin.io.listing import AnyPath, as_paths
from sofa_plugin.processing.report import REPORT, Report, SequenceWriter
from sofa_plugin.processing.results import Results, default_folder
from sofa_plugin.processing.sequences import tracked
from sofa_plugin.processing.stereo_views import StereoViews
from sofa_plugin.recording.layout import PREVIEW

SURFACE = "surface.ply"
FILES = ["disparity", "confidence", "depth", "rectified", SURFACE, PREVIEW, *REPORT]


@command
def match_stereo(
    left: AnyPath,
    right: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    layout: str | None = None,
    swap: bool = False,
    calibration: AnyPath | Sequence[AnyPath] | None = None,
    min_disparity: int | None = None,
    max_disparity: int | None = None,
    focal: float | None = None,
    baseline: float | None = None,
    offset: float | None = None,
    centre: tuple[float, float] | None = None,
    restore: bool = False,
    smoothing: float | None = None,
    keep_names: bool = False,
    overwrite: bool = False,
    backend: sn.Backend = "auto",
    progress: sn.Progress | None = None,
) -> dict[str, Any]:
    """Matches stereo images or videos, as `surreal stereo` does.

    It finds the range of disparities, takes a small misalignment back, and refuses views that are swapped or are no
    pair. It writes `disparity/` and `confidence/` as float32 TIFF, `preview.png` and `metrics.csv`. With a
    `calibration`, or `focal` and `baseline`, it also writes `depth/`, and `surface.ply` of the first frame. A stereo
    recording knows its own range and intrinsics. For arrays in memory, use `surreal_native.match_stereo`.

    Args:
        left: an image, a folder of images or a video, of the left view or of both; or a stereo recording.
        right: the same, of the right view.
        out: the folder for the results; `out/LEFT-stereo` by default.
        layout: of one input that holds both views: "side-by-side" or "top-and-bottom". By default it is found.
        swap: take the first view as the right one.
        calibration: OpenCV's file, or its two files, of the rig. The views are then rectified, the results belong to
            the left one in `rectified/`, and depth has the unit of the calibration's T.
        min_disparity: of the farthest thing, in pixels; by default it is found.
        max_disparity: of the nearest thing, likewise. With both ends given, no views are refused.
        focal: the focal length, in pixels.
        baseline: the distance between the views. Depth gets its unit.
        offset: the right principal point minus the left one, in pixels; 0 by default.
        centre: the left principal point (x, y), in pixels; the middle by default.
        restore: restore both views first.
        smoothing: how much is kept of past frames; by default 0.9 for videos and recordings, else 0.
        keep_names: name the results as the input's files, which may be named after patients, and not by number.
        overwrite: replace earlier results in the folder.
        backend: auto, cuda, cpu or python.
        progress: shows the progress, as `tqdm.tqdm` does.

    Returns:
        What `restore` returns, of the left view; and the `density` (the mean share of pixels that pass the left-right
        check), the `range` of disparities that was searched, the mean `misalignment` in pixels, the `layout` or None,
        and whether there is `depth`.

    Example:
        >>> import numpy as np
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> texture = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> Image.fromarray(texture).save("left.png")
        >>> Image.fromarray(np.roll(texture, -3, 1)).save("right.png")
        >>> sofa_plugin.match_stereo("left.png", "right.png", "result")["density"] > 0.9
        True
    """
    if centre is not None and np.shape(centre) != (2,):
        raise sn.InputError(f"centre must be (x, y) in pixels, got {centre!r}")
    if calibration and (focal, baseline, offset, centre) != (None,) * 4:
        raise sn.InputError("a calibration has the focal length, the baseline and the principal points: give only it")
    views = StereoViews(left, right, layout, swap)
    first, low, high = views.first, min_disparity, max_disparity
    known = first.recording.manifest if first.recording and not right else {}
    if stored := known.get("stereo"):
        (_, _, cx), (_, _, cy), _ = known["camera"]["matrix"]
        centre = (cx, cy) if centre is None else centre
        focal = stored["focal"] if focal is None else focal
        baseline = stored["baseline"] if baseline is None else baseline
        offset = stored["offset"] if offset is None else offset
        if span := stored["disparity_range"]:
            low = math.floor(span[0]) - 2 if low is None else low
            high = math.ceil(span[1]) + 2 if high is None else high
    if (focal is None) != (baseline is None):
        raise sn.InputError(f"depth needs both --focal and --baseline, got {focal} and {baseline}")
    rig = None if focal is None or baseline is None else StereoRig(focal, baseline, offset or 0)
    smoothing = first.smoothing if smoothing is None else smoothing
    restorer = sn.Restorer(smoothing, backend=backend) if restore else None
    matcher = sn.StereoMatcher(high, low, smoothing, align=not stored, check=None in (low, high), backend=backend)
    calibration_for = cache(partial(Calibration.load, as_paths(calibration or ())))
    report, summaries = Report("density", "misalignment"), []
    inputs = [first.path, (views.second or first).path, *as_paths(calibration or ())]
    with Results("stereo", out or default_folder(left, "stereo"), FILES, inputs, overwrite) as results:
        writer = SequenceWriter(results, first, videos=False, images=True)
        for frame, other in tracked(views, "matching", first.count, progress):
            frame = frame.named(keep_names)
            if calibration:
                own = calibration_for(other.shape[1::-1])
                image, other = own.rectified(frame.image, other)
                frame, rig, centre = replace(frame, image=image), own.rig, own.centre
                writer.write("rectified", frame, image)
            image, other = restorer.pair(frame.image, other) if restorer else (frame.image, other)
            if not smoothing:  # each pair of a folder is checked
                matcher.reset()
            try:
                match = matcher(image, other)
            except sn.InputError as error:
                raise sn.InputError(f"{first.path}, frame {frame.index}: {error}") from None
            writer.write("disparity", frame, match.disparity)
            writer.write("confidence", frame, match.confidence)
            if frame.index == 0:
                write_image(results.path(PREVIEW), np.hstack([image, colour_disparity(match.disparity, *match.range)]))
            if rig:
                depth = sn.depth_from_disparity(match.disparity, rig.focal, rig.baseline, rig.offset)
                writer.write("depth", frame, depth)
                if frame.index == 0:
                    cx, cy = (np.array(depth.shape[::-1]) - 1) / 2 if centre is None else centre
                    intrinsics = np.array([[rig.focal, 0, cx], [0, rig.focal, cy], [0, 0, 1]])
                    sn.save_surface(results.path(SURFACE), depth, image, intrinsics)
            summaries.append((match.density, match.misalignment, *match.range))
            after = sn.visibility(image, backend=backend) if restorer else None
            report.add(frame, sn.visibility(frame.image, backend=backend), after, *summaries[-1][:2])
        report.write(results)
    densities, misalignments, lows, highs = zip(*summaries)
    return report.summary(results) | {
        "density": statistics.fmean(densities),
        "range": [min(lows), max(highs)],
        "misalignment": statistics.fmean(misalignments),
        "layout": views.layout,
        "depth": rig is not None,
    }
