"""Dense stereo matching by cost-volume filtering (Hosni et al. 2013, as used by Luo et al. 2018)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.arrays import MAX_SIDE, as_pair, as_whole_number
from surreal_native.backend import Backend, implementation
from surreal_native.errors import InputError
from surreal_native.vision.restoration import Restorer

MAX_DISPARITIES = 1024


@dataclass(frozen=True, eq=False, repr=False)
class StereoMatch:
    disparity: NDArray[np.float32]  # (H, W) of the left view: x in the left view minus x in the right one
    consistent: NDArray[np.bool_]  # where the left-right check passed; the rest was filled in

    @property
    def density(self) -> float:
        """The share of pixels that were matched, not filled in."""
        return float(self.consistent.mean())


def match_stereo(
    left: ArrayLike,
    right: ArrayLike,
    max_disparity: int,
    min_disparity: int = 0,
    *,
    restore: bool = False,
    backend: Backend = "auto",
) -> StereoMatch:
    """Matches a rectified pair. Both ends of the range are searched, and either may be negative.

    With `restore`, both views are restored first, with the same curves.
    """
    left, right = as_pair(left, right)
    low = as_whole_number("min_disparity", min_disparity, -MAX_SIDE, MAX_SIDE)
    high = as_whole_number("max_disparity", max_disparity, -MAX_SIDE, MAX_SIDE)
    if high < low:
        raise InputError(f"max_disparity ({high}) is below min_disparity ({low})")
    if high - low >= MAX_DISPARITIES:
        raise InputError(
            f"at most {MAX_DISPARITIES} disparities are searched, not {high - low + 1}: shrink the pictures"
        )
    if restore:
        left, right = Restorer(backend=backend).pair(left, right)
    height, width = left.shape[:2]
    if height % 2 or width % 2:  # the filter works on 2×2 blocks
        left, right = (np.pad(view, ((0, height % 2), (0, width % 2), (0, 0)), "edge") for view in (left, right))
    maps = implementation(backend, "stereo").match_stereo(left, right, low, high)
    return StereoMatch(*(np.ascontiguousarray(values[:height, :width]) for values in maps))


def disparity(
    left: ArrayLike,
    right: ArrayLike,
    max_disparity: int,
    min_disparity: int = 0,
    *,
    restore: bool = False,
    backend: Backend = "auto",
) -> NDArray[np.float32]:
    """The left view's dense, sub-pixel disparity map: `match_stereo(...).disparity`."""
    return match_stereo(left, right, max_disparity, min_disparity, restore=restore, backend=backend).disparity
