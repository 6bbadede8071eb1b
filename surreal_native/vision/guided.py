"""The guided filter (He, Sun and Tang 2013)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import (
    MAX_PIXELS,
    MAX_SIDE,
    RGBImage,
    as_array,
    as_frame,
    as_number,
    as_whole_number,
    check_size,
    like,
    placed,
)
from surreal_native.backend.choice import Backend, choose, implementation
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import keep_unchanged
from surreal_native.errors import InputError


@follows_input
def guided_filter(
    guide: ArrayLike, source: ArrayLike, radius: int, eps: float, *, subsample: int = 1, backend: Backend = "auto"
) -> NDArray[np.float32]:
    """Smooths `source` while keeping the edges of `guide`, at a cost that does not depend on the radius.

    In each (2 radius + 1)² window the source is fitted as a · guide + b, with the ridge `eps` on a; each pixel takes
    the mean of the fits that cover it. Windows end at the image's border.

    Args:
        guide: grey (H, W) or colour (H, W, 3): floats in [0, 1], or uint8, which is read as /255.
        source: (H, W) or (H, W, C), likewise. The result has its shape, and is float32.
        subsample: fits on images shrunk by this factor (He and Sun 2015), which is faster and a little smoother.
    """
    backend = choose(backend)
    guides, sources = as_planes("guide", guide, backend), as_planes("source", source, backend)
    shape = tuple(np.shape(source))
    if guides.shape[2] not in (1, 3) or guides.shape[:2] != shape[:2]:
        raise InputError(f"the guide must have the source's size, {shape[:2]}, and 1 or 3 channels, got {guides.shape}")
    radius = min(as_whole_number("radius", radius, 0), MAX_SIDE)
    eps, subsample = as_number("eps", eps, 1e-12, 1e12), as_whole_number("subsample", subsample, 1, 64)
    result = implementation(backend, "guided").guided_filter(guides, sources, radius, eps, subsample)
    if result is None:
        raise InputError("the guide and the source must be finite, got NaN or an infinite value")
    return like(source, result.reshape(shape))


@follows_input
def photorealistic(frame: ArrayLike, stylized: ArrayLike, *, backend: Backend = "auto") -> RGBImage:
    """Gives a stylized frame the edges of the frame that it was made from. Pixels that no style changed stay."""
    backend = choose(backend)
    before, after = as_frame(frame, backend), as_frame(stylized, backend)
    if before.shape != after.shape:
        raise InputError(f"the stylized frame must be the size of its frame, {before.shape}, got {after.shape}")
    smooth = guided_filter(before, after, max(2, min(before.shape[:2]) // 90), 1e-4, subsample=2, backend=backend)
    return like(stylized, keep_unchanged(before, after, smooth))


def as_planes(name: str, image: ArrayLike, backend: Backend) -> NDArray[Any]:
    array = as_array(image)
    if array.ndim not in (2, 3) or not array.size or not (array.dtype == np.uint8 or array.dtype.kind in "fb"):
        raise InputError(f"the {name} must be floats or uint8, (H, W) or (H, W, C), got {array.dtype} {array.shape}")
    check_size(array.shape[1], array.shape[0])
    if array.size > 4 * MAX_PIXELS:
        raise InputError(f"the {name} must have at most {4 * MAX_PIXELS:,} values in all, got {array.size:,}")
    array = placed(array, np.uint8 if array.dtype == np.uint8 else np.float32, backend)
    return array.reshape((*array.shape, 1)[:3])
