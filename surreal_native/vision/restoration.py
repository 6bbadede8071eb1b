"""Restores a dim or unevenly lit field: retinex, colour recovery, equalization and guided fusion (Luo et al. 2018)."""

import threading
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surreal_native.backend.arrays import Floats, RGBImage, as_frame, as_number, as_pair, like
from surreal_native.backend.choice import Backend, choose, core, current_device
from surreal_native.backend.cuda import call_on, device_of, follows_input
from surreal_native.backend.pixels import keep_border, resampled
from surreal_native.vision.exposure import equalization, gain_limits, lighting_of

BLACK = 3  # pixels with no channel above this, or above a border's level, stay out of all statistics
BRIGHTEST_BORDER = 24
CHANGES = (0.1, 0.3)  # of the logarithm of the light: from where the past counts less, to where it is forgotten


class Restorer:
    """Restores the frames of a video in turn, as `restore` does one image, but without flicker.

    The histograms and the limits of the gain are smoothed over time. They are forgotten when the light changes by a
    third, or the frames' size changes.

    Args:
        smoothing: how much of the past frames' histograms is kept from frame to frame, from 0 (no memory) to 1.
        backend: where it runs; see `Backend`.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> video = np.random.default_rng(0).integers(20, 60, (3, 48, 64, 3), np.uint8)
        >>> restorer = sn.Restorer(smoothing=0.9)
        >>> restored = [restorer(frame) for frame in video]
        >>> print(np.mean(restored) > 2 * video.mean())
        True
    """

    def __init__(self, smoothing: float = 0.9, *, backend: Backend = "auto") -> None:
        self.smoothing = as_number("smoothing", smoothing, 0, 1)
        self.backend: Backend = choose(backend)
        self._device = current_device(self.backend)
        self._kernels = self._new_kernels()
        self._lock = threading.RLock()  # the kernels keep their buffers, and run without the GIL
        self._size: tuple[int, ...] = ()
        self.reset()

    def __call__(self, frame: ArrayLike) -> RGBImage:
        """Restores the next frame.

        Args:
            frame: a uint8 (H, W, 3) RGB image.

        Returns:
            A new uint8 (H, W, 3) image, as the kind of array that the frame was.
        """
        return like(frame, self._on_device(lambda: [as_frame(frame, self.backend)], frame)[0])

    def pair(self, left: ArrayLike, right: ArrayLike) -> tuple[RGBImage, RGBImage]:
        """Restores the next stereo pair, both views with the same curves.

        Args:
            left: the left view, a uint8 (H, W, 3) RGB image.
            right: the right view, of the same size.

        Returns:
            The restored left and right views, as new arrays.

        Example:
            >>> import numpy as np
            >>> import surreal_native as sn
            >>> dim = np.random.default_rng(0).integers(20, 60, (48, 64, 3), np.uint8)
            >>> left, right = sn.Restorer().pair(dim, dim)
            >>> np.array_equal(left, right)
            True
        """
        results = self._on_device(lambda: as_pair(left, right, self.backend), left, right)
        return like(left, results[0]), like(right, results[1])

    def reset(self) -> None:
        """Forgets past frames: call it at a cut."""
        self._retinex: Floats = np.zeros(1)
        self._luma: Floats = np.zeros(1)
        self._gains: Floats = np.zeros(4)  # the three limits, and their weight

    def _new_kernels(self) -> list[Any]:
        """One for each view of a stereo pair."""
        if self.backend != "python":
            return [core(self.backend).Restoration() for _ in range(2)]
        from surreal_native.vision.restoration_python import Restoration

        return [Restoration(), Restoration()]

    def _on_device(self, frames: Callable[[], Sequence[RGBImage]], *given: ArrayLike) -> list[RGBImage]:
        """It moves to the GPU that the frames are on."""
        with self._lock:
            if self._device is not None and (device := device_of(*given)) not in (None, self._device):
                self._kernels = call_on(device, self._new_kernels)
                self._device = device
            return call_on(self._device, lambda: self._restore(frames()))

    def _restore(self, frames: Sequence[RGBImage]) -> list[RGBImage]:
        if frames[0].shape != self._size:
            self.reset()
            self._size = frames[0].shape
        black = max(BLACK, *map(border_level, frames))
        measured = [kernel.measure(frame, black) for kernel, frame in zip(self._kernels, frames)]
        retinex, luma = (np.sum(counts, 0) for counts in zip(*measured))
        if not luma.any():
            return [frame.copy() for frame in frames]
        # When the light changes, the past is no guide: its gain would blow the frame out.
        change = abs(lighting_of(luma) - lighting_of(self._luma)) if self._luma.any() else 0
        kept = self.smoothing * np.interp(change, CHANGES, [1, 0])
        self._retinex = kept * self._retinex + retinex
        self._luma = kept * self._luma + luma
        # Exposure is what the eye sees flicker, so the gains are smoothed once more.
        self._gains = kept * self._gains + np.append(gain_limits(self._luma), 1)
        gains = (self._gains[:3] / self._gains[3]).tolist()
        if gains[1] == 1:
            return [frame.copy() for frame in frames]
        curve, lighting = equalization(self._retinex), lighting_of(self._luma)
        results = [kernel.fuse(frame, curve, *gains, lighting) for kernel, frame in zip(self._kernels, frames)]
        if black == BLACK:
            return results
        return [keep_border(result, frame, black) for result, frame in zip(results, frames)]


@follows_input
def restore(frame: ArrayLike, *, backend: Backend = "auto") -> RGBImage:
    """Brightens what is dim or unevenly lit in one image (Luo et al. 2018). For a video, use a `Restorer`.

    Each pixel gets one gain for R, G and B, of at most 4 and below clipping, so hues stay. Multiscale retinex and
    histogram equalization give the brightness that is wanted, the image's exposure limits the gain, and guided fusion
    mixes the two. A well-lit image and an endoscope's black border come back unchanged. Haze, blur and noise stay.

    Args:
        frame: a uint8 (H, W, 3) RGB image.
        backend: where it runs; see `Backend`.

    Returns:
        A new uint8 (H, W, 3) image, as the kind of array that the frame was.

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> dim = np.random.default_rng(0).integers(20, 60, (48, 64, 3), np.uint8)
        >>> print(sn.restore(dim).mean() > 2 * dim.mean())
        True
    """
    return Restorer(backend=backend)(frame)


def border_level(frame: RGBImage) -> int:
    """How bright an endoscope's black border is; 0 without one. A border fills the corners and ends at a sharp edge."""
    sample = np.asarray(resampled(frame, (frame.shape[0] + 7) // 8, (frame.shape[1] + 7) // 8, 8))
    brightest = reduce(np.maximum, np.unstack(sample, axis=2))  # far faster than max(axis=2)
    if min(brightest.shape) < 8:
        return 0
    level = int(brightest[np.ix_([0, 1, -2, -1], [0, 1, -2, -1])].max())
    if not BLACK < level <= BRIGHTEST_BORDER:
        return 0
    counts = np.bincount(brightest.ravel(), minlength=256)
    border, just_above = counts[: level + 3].sum(), counts[level + 3 : 2 * level + 6].sum()
    return level + 2 if just_above < 0.1 * border and 0.05 < border / brightest.size < 0.9 else 0
