"""Stereo matching: the fallback, and the reference for cpp/vision/matching.cpp and stereo.cpp."""

from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.vision.guided_python import LocalModel, apply

BLOCK, RADIUS = 2, 3  # the guided filter's windows are 7×7 blocks of 2×2 pixels
EPS = 2  # its guide is in bytes
OUT_OF_VIEW = 198  # three quarters of the highest cost
JUMP = 1.5  # between neighbours, more than this is the border of an object
RAMP_LENGTH = 40
MEDIAN_OFFSETS = range(-12, 13, 4)
MEDIAN_SPACE, MEDIAN_COLOUR = 12, 0.1 * 255


def match_stereo(left: RGBImage, right: RGBImage, low: int, high: int) -> tuple[Floats, NDArray[np.bool_]]:
    whole, fine = best_matches(left, right, 1, low, high)
    others = best_matches(right, left, -1, low, high)

    there = np.arange(left.shape[1]) - whole
    in_view = (there >= 0) & (there < left.shape[1])
    other_whole, other_fine = (np.take_along_axis(other, there * in_view, 1) for other in others)
    consistent = in_view & ((other_whole == whole) | (abs(other_fine - fine) <= 0.5))

    filled = np.array([fill(*row, low, high) for row in zip(fine, consistent)], np.float32)
    at_borders = cv2.morphologyEx(filled, cv2.MORPH_GRADIENT, np.ones((3, 3))) > JUMP
    cleaned = weighted_median(left, filled, at_borders | ~consistent)
    return np.asarray(cv2.medianBlur(cleaned, 3), np.float32), consistent


def features(frame: RGBImage) -> NDArray[Any]:
    """Colour, both gradients of luma in quarter levels, and the census of a 3×5 window: (6, H, W)."""
    height, width = frame.shape[:2]
    padded = np.pad((frame @ np.array([77, 150, 29]) + 32) >> 6, ((2, 2), (1, 1)), "edge")

    def luma(dy: int, dx: int) -> NDArray[Any]:
        return padded[2 + dy :, 1 + dx :][:height, :width]

    census = sum((luma(*at) < luma(0, 0)) << bit for bit, at in enumerate(product(range(-2, 3), range(-1, 2))))
    return np.array([*frame.transpose(2, 0, 1), luma(0, 1) - luma(0, -1), luma(1, 0) - luma(-1, 0), census], np.int16)


def costs(own: NDArray[Any], other: NDArray[Any], shift: int) -> Floats:
    """Each term is capped, so that an occluded pixel cannot outvote its window."""
    other = np.roll(other, shift, 2)
    apart = abs(own - other)
    terms = [apart[:3].sum(0), apart[3], apart[4], np.bitwise_count(own[5] ^ other[5])]
    cost = sum(weight * np.minimum(term, cap) for term, weight, cap in zip(terms, (2, 11, 4, 6), (21, 10, 10, 12)))
    there = np.arange(own.shape[2]) - shift
    return np.where((there >= 0) & (there < own.shape[2]), cost, OUT_OF_VIEW).astype(np.float32)


def best_matches(view: RGBImage, other_view: RGBImage, sign: int, low: int, high: int) -> tuple[NDArray[Any], Floats]:
    """Each pixel's disparity of the lowest filtered cost, whole and to a fraction. The volume is never in memory."""
    own, other = features(view), features(other_view)
    guide = view.astype(np.float32)
    model = LocalModel(guide, RADIUS, EPS, BLOCK)
    whole = np.full(view.shape[:2], low)
    previous: Floats = np.full_like(guide[..., 0], 1e30)
    lowest = previous.copy()
    before, after = previous.copy(), previous.copy()  # the costs on both sides of the lowest
    for d in range(low, high + 1):
        cost = apply(model.fit(costs(own, other, sign * d)).repeat(BLOCK, 0).repeat(BLOCK, 1), guide)
        np.copyto(after, cost, where=whole == d - 1)
        better = cost < lowest
        before[better] = previous[better]
        lowest[better] = cost[better]
        whole[better] = d
        previous = cost
    # The costs near the lowest form a V, whose tip lies between the whole disparities.
    rise = np.maximum(before, after) - lowest
    tip = (before - after) / (2 * rise.clip(1e-3))
    return whole, np.where((whole > low) & (whole < high), whole + tip, whole).astype(np.float32)


def fill(found: Floats, consistent: NDArray[np.bool_], low: int, high: int) -> Floats:
    """One row. A gap is mostly an occlusion, so it takes the farther of its two sides."""
    known, columns = np.flatnonzero(consistent), np.arange(len(found))
    if not known.size:
        return found
    before = known.take(np.searchsorted(known, columns, "right") - 1, mode="clip")
    after = known.take(np.searchsorted(known, columns), mode="clip")
    filled = np.minimum(found[before], found[after])
    # What the other view cannot see at the image's border continues the surface beside it.
    for ramp, outside in ((known, columns < known[0]), (known[::-1], columns > known[-1])):
        ramp = ramp[abs(ramp - ramp[0]) < RAMP_LENGTH]
        steps: Floats = np.diff(found[ramp])
        jumps = np.flatnonzero(abs(steps) > JUMP)
        ramp = ramp[: jumps[0] + 1] if jumps.size else ramp
        if len(ramp) >= RAMP_LENGTH // 2:
            slope, intercept = np.polyfit(ramp, found[ramp], 1)
            filled[outside] = (slope * columns[outside] + intercept).clip(low, high)
    return filled


def weighted_median(frame: RGBImage, values: Floats, where: NDArray[np.bool_]) -> Floats:
    """Of 7×7 samples around each chosen pixel, which count the more the nearer they are in place and colour."""
    dy, dx = np.array(list(product(MEDIAN_OFFSETS, repeat=2))).T
    result = values.copy()
    for y, row in enumerate(where):
        xs = np.flatnonzero(row)
        around = (y + dy).clip(0, len(where) - 1), (xs[:, None] + dx).clip(0, len(row) - 1)
        colour = ((frame[around] - frame[y, xs, None].astype(float)) ** 2).sum(2)
        distance = colour / MEDIAN_COLOUR**2 + (dx**2 + dy**2) / MEDIAN_SPACE**2
        weights = np.maximum(1 - distance / 16, 0) ** 16  # nearly exp(-distance)
        order = values[around].argsort(1)
        so_far = np.take_along_axis(weights, order, 1).cumsum(1)
        result[y, xs] = np.sort(values[around], 1)[np.arange(len(xs)), (so_far < so_far[:, -1:] / 2).sum(1)]
    return result
