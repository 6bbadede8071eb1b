"""Dense stereo matching by cost-volume filtering (Hosni et al. 2013, as used by Luo et al. 2018)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import (
    MAX_SIDE,
    Floats,
    RGBImage,
    as_array,
    as_frame,
    as_number,
    as_pair,
    as_whole_number,
    like,
    placed,
)
from surreal_native.backend.choice import Backend, choose
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import resampled
from surreal_native.errors import InputError
from surreal_native.vision.optics import Optics
from surreal_native.vision.pairing import (
    NEGLIGIBLE,
    SWAPPED,
    aligned,
    confidence_of,
    extent_of,
    find_pairing,
    match_on_host,
    match_views,
)
from surreal_native.vision.planes_python import gaussian
from surreal_native.vision.restoration import Restorer
from surreal_native.vision.survey import BLACK, Survey

MAX_DISPARITIES = 1024


@dataclass(frozen=True, eq=False, repr=False)
class StereoMatch:
    """What `match_stereo` finds. Report the density beside an error, since filling makes any map dense.

    Attributes:
        disparity: float32 (H, W), for each pixel of the left view: its x there minus its x in the right one, in pixels.
        consistent: bool (H, W), true where the left-right check passed. The rest was filled in.
        range: the least and the largest disparity that were searched.
        misalignment: by how many pixels the right view was found out of line, as the root mean square over the image.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> left = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> right = np.roll(left, -3, axis=1)
        >>> match = sn.match_stereo(left, right, max_disparity=8)
        >>> match.disparity.shape, match.density > 0.9
        ((48, 64), True)
    """

    disparity: NDArray[np.float32]
    consistent: NDArray[np.bool_]
    range: tuple[int, int] = (0, 0)
    misalignment: float = 0.0
    _left: RGBImage | None = None

    @cached_property
    def confidence(self) -> NDArray[np.float32]:
        """float32 (H, W), from 0 to 1: high where a smooth surface passed the left-right check. It is on the host."""
        found, consistent = (np.asarray(as_array(values)) for values in (self.disparity, self.consistent))
        lit = (
            True
            if self._left is None
            else cv2.inRange(np.asarray(self._left), np.zeros(3), np.full(3, float(BLACK))) == 0
        )
        return confidence_of(found, consistent & lit)

    @property
    def density(self) -> float:
        """The share of pixels that were matched, not filled in."""
        return float(np.asarray(as_array(self.consistent)).mean())


class StereoMatcher:
    """Matches the pairs of a video in turn, as `match_stereo` does one, and keeps the disparity steady.

    Where the left view has not changed, a pixel's disparity is averaged with its past, by their confidence. What moves
    is not smoothed, so it leaves no trail.

    Args:
        max_disparity: the largest disparity that is searched, in pixels. By default it is found for each pair.
        min_disparity: the smallest, likewise.
        smoothing: how much of the past is kept from frame to frame, from 0 (no memory) to 1.
        align: whether a small shift, roll or zoom of the right view is looked for and taken back.
        check: whether the first views with any detail are refused if they are swapped, or are no pair.
        backend: where it runs; see `Backend`.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> left = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> matcher = sn.StereoMatcher()
        >>> [round(float(np.median(matcher(left, np.roll(left, -3, axis=1)).disparity))) for _ in range(2)]
        [3, 3]
    """

    def __init__(
        self,
        max_disparity: int | None = None,
        min_disparity: int | None = None,
        smoothing: float = 0.9,
        *,
        align: bool = True,
        check: bool = True,
        backend: Backend = "auto",
    ) -> None:
        self._low, self._high = (
            None if value is None else as_whole_number(name, value, -MAX_SIDE, MAX_SIDE)
            for name, value in (("min_disparity", min_disparity), ("max_disparity", max_disparity))
        )
        self.smoothing = as_number("smoothing", smoothing, 0, 1)
        self.backend: Backend = choose(backend)
        self._align, self._check = align, check
        self._size: tuple[int, ...] = ()
        self.reset()

    def reset(self) -> None:
        """Forgets past frames: call it at a cut."""
        self._range: tuple[int, int] | None = None
        self._misalignment: Floats = np.zeros(4)
        self._past: tuple[Floats, Floats, Floats] | None = None  # the left view's luma, the disparity, and its weight

    @follows_input
    def __call__(self, left: ArrayLike, right: ArrayLike) -> StereoMatch:
        """Matches the next pair.

        Args:
            left: the left view, a uint8 (H, W, 3) RGB image.
            right: the right view, of the same size.

        Returns:
            The left view's disparity, as `match_stereo` gives it.
        """
        one, other = as_pair(left, right, self.backend)
        if one.shape != self._size:
            self.reset()
            self._size = one.shape
        if self._align or self._check or None in (self._low, self._high):
            self._pair_up(np.asarray(one), np.asarray(other))
        low, high = self._range_now()
        extent = extent_of(self._misalignment, one.shape)
        if self._align and extent > NEGLIGIBLE:
            other = as_frame(aligned(np.asarray(other), self._misalignment), self.backend)
        match = match_halved if is_noisy(one, self.backend) else match_views
        found, consistent = match(one, other, low, high, self.backend)
        if self.smoothing:
            found = placed(
                self._steadied(np.asarray(one), np.asarray(found), np.asarray(consistent)), np.float32, self.backend
            )
        return StereoMatch(like(left, found), like(left, consistent), (low, high), extent, one)

    def _pair_up(self, left: RGBImage, right: RGBImage) -> None:
        pairing = find_pairing(left, right, self.backend)
        converging = pairing.fault == SWAPPED and (self._low or 0) < 0
        if self._check and pairing.fault and self._range is None and not converging:
            raise InputError(pairing.fault)
        if pairing.range:
            kept = self.smoothing if self._range else 0
            self._misalignment = pairing.misalignment + kept * (self._misalignment - pairing.misalignment)
            low, high = pairing.range
            if self._range and kept:  # it widens at once, and narrows slowly
                low, high = min(low, self._range[0] + 1), max(high, self._range[1] - 1)
            self._range = low, high

    def _range_now(self) -> tuple[int, int]:
        low, high = self._range or (0, min(self._size[1] // 8 + 1, MAX_DISPARITIES - 1))
        if self._high is not None:
            low, high = min(low, self._high), self._high
        if self._low is not None:
            low, high = self._low, high if self._high is not None else max(high, self._low)
        if high < low:
            raise InputError(f"max_disparity must be at least min_disparity ({low}), got {high}")
        if high - low >= MAX_DISPARITIES:
            raise InputError(
                f"the range must be at most {MAX_DISPARITIES} disparities, got {high - low + 1}: downscale the views"
            )
        return low, high

    def _steadied(self, left: RGBImage, found: Floats, consistent: NDArray[np.bool_]) -> Floats:
        luma: Any = cv2.blur(cv2.cvtColor(left, cv2.COLOR_RGB2GRAY).astype(np.float32), (5, 5))
        weight = confidence_of(found, consistent) + 0.02
        if self._past:
            last_luma, last, last_weight = self._past
            change = cv2.blur(abs(luma - last_luma), (9, 9))
            kept = self.smoothing * last_weight * np.clip(2.5 - change / 0.7, 0, 1)
            kept /= 1 + (weight * (found - last)) ** 2  # a sure match that differs much is news
            weight = weight + kept
            found = found + kept / weight * (last - found)
        self._past = luma, found.copy(), weight
        return found


def is_noisy(view: RGBImage, backend: Backend) -> bool:
    """Whether noise drowns its finest detail."""
    if min(view.shape[:2]) < 200:
        return False
    survey = Survey.of(view, backend)
    detail = abs(survey.luma - gaussian(survey.luma, 1.5))[(survey.field > 0) & (survey.luma > 30)]
    return bool(detail.size) and survey.noise(None) > max(1.5, 0.85 * float(np.median(detail)))


def match_halved(
    left: RGBImage, right: RGBImage, low: int, high: int, backend: Backend
) -> tuple[Floats, NDArray[np.bool_]]:
    """At half the size the noise is a fifth, and the windows are twice as wide. Only drowned detail is lost."""
    height, width = left.shape[:2]
    smooth = (Optics(blur=1.2)(view, backend=backend) for view in (left, right))
    halves = (np.asarray(resampled(view, (height + 1) // 2, (width + 1) // 2, 2)) for view in smooth)
    # Faint texture then counts for more in the costs, and the lighting for less.
    one, other = (np.asarray(cv2.addWeighted(view, 1.5, cv2.blur(view, (13, 13)), -1, 50), np.uint8) for view in halves)
    found, consistent = match_on_host(one, other, low // 2, -(-high // 2), backend)
    found = np.asarray(cv2.medianBlur(2 * found, 5), np.float32).clip(low, high)

    def enlarged(plane: NDArray[Any], interpolation: int) -> NDArray[Any]:
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(plane, np.eye(2, 3) / 2, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)

    between, nearest = enlarged(found, cv2.INTER_LINEAR), enlarged(found, cv2.INTER_NEAREST)
    found = np.where(abs(between - nearest) < 1, between, nearest)  # nothing lies between two objects
    consistent = enlarged(consistent.view(np.uint8), cv2.INTER_NEAREST).view(bool)
    return placed(found, np.float32, backend), placed(consistent, bool, backend)


@follows_input
def match_stereo(
    left: ArrayLike,
    right: ArrayLike,
    max_disparity: int | None = None,
    min_disparity: int | None = None,
    *,
    restore: bool = False,
    align: bool = True,
    backend: Backend = "auto",
) -> StereoMatch:
    """Matches a stereo pair by cost-volume filtering (Hosni et al. 2013). For a video, use a `StereoMatcher`.

    The cost adds capped differences of colour, of both gradients and of a census. Each disparity's costs go through
    the guided filter, and the lowest wins. Pixels that fail the left-right check are filled in from the farther of
    their neighbours. Noisy views are matched at half their size. Time grows with the range; memory does not.

    Args:
        left: the left view, a uint8 (H, W, 3) RGB image.
        right: the right view, of the same size. A point must lie in nearly the same row of both.
        max_disparity: the largest disparity that is searched, in pixels. By default it is found.
        min_disparity: the smallest; by default 0 with a `max_disparity`, and otherwise found. Either may be negative,
            and the range holds at most 1,024 disparities.
        restore: whether both views are restored first, with the same curves.
        align: whether a small shift, roll or zoom of the right view is looked for and taken back.
        backend: where it runs; see `Backend`.

    Returns:
        The left view's dense, sub-pixel disparity, and how sure it is.

    Raises:
        InputError: if no `max_disparity` is given, and the views are swapped or are no pair.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> left = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> right = np.roll(left, -3, axis=1)
        >>> match = sn.match_stereo(left, right)
        >>> round(float(np.median(match.disparity[match.confidence > 0.5])))
        3
    """
    if max_disparity is not None and min_disparity is None:
        min_disparity = 0
    matcher = StereoMatcher(max_disparity, min_disparity, 0, align=align, check=max_disparity is None, backend=backend)
    return matcher(*Restorer(backend=backend).pair(left, right)) if restore else matcher(left, right)


def disparity(
    left: ArrayLike,
    right: ArrayLike,
    max_disparity: int | None = None,
    min_disparity: int | None = None,
    *,
    restore: bool = False,
    align: bool = True,
    backend: Backend = "auto",
) -> NDArray[np.float32]:
    """Gives only the disparity map of `match_stereo`.

    Args:
        left: the left view, a uint8 (H, W, 3) RGB image.
        right: the right view, of the same size. A point must lie in nearly the same row of both.
        max_disparity: the largest disparity that is searched, in pixels. By default it is found.
        min_disparity: the smallest; by default 0 with a `max_disparity`, and otherwise found. Either may be negative,
            and the range holds at most 1,024 disparities.
        restore: whether both views are restored first, with the same curves.
        align: whether a small shift, roll or zoom of the right view is looked for and taken back.
        backend: where it runs; see `Backend`.

    Returns:
        float32 (H, W), for each pixel of the left view: its x there minus its x in the right one, in pixels.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> left = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> right = np.roll(left, -3, axis=1)
        >>> round(float(np.median(sn.disparity(left, right, max_disparity=8))))
        3
    """
    return match_stereo(
        left, right, max_disparity, min_disparity, restore=restore, align=align, backend=backend
    ).disparity
