"""Smoke and haze as a veil: I = J + v × (airlight − J). Finds v in a survey, follows it in video, and makes one."""

import math
from typing import Any

import cv2
import numpy as np

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.backend.choice import Backend, kernels
from surreal_native.vision.planes_python import gaussian
from surreal_native.vision.survey import Survey, resized

AIRLIGHT = 220
THICKEST = 0.75
POOL = 5  # the veil has a cell for so many of the thumbnail's, each way
DOUBTFUL = (24, 33)  # from the highest floor of a clear frame to the lowest under a veil
RISE = (10, 22)  # likewise, of a place's darkest level over its recent past
MEMORY = 0.995  # of the clear view, from frame to frame while the scene stays


def smoothstep(value: float | Floats, ends: tuple[float, float]) -> Floats:
    share = np.clip((value - ends[0]) / (ends[1] - ends[0]), 0, 1)
    return share * share * (3 - 2 * share)


def floor_of(survey: Survey, red: float) -> float:
    """How grey the field's darkest places are. White sclera and steel do not raise it; a veil over all of it does.

    Pale tissue's darkest places are still red, for which they count as less grey, by at most so many levels.
    """
    darkest, chroma = survey.darkest[::2, ::2], survey.chroma[::2, ::2]
    redness = survey.colours[0, ::2, ::2] - survey.colours[1, ::2, ::2]
    # Pure black, with no dark beside it, is drawn over the image.
    black = cv2.dilate((darkest + chroma <= survey.black).view(np.uint8), np.ones((3, 3)))
    greys = (darkest - np.clip(0.5 * redness, 0, red))[survey.field[::2, ::2] > black]
    return float(np.partition(greys, len(greys) // 500)[len(greys) // 500]) if greys.size else 0.0


def pooled(survey: Survey) -> tuple[Floats, Floats, Floats]:
    """For each cell of the veil: the darkest channel's least value, the mean chroma, and 1 if it is in the field."""
    shape = tuple(max(length // POOL, 1) for length in survey.field.shape)
    least: Any = cv2.resize(
        cv2.erode(survey.darkest, np.ones((POOL, POOL))), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
    )
    return (
        least,
        resized(survey.chroma, shape),
        (resized(survey.field.astype(np.float32), shape) > 0.9).astype(np.float32),
    )


def spread(values: Floats, inside: Floats, sigma: float) -> Floats:
    """A blur of what is inside the field, which reaches a little beyond it."""
    return gaussian(values * inside, sigma) / (gaussian(inside, sigma) + 1e-6)


def dark_channel_veil(survey: Survey) -> Floats:
    """After He, Sun and Tang 2009, but tissue has grey of its own, and what is far above the floor is pale tissue."""
    least, chroma, inside = pooled(survey)
    greys, floor = least - 0.3 * chroma, floor_of(survey, 8)
    typical = float(np.average(greys, weights=inside + 1e-9))
    most = floor + 0.25 * (typical - floor) + 34 * max(1 - floor / AIRLIGHT, 0) ** 2
    levels = np.minimum(spread(np.minimum(greys - 6, most), inside, 1), least + 4)
    return np.clip(levels / AIRLIGHT, 0, THICKEST)


def presence(survey: Survey) -> float:
    """From 0 to 1. A frame of one colour is a wall, for all that can be told."""
    has_content = smoothstep(float(cv2.meanStdDev(survey.luma, mask=survey.field)[1][0, 0]), (0.5, 2))
    return float(smoothstep(floor_of(survey, 18), DOUBTFUL) * has_content)


def find_veil(survey: Survey) -> Floats | None:
    """In a single image; None if it is clear."""
    sure = presence(survey)
    return sure * dark_channel_veil(survey) if sure else None


class VeilTracker:
    """Follows the veil in one view of a video. There it also sees a plume, as a place that has turned grey."""

    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._last: Floats = np.zeros(0)  # the structure of the frame before
        self._clear: Floats = np.zeros(0)  # the darkest level and the chroma of each place, without smoke
        self._veil: Floats = np.zeros(0)
        self._sure = 0.0

    def __call__(self, survey: Survey) -> Floats | None:
        sure = presence(survey)
        if not self._smoothing:
            return sure * dark_channel_veil(survey) if sure else None
        least, chroma, inside = pooled(survey)
        same = self._likeness(resized(survey.luma, least.shape))
        kept = same * self._smoothing
        self._sure = sure + (self._sure - sure) * kept * (1 if sure < self._sure else 0.6)
        veil = self._plume(np.stack([spread(x, inside, 1.5) for x in (least, chroma)]), same) * (inside > 0)
        if self._sure > 0.01:
            veil = np.maximum(veil, self._sure * dark_channel_veil(survey))
        # Smoke moves, so the veil itself has a short memory.
        self._veil = veil + 0.5 * kept * (resized(self._veil, veil.shape) - veil) if kept else veil
        return self._veil if self._veil.max() > 0.004 else None

    def _likeness(self, luma: Floats) -> float:
        """1 while the scene stays, and 0 at a cut or in a quick move."""
        last, self._last = self._last, luma - gaussian(luma, 2)
        if not last.size:
            return 0.0
        last = resized(last, luma.shape)
        sizes = math.sqrt(float((last**2).sum() * (self._last**2).sum())) + 1e-9
        return float(smoothstep(float((last * self._last).sum()) / sizes, (0.6, 0.85)))

    def _plume(self, now: Floats, same: float) -> Floats:
        """More light raises the chroma too, and what has only moved was near by: neither is smoke."""
        clear = np.stack([resized(x, now.shape[1:]) for x in self._clear]) if same else now
        near = np.ones((7, 7))
        rise, before = now[0] - cv2.dilate(clear[0], near), cv2.erode(clear[1], near)
        sure = smoothstep(rise, RISE) * smoothstep(before / (now[1] + 1), (0.8, 0.95))
        # The memory of the clear view takes what is darker at once, and keeps out of the smoke.
        keep = np.where(now[0] < clear[0], 0.5, MEMORY if sure.any() else 0.97) * same
        self._clear = (now + keep * (clear - now)).astype(np.float32)
        reach = gaussian(np.asarray(cv2.dilate(sure, near), np.float32), 2)
        return np.clip(reach * (now[0] - clear[0]) / np.maximum(AIRLIGHT - clear[0], 30), 0, THICKEST)


def factor_for(frame: RGBImage) -> int:
    """Of the frame's size over that of a map of its veil."""
    return max(min(frame.shape[:2]) // 48, 2)


def remove_veil(frame: RGBImage, survey: Survey, veil: Floats, backend: Backend) -> RGBImage:
    factor = factor_for(frame)
    rows, columns = (-(-length // factor) for length in frame.shape[:2])
    top, left, height, width = survey.box
    down = ((np.arange(rows) + 0.5) * factor - top) / height * veil.shape[0] - 0.5
    across = ((np.arange(columns) + 0.5) * factor - left) / width * veil.shape[1] - 0.5
    x, y = np.meshgrid(across.astype(np.float32), down.astype(np.float32))
    shares: Any = cv2.remap(veil.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    mix = kernels(backend, "vision.survey_python").mix_veil
    return mix(frame, -shares / (1 - shares), factor, AIRLIGHT, 3 * survey.noise(None))


def billows(rows: int, columns: int, seed: int, time: float) -> Floats:
    """From 0 to 1: waves of many lengths, which drift with one wind and bend each other."""
    rng = np.random.default_rng([seed, 7])
    y, x = np.ogrid[:rows, :columns]
    wind = 0.12 * np.exp(2j * np.pi * rng.random())  # heights of the image a second
    place = (x + 1j * y) / rows - wind * time

    def waves(place: Floats, lengths: Floats) -> Floats:
        turns, offsets, rates = rng.uniform(0, math.tau, (3, len(lengths), 1, 1))
        along = (place * np.exp(1j * turns)).real / lengths[:, None, None]
        heights = np.sin((math.tau * along + (offsets + 0.2 * (rates - math.pi) * time) % math.tau).astype(np.float32))
        return np.einsum("k,kyx->yx", lengths / np.linalg.norm(lengths), heights)

    bent = place + 0.07 * (waves(place, np.array([0.9, 0.6, 0.4])) + 1j * waves(place, np.array([0.9, 0.6, 0.4])))
    return 0.5 + 0.5 * np.tanh(waves(bent, np.geomspace(1.6, 0.16, 9)))


def add_veil(frame: RGBImage, smoke: float, fog: float, seed: int, time: float, backend: Backend) -> RGBImage:
    """Smoke drifts. Fog stays on the lens, and is thickest in its middle."""
    factor = factor_for(frame)
    rows, columns = (-(-length // factor) for length in frame.shape[:2])
    passed = np.ones((rows, columns))
    if smoke:
        passed *= 1 - smoke * (0.25 + 0.75 * billows(rows, columns, seed, time))
    if fog:
        y, x = np.ogrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
        passed *= 1 - fog * (0.45 + 0.25 * np.exp(-2 * (x**2 + y**2)) + 0.15 * billows(rows, columns, seed + 1, 0))
    return kernels(backend, "vision.survey_python").mix_veil(
        frame, (1 - passed).astype(np.float32), factor, AIRLIGHT, 0
    )
