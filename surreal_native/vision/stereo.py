"""Dense stereo matching by cost-volume filtering (Hosni et al. 2013, as used by Luo et al. 2018)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import MAX_SIDE, as_array, as_pair, as_whole_number, like
from surreal_native.backend.choice import Backend, choose, implementation
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import resampled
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
        return float(np.asarray(as_array(self.consistent)).mean())


@follows_input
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
    backend = choose(backend)
    views = as_pair(left, right, backend)
    low = as_whole_number("min_disparity", min_disparity, -MAX_SIDE, MAX_SIDE)
    high = as_whole_number("max_disparity", max_disparity, -MAX_SIDE, MAX_SIDE)
    if high < low:
        raise InputError(f"max_disparity must be at least min_disparity ({low}), got {high}")
    if high - low >= MAX_DISPARITIES:
        raise InputError(
            f"the range must be at most {MAX_DISPARITIES} disparities, got {high - low + 1}: downscale the views"
        )
    if restore:
        views = Restorer(backend=backend).pair(*views)
    height, width = views[0].shape[:2]
    even = (resampled(view, height + height % 2, width + width % 2, 1) for view in views)  # the filter's blocks are 2×2
    maps = implementation(backend, "stereo").match_stereo(*even, low, high)
    return StereoMatch(*(like(left, resampled(values, height, width, 1)) for values in maps))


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
