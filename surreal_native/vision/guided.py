"""The guided filter (He, Sun and Tang 2013)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import MAX_SIDE, RGBImage, as_frame, as_number, as_planes, as_whole_number, like
from surreal_native.backend.choice import Backend, choose, core
from surreal_native.backend.cuda import follows_input
from surreal_native.backend.pixels import keep_unchanged
from surreal_native.errors import InputError


@follows_input
def guided_filter(
    guide: ArrayLike, source: ArrayLike, radius: int, eps: float, *, subsample: int = 1, backend: Backend = "auto"
) -> NDArray[np.float32]:
    """Smooths `source` while keeping the edges of `guide`, at a cost that does not depend on the radius.

    In each window, the source p is fitted to the guide I as a · I + b (He, Sun and Tang 2013):

        a = (cov(I, I) + eps × identity)⁻¹ cov(I, p),   b = mean(p) − a · mean(I)

    Each pixel takes the mean of the fits that cover it. Windows end at the image's border.

    Args:
        guide: grey (H, W) or colour (H, W, 3): finite floats in [0, 1], or uint8, which is read as /255.
        source: (H, W) or (H, W, C), likewise.
        radius: in pixels; a window is 2 × radius + 1 wide and high.
        eps: the ridge on a. Edges whose variance is well below it are smoothed away.
        subsample: fits on images downscaled by this factor (He and Sun 2015), which is faster and a little smoother.
        backend: where it runs; see `Backend`.

    Returns:
        The filtered source: float32, of its shape.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> edge = np.zeros((32, 32))
        >>> edge[:, 16:] = 1
        >>> noisy = edge + np.random.default_rng(0).normal(0, 0.1, edge.shape)
        >>> smooth = sn.guided_filter(edge, noisy, radius=8, eps=1e-4)
        >>> print(abs(smooth - edge).max() < 0.05)
        True
    """
    backend = choose(backend)
    guides, sources = as_planes("guide", guide, backend), as_planes("source", source, backend)
    shape = tuple(np.shape(source))
    if guides.shape[2] not in (1, 3) or guides.shape[:2] != shape[:2]:
        raise InputError(f"the guide must have the source's size, {shape[:2]}, and 1 or 3 channels, got {guides.shape}")
    radius = min(as_whole_number("radius", radius, 0), MAX_SIDE)
    eps, subsample = as_number("eps", eps, 1e-12, 1e12), as_whole_number("subsample", subsample, 1, 64)
    if backend == "python":
        from surreal_native.vision.guided_python import guided_filter as kernel
    else:
        kernel = core(backend).guided_filter
    result = kernel(guides, sources, radius, eps, subsample)
    if result is None:
        raise InputError("the guide and the source must be finite, got NaN or an infinite value")
    return like(source, result.reshape(shape))


@follows_input
def photorealistic(frame: ArrayLike, stylized: ArrayLike, *, backend: Backend = "auto") -> RGBImage:
    """Gives a stylized frame the edges of the frame that it was made from.

    It is the guided filter with the frame as its guide, a radius of 1/90 of the shorter side (at least 2 pixels), and
    an `eps` of 1e-4. Pixels that no style changed stay as they are.

    Args:
        frame: the uint8 (H, W, 3) RGB image before stylizing.
        stylized: the same image after it.
        backend: where it runs; see `Backend`.

    Returns:
        A new uint8 (H, W, 3) image.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
        >>> sn.photorealistic(frame, sn.Stylizer("cataract")(frame)).shape
        (48, 64, 3)
    """
    backend = choose(backend)
    before, after = as_frame(frame, backend), as_frame(stylized, backend)
    if before.shape != after.shape:
        raise InputError(f"the stylized frame must be the size of its frame, {before.shape}, got {after.shape}")
    smooth = guided_filter(before, after, max(2, min(before.shape[:2]) // 90), 1e-4, subsample=2, backend=backend)
    return like(stylized, keep_unchanged(before, after, smooth))
