"""Matching rectified stereo images and videos."""

import math
import statistics
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import cv2
import numpy as np

import surreal_native as sn
from sofa_plugin.config.arguments import command
from sofa_plugin.config.streams import RIGHT
from sofa_plugin.io.colours import colour_disparity
from sofa_plugin.io.images import write_image
from sofa_plugin.io.listing import AnyPath, as_path
from sofa_plugin.processing.report import REPORT, Report, SequenceWriter
from sofa_plugin.processing.results import Results, default_folder
from sofa_plugin.processing.sequences import ImageSequence, InputFrame, tracked
from sofa_plugin.recording.layout import PREVIEW

SURFACE = "surface.ply"


@command
def match_stereo(
    left: AnyPath,
    right: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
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
    """Matches rectified stereo images or videos, as `surreal stereo` does.

    It writes `disparity/` as float32 TIFF, `preview.png` and `metrics.csv`. With `focal` and `baseline` it also writes
    `depth/`, and `surface.ply` of the first frame. A stereo recording knows its own range and intrinsics. For arrays in
    memory, use `surreal_native.match_stereo`.

    Args:
        left: an image, a folder of images or a video; or a stereo recording, which holds both views.
        right: the same, of the right view.
        out: the folder for the results; `out/LEFT-stereo` by default.
        min_disparity: of the farthest thing, in pixels; by default 0, or less if the first pair's views converge.
        max_disparity: of the nearest thing, in pixels.
        focal: the focal length, in pixels.
        baseline: the distance between the views. Depth gets its unit.
        offset: the right principal point minus the left one, in pixels; 0 by default.
        centre: the left principal point (x, y), in pixels; the middle by default.
        restore: restore both views first.
        smoothing: how much restoration keeps of past frames; by default 0.9 for videos and recordings, else 0.
        keep_names: name the results as the input's files, which may be named after patients, and not by number.
        overwrite: replace earlier results in the folder.
        backend: auto, cuda, cpu or python.
        progress: shows the progress, as `tqdm.tqdm` does.

    Returns:
        What `restore` returns, of the left view; and the `density` (the mean share of pixels that pass the left-right
        check), the `range` of disparities that was searched, and whether there is `depth`.

    Example:
        >>> import numpy as np
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> texture = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> Image.fromarray(texture).save("left.png")
        >>> Image.fromarray(np.roll(texture, -3, 1)).save("right.png")
        >>> sofa_plugin.match_stereo("left.png", "right.png", "result", max_disparity=8)["density"] > 0.9
        True
    """
    if centre is not None and np.shape(centre) != (2,):
        raise sn.InputError(f"centre must be (x, y) in pixels, got {centre!r}")
    first, second = open_views(left, right)
    low, high = min_disparity, max_disparity
    if first.recording and (rig := first.recording.manifest["stereo"]):
        (_, _, cx), (_, _, cy), _ = first.recording.manifest["camera"]["matrix"]
        centre = (cx, cy) if centre is None else centre
        focal = rig["focal"] if focal is None else focal
        baseline = rig["baseline"] if baseline is None else baseline
        offset = rig["offset"] if offset is None else offset
        if span := rig["disparity_range"]:
            low = math.floor(span[0]) - 2 if low is None else low
            high = math.ceil(span[1]) + 2 if high is None else high
    if (focal is None) != (baseline is None):
        raise sn.InputError(f"depth needs both --focal and --baseline, got {focal} and {baseline}")
    if high is None:
        raise sn.InputError("give --max-disparity: by how many pixels the nearest thing shifts between the views")
    restorer = sn.Restorer(first.smoothing if smoothing is None else smoothing, backend=backend) if restore else None
    names = ["disparity", "depth", SURFACE, PREVIEW, *REPORT]
    report = Report("density")
    densities = []
    folder = out or default_folder(left, "stereo")
    with Results("stereo", folder, names, [first.path, second.path], overwrite) as results:
        writer = SequenceWriter(results, first, videos=False, images=True)
        for frame, other in tracked(pairs(first, second), "matching", first.count, progress):
            frame = frame.named(keep_names)
            if low is None:
                low = least_disparity(frame.image, other.image)
            views = restorer.pair(frame.image, other.image) if restorer else (frame.image, other.image)
            match = sn.match_stereo(*views, high, low, backend=backend)
            writer.write("disparity", frame, match.disparity)
            if frame.index == 0:
                write_image(results.path(PREVIEW), np.hstack([views[0], colour_disparity(match.disparity, low, high)]))
            if focal is not None and baseline is not None:
                depth = sn.depth_from_disparity(match.disparity, focal, baseline, offset or 0)
                writer.write("depth", frame, depth)
                if frame.index == 0:
                    cx, cy = (np.array(depth.shape[::-1]) - 1) / 2 if centre is None else centre
                    intrinsics = np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]])
                    sn.save_surface(results.path(SURFACE), depth, views[0], intrinsics)
            densities.append(match.density)
            after = sn.visibility(views[0], backend=backend) if restorer else None
            report.add(frame, sn.visibility(frame.image, backend=backend), after, match.density)
        report.write(results)
    matched = {"density": statistics.fmean(densities), "range": [low, high], "depth": focal is not None}
    return report.summary(results) | matched


def open_views(left: AnyPath, right: AnyPath | None) -> tuple[ImageSequence, ImageSequence]:
    if right and as_path(right).resolve() == as_path(left).resolve():
        raise sn.InputError(f"the left and the right view are both {left}; a stereo recording is named once")
    first = ImageSequence(left)
    if right:
        return first, ImageSequence(right)
    if not (first.recording and first.recording.manifest["stereo"]):
        raise sn.InputError(f"{left} is no recording made with --stereo: name the right view too")
    return first, ImageSequence(left, f"stylized{RIGHT}")


def pairs(left: ImageSequence, right: ImageSequence) -> Iterator[tuple[InputFrame, InputFrame]]:
    unequal = sn.InputError(f"{left.path} and {right.path} do not have the same number of frames")
    if left.count and right.count and left.count != right.count:
        raise unequal
    if set(left.names) & set(right.names) and left.names != right.names:
        odd = min({*left.names} ^ {*right.names})
        raise sn.InputError(f"{left.path} and {right.path} do not pair up: only one has {odd}")
    for one, other in zip_longest(left, right):
        if one is None or other is None:
            raise unequal
        if one.image.shape != other.image.shape:
            raise sn.InputError(f"the left view {one.name} and the right view {other.name} differ in size")
        yield one, other


def least_disparity(left: sn.RGBImage, right: sn.RGBImage) -> int:
    """Where a search should start: at 0, unless the views converge, so that far corners shift the other way."""
    one, other = (cv2.cvtColor(view, cv2.COLOR_RGB2GRAY) for view in (left, right))
    corners = cv2.goodFeaturesToTrack(one, 1000, 0.01, max(one.shape) / 100)
    if corners is None:
        return 0
    there, found, _ = cv2.calcOpticalFlowPyrLK(one, other, corners, corners.copy(), maxLevel=4)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(other, one, there, there.copy(), maxLevel=4)
    shifts, missed = (corners - there)[:, 0], abs(back - corners)[:, 0].max(1)
    disparities = shifts[(found & returned).ravel().astype(bool) & (missed < 0.5) & (abs(shifts[:, 1]) < 0.5), 0]
    if np.count_nonzero(disparities < -0.5) < max(3, 0.02 * len(disparities)):
        return 0
    if disparities.max() < -0.5:
        raise sn.InputError("everything shifts the wrong way: swap left and right, or give --min-disparity")
    return math.floor(1.5 * np.percentile(disparities, 1)) - 2  # the farthest part may have no corner
