"""How two views lie to each other: whether they are a stereo pair, their misalignment, and the range of disparities.

That is found on thumbnails and from 150 points, on the host.
"""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, RGBImage, as_pair
from surreal_native.backend.choice import Backend, choose, kernels
from surreal_native.backend.pixels import resampled

WIDTH = 160  # of the thumbnails, about
FARTHEST = 0.35  # the largest disparity that is looked for, as a share of the width
ROWS_APART = (0, 1, -1, 2, -2, 3, -3, 4, -4)  # of the thumbnails, in the order in which they are tried
FEWEST_POINTS = 12
NEGLIGIBLE = 0.25  # pixels of misalignment
UNRELATED = "these views are no stereo pair, or are too far out of line: few points of one are found in the other"
IDENTICAL = "the two views are the same image"
SWAPPED = "everything shifts the wrong way: swap the views (--swap) or, if they converge, give --min-disparity"


@dataclass(frozen=True)
class Pairing:
    """`fault` says why the views cannot be matched as they are given, and is otherwise empty."""

    range: tuple[int, int] | None  # None if no point was found
    misalignment: Floats  # how much lower the right view has a point, as the factors of `terms`
    fault: str = ""


def terms(x: Floats, y: Floats, shape: tuple[int, ...]) -> tuple[Any, ...]:
    """A shift, a roll, a zoom and a keystone, in heights from the middle."""
    x, y = (x - (shape[1] - 1) / 2) / shape[0], (y - (shape[0] - 1) / 2) / shape[0]
    return np.ones_like(x), x, y, x * y


def extent_of(misalignment: Floats, shape: tuple[int, ...]) -> float:
    """In pixels: the root mean square over the image."""
    x, y = np.meshgrid(np.linspace(0, shape[1] - 1, 9), np.linspace(0, shape[0] - 1, 9))
    return float(np.sqrt(np.mean(np.tensordot(misalignment, terms(x, y, shape), 1) ** 2)))


def aligned(right: RGBImage, misalignment: Floats) -> RGBImage:
    """A roll and a zoom also move points sideways, which is taken back too."""
    y, x = (places.astype(np.float32) for places in np.ogrid[: right.shape[0], : right.shape[1]])
    shift, roll, zoom, keystone = misalignment.tolist()
    _, across, down, _ = terms(x, y, right.shape)
    places = (x + zoom * across) - roll * down, (y + shift + zoom * down) + (roll + keystone * down) * across
    return np.asarray(cv2.remap(right, *places, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def confidence_of(disparity: Floats, consistent: NDArray[np.bool_]) -> NDArray[np.float32]:
    """High where the neighbours passed the left-right check too, and lie on one smooth surface."""
    roughness = cv2.blur(abs(disparity - cv2.blur(disparity, (9, 9))), (9, 9))
    passed = consistent.astype(np.float32)
    return np.asarray(
        (0.5 + passed / 2) * cv2.blur(passed, (9, 9)).clip(0, 1) / (1 + (roughness / 0.3) ** 2), np.float32
    )


def match_views(
    left: RGBImage, right: RGBImage, low: int, high: int, backend: Backend
) -> tuple[Floats, NDArray[np.bool_]]:
    height, width = left.shape[:2]
    # The filter's blocks are 2×2.
    left, right = (resampled(view, height + height % 2, width + width % 2, 1) for view in (left, right))
    found, consistent = kernels(backend, "vision.stereo_python").match_stereo(left, right, low, high)
    return resampled(found, height, width, 1), resampled(consistent, height, width, 1)


def match_on_host(
    left: RGBImage, right: RGBImage, low: int, high: int, backend: Backend
) -> tuple[Floats, NDArray[np.bool_]]:
    backend = choose(backend)
    found, consistent = match_views(*as_pair(left, right, backend), low, high, backend)
    return np.asarray(found), np.asarray(consistent)


def find_pairing(left: RGBImage, right: RGBImage, backend: Backend) -> Pairing:
    factor = max(round(left.shape[1] / WIDTH), 1)
    rows, columns = (length // (2 * factor) * 2 for length in left.shape[:2])
    blank = Pairing(None, np.zeros(4))
    if min(rows, columns) < 16:
        return blank
    one, other = (
        np.asarray(
            cv2.resize(view[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA),
            np.uint8,
        )
        for view in (left, right)
    )
    grey = cv2.cvtColor(one, cv2.COLOR_RGB2GRAY)
    # The edge of a black border is not in the scene.
    inside = cv2.erode((grey > 3).view(np.uint8), np.ones((7, 7)))
    textured = inside & (cv2.cornerMinEigenVal(grey, 5) > 3e-6)
    corners = cv2.goodFeaturesToTrack(grey, 150, 1e-4, 5, mask=textured, blockSize=5)
    if corners is None or len(corners) < FEWEST_POINTS:
        return blank
    x, y = corners[:, 0].astype(int).T
    points: Any = (corners[:, 0] + 0.5) * factor - 0.5
    # The two cameras may be exposed differently.
    gain = float(one.mean() + 1) / float(other.mean() + 1)
    other = np.asarray(cv2.convertScaleAbs(other, alpha=gain), np.uint8)
    greys: list[Any] = [cv2.cvtColor(view, cv2.COLOR_RGB2GRAY) for view in (left, right)]
    greys[1] = cv2.convertScaleAbs(greys[1], alpha=gain)
    reach, best = round(FARTHEST * columns), None
    for apart in ROWS_APART:
        disparity, consistent = match_on_host(one, np.roll(other, -apart, 0), -reach, reach, backend)
        guesses = points + factor * np.column_stack([-disparity[y, x], np.full(len(x), apart)])
        misalignment, shifts = fit_misalignment(*track(greys[0], greys[1], points, guesses), left.shape)
        if best is None or len(shifts) > len(best[1]):
            best = misalignment, shifts, disparity, consistent
        if len(shifts) > 0.5 * len(points) and abs(misalignment[0] / factor - apart) < 0.6:
            best = misalignment, shifts, disparity, consistent
            break
    assert best
    misalignment, shifts, disparity, consistent = best
    if len(shifts) < max(FEWEST_POINTS // 2, 0.15 * len(points)):
        return Pairing(None, blank.misalignment, UNRELATED)
    sure = factor * disparity[(confidence_of(disparity, consistent) > 0.5) & (textured > 0)]
    low, high = np.percentile(shifts, [1, 99])
    fault = IDENTICAL if np.percentile(abs(shifts), 90) < 0.05 else SWAPPED if high < -0.5 else ""
    if sure.size:
        low, high = min(low, np.percentile(sure, 0.5)), max(high, np.percentile(sure, 99.5))
    margin = 2 + factor / 2 + 0.2 * (high - low)  # for what is too thin or too plain to be sure of
    return Pairing((math.floor(low - margin), math.ceil(high + margin)), misalignment, fault)


def track(left: Floats, right: Floats, points: Floats, guesses: Floats) -> tuple[Floats, Floats]:
    """The points whose surroundings are found in the other view, and where."""
    window = (max(2 * round(left.shape[1] / 100) + 1, 11),) * 2
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        left,
        right,
        points.astype(np.float32),
        guesses.astype(np.float32),
        winSize=window,
        maxLevel=1,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    points, found = points[status[:, 0] > 0], found[status[:, 0] > 0]
    if not len(points):
        return points, points
    patches = np.array(
        [
            [cv2.getRectSubPix(view, window, at) for at in places.tolist()]
            for view, places in ((left, points), (right, found))
        ],
        np.float32,
    )
    patches -= patches.mean((2, 3), keepdims=True)
    products = np.einsum("apyx,bpyx->abp", patches, patches)
    alike = products[0, 1] > 0.6 * np.sqrt(products[0, 0] * products[1, 1])
    return points[alike], found[alike]


def fit_misalignment(points: Floats, found: Floats, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
    """By reweighted least squares. Also returns the disparities of the points that agree with it."""
    if len(points) < FEWEST_POINTS // 2:
        return np.zeros(4), np.zeros(0)
    design, lower = np.column_stack(terms(points[:, 0], points[:, 1], shape)), found[:, 1] - points[:, 1]
    factors = np.array([np.median(lower), 0, 0, 0])
    for scale in (4, 2, 1, 0.5, 0.3, 0.3):
        weighted = design.T / (1 + ((lower - design @ factors) / scale) ** 2) ** 2
        factors = np.linalg.solve(weighted @ design + np.diag([1e-6, 0.02, 0.02, 0.02]), weighted @ lower)
    agree = abs(lower - design @ factors) < max(0.5, shape[1] / 1500)
    sideways = design[:, 1:3] @ [factors[2], -factors[1]]
    return factors, (points[:, 0] - found[:, 0] + sideways)[agree]
