"""Dense stereo matching by cost-volume filtering (Hosni et al. 2013, as used by Luo et al. 2018)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import MAX_SIDE, as_array, as_pair, as_whole_number, like
from surreal_native.backend.choice import Backend, choose, core
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import resampled
from surreal_native.errors import InputError
from surreal_native.vision.restoration import Restorer

MAX_DISPARITIES = 1024


@dataclass(frozen=True, eq=False, repr=False)
class StereoMatch:
    """What `match_stereo` finds. Report the density beside an error, since filling makes any map dense.

    Attributes:
        disparity: float32 (H, W), for each pixel of the left view: its x there minus its x in the right one, in pixels.
        consistent: bool (H, W), true where the left-right check passed. The rest was filled in.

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
    """Matches a rectified stereo pair by cost-volume filtering (Hosni et al. 2013).

    The cost adds capped differences of colour, of both gradients and of a census. Each disparity's costs go through
    the guided filter, and the lowest wins. Pixels that fail the left-right check are filled in from the farther of
    their neighbours. Time grows with the range of disparities; memory does not.

    Args:
        left: the left view, a uint8 (H, W, 3) RGB image.
        right: the right view, of the same size. A point must lie in the same row of both.
        max_disparity: the largest disparity that is searched, in pixels.
        min_disparity: the smallest. Either may be negative, and the range holds at most 1,024 disparities.
        restore: whether both views are restored first, with the same curves.
        backend: where it runs; see `Backend`.

    Returns:
        The left view's dense, sub-pixel disparity, and where it was matched rather than filled in.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> left = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> right = np.roll(left, -3, axis=1)
        >>> match = sn.match_stereo(left, right, max_disparity=8)
        >>> round(float(np.median(match.disparity[match.consistent])))
        3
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
    # The filter's blocks are 2×2.
    left_even, right_even = (resampled(view, height + height % 2, width + width % 2, 1) for view in views)
    if backend == "python":
        from surreal_native.vision.stereo_python import match_stereo as kernel
    else:
        kernel = core(backend).match_stereo
    maps = kernel(left_even, right_even, low, high)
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
    """Gives only the disparity map of `match_stereo`.

    Args:
        left: the left view, a uint8 (H, W, 3) RGB image.
        right: the right view, of the same size. A point must lie in the same row of both.
        max_disparity: the largest disparity that is searched, in pixels.
        min_disparity: the smallest. Either may be negative, and the range holds at most 1,024 disparities.
        restore: whether both views are restored first, with the same curves.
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
    return match_stereo(left, right, max_disparity, min_disparity, restore=restore, backend=backend).disparity
