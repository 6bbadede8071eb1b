"""Restores a dim or unevenly lit field: retinex, colour recovery, equalization and guided fusion (Luo et al. 2018)."""

import threading
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surreal_native.backend.arrays import Floats, RGBImage, as_frame, as_number, as_pair, like
from surreal_native.backend.choice import Backend, choose, current_device, implementation
from surreal_native.backend.cuda import call_on, device_of, follows_input
from surreal_native.backend.pixels import keep_border, resampled

CLIPPED = 0.01  # the share of pixels at each end of the retinex range that is cut off
NARROWEST = 100  # bins: a nearly flat frame is not stretched over the whole range
STEEPEST = 2.5  # the equalization's slope, in units of a plain stretch
MOST_GAIN = 4.0
BLACK = 3  # pixels with no channel above this, or above a border's level, stay out of all statistics
BRIGHTEST_BORDER = 24
CHANGES = (0.1, 0.3)  # of the logarithm of the light: from where the past counts less, to where it is forgotten
OFFSET = 8  # added to a value before its logarithm is taken, or noise in the dark would rule it
GLINTS, HIGHLIGHTS = 0.02, 0.1  # shares of the brightest pixels: the highlights, less the glints, show the exposure
WELL_LIT_MEAN, WELL_LIT_HIGHLIGHTS = 100, 190  # mean luma


class Restorer:
    """Restores the frames of a video in turn, without flicker.

    Args:
        smoothing: how much of the past frames' histograms is kept from frame to frame; 0 for no memory.
    """

    def __init__(self, smoothing: float = 0.9, *, backend: Backend = "auto") -> None:
        self.smoothing = as_number("smoothing", smoothing, 0, 1)
        self.backend: Backend = choose(backend)
        self._device = current_device(self.backend)
        self._eyes = self._new_eyes()
        self._lock = threading.RLock()  # the eyes keep their buffers, and run without the GIL
        self._size: tuple[int, ...] = ()
        self.reset()

    def __call__(self, frame: ArrayLike) -> RGBImage:
        return like(frame, self._on_device(lambda: [as_frame(frame, self.backend)], frame)[0])

    def pair(self, left: ArrayLike, right: ArrayLike) -> tuple[RGBImage, RGBImage]:
        """Both views of a stereo pair, restored with the same curves."""
        results = self._on_device(lambda: as_pair(left, right, self.backend), left, right)
        return like(left, results[0]), like(right, results[1])

    def reset(self) -> None:
        """Forgets past frames: call it at a cut."""
        self._retinex: Floats = np.zeros(1)
        self._luma: Floats = np.zeros(1)
        self._gains: Floats = np.zeros(4)  # the three limits, and their weight

    def _new_eyes(self) -> list[Any]:
        return [implementation(self.backend, "restoration").Restoration() for _ in range(2)]

    def _on_device(self, frames: Callable[[], Sequence[RGBImage]], *given: ArrayLike) -> list[RGBImage]:
        """It moves to the GPU that the frames are on."""
        with self._lock:
            if self._device is not None and (device := device_of(*given)) not in (None, self._device):
                self._eyes, self._device = call_on(device, self._new_eyes), device
            return call_on(self._device, lambda: self._restore(frames()))

    def _restore(self, frames: Sequence[RGBImage]) -> list[RGBImage]:
        with self._lock:
            if frames[0].shape != self._size:
                self.reset()
                self._size = frames[0].shape
            black = max(BLACK, *map(border_level, frames))
            measured = [eye.measure(frame, black) for eye, frame in zip(self._eyes, frames)]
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
            curve, gains = equalization(self._retinex), (self._gains[:3] / self._gains[3]).tolist()
            if gains[1] == 1:
                return [frame.copy() for frame in frames]
            results = [
                eye.fuse(frame, curve, *gains, lighting_of(self._luma)) for eye, frame in zip(self._eyes, frames)
            ]
            return (
                results
                if black == BLACK
                else [keep_border(result, frame, black) for result, frame in zip(results, frames)]
            )


@follows_input
def restore(frame: ArrayLike, *, backend: Backend = "auto") -> RGBImage:
    """Brightens what is badly lit in one image, and keeps its hues. For a video, use a `Restorer`."""
    return Restorer(backend=backend)(frame)


def border_level(frame: RGBImage) -> int:
    """How bright an endoscope's black border is; 0 without one. A border fills the corners and ends at a sharp edge."""
    sample = np.asarray(resampled(frame, (frame.shape[0] + 7) // 8, (frame.shape[1] + 7) // 8, 8))
    brightest = reduce(np.maximum, np.unstack(sample, axis=2))  # far faster than max(axis=2)
    level = int(brightest[np.ix_([0, 1, -2, -1], [0, 1, -2, -1])].max()) if min(brightest.shape) >= 8 else 255
    if not BLACK < level <= BRIGHTEST_BORDER:
        return 0
    counts = np.bincount(brightest.ravel(), minlength=256)
    border, just_above = counts[: level + 3].sum(), counts[level + 3 : 2 * level + 6].sum()
    return level + 2 if just_above < 0.1 * border and 0.05 < border / brightest.size < 0.9 else 0


def lighting_of(luma_counts: Floats) -> float:
    return float(np.average(np.log(np.arange(256) + OFFSET), weights=luma_counts))


def quantile(counts: Floats, share: float) -> float:
    """In bins, as if each bin's pixels were spread evenly over it."""
    return float(np.interp(share * counts.sum(), np.append(0, counts.cumsum()), np.arange(len(counts) + 1)))


def equalization(counts: Floats) -> Floats:
    """The luma, 0 to 255, that the lower edge of each retinex bin should get, and one more for the last upper edge."""
    low, high = quantile(counts, CLIPPED), quantile(counts, 1 - CLIPPED)
    spare = max(0.0, NARROWEST - (high - low)) / 2
    bins = np.arange(len(counts))
    starts, ends = np.maximum(bins, low - spare), np.minimum(bins + 1, high + spare)
    inside = (ends - starts).clip(0, 1)
    even = inside / inside.sum()
    slopes = np.minimum(inside * counts / counts.sum(), STEEPEST * even)
    slopes += (1 - slopes.sum()) * even
    return np.append(0, 255 * slopes.cumsum()).astype(np.float32)


def gain_limits(counts: Floats) -> Floats:
    """How much a pixel is brightened: the least, the most, and the most in the shade. All are 1 for a well-lit frame.

    The least is what the whole frame lacks, as far as its highlights allow. The equalization may make up for part of
    the rest. The dimmer the frame, the more the shaded parts may gain on top.
    """
    levels, brighter = np.arange(len(counts)), counts[::-1].cumsum()[::-1] - counts
    highlights, glints = (np.clip(share * counts.sum() - brighter, 0, counts) for share in (HIGHLIGHTS, GLINTS))
    for_highlights = WELL_LIT_HIGHLIGHTS / max(1, np.average(levels, weights=highlights - glints))
    for_mean = max(1, WELL_LIT_MEAN / max(1, np.average(levels, weights=counts)))
    least = max(1, min(for_highlights, for_mean))
    most = least * (for_mean / least) ** 0.6
    return np.clip([least, most, most * least], 1, MOST_GAIN)
