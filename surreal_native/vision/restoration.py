"""Restores a field: takes smoke and haze away, and brightens what is dim or unevenly lit (Luo et al. 2018)."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surreal_native.backend.arrays import Floats, RGBImage, as_frame, as_number, as_pair, like
from surreal_native.backend.choice import Backend, choose, current_device, kernels
from surreal_native.backend.cuda import call_on, device_of, follows_input
from surreal_native.backend.pixels import keep_border
from surreal_native.vision.exposure import equalization, gain_limits, lighting_of
from surreal_native.vision.smoke import VeilTracker, remove_veil
from surreal_native.vision.survey import BLACK, Survey

CHANGES = (0.1, 0.3)  # of the logarithm of the light: from where the past counts less, to where it is forgotten


class Restorer:
    """Restores the frames of a video in turn, as `restore` does one image, but without flicker.

    The veil, the histograms and the limits of the gain are smoothed over time, and forgotten at a cut, a change of
    light by a third, or a new size. With its memory it also removes a plume of smoke that covers only a part of the
    view, which a single image cannot tell from pale tissue.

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
        self._trackers = [VeilTracker(self.smoothing) for _ in range(2)]

    def _new_kernels(self) -> list[Any]:
        """One for each view of a stereo pair."""
        return [kernels(self.backend, "vision.restoration_python").Restoration() for _ in range(2)]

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
        surveys = [Survey.of(frame, self.backend) for frame in frames]
        black = max(survey.black for survey in surveys)
        # The exposure is judged as the camera had it: smoke that is taken away does not leave the frame dim.
        kept = self._judge_exposure(np.sum([survey.luma_counts(black) for survey in surveys], 0))
        cleared = [self._cleared(*view) for view in zip(frames, surveys, self._trackers)]
        results = self._brightened(cleared, black, kept)
        return [
            frame.copy() if result is frame else keep_border(result, frame, black) if black > BLACK else result
            for result, frame in zip(results, frames)
        ]

    def _judge_exposure(self, luma: Floats) -> float:
        """Returns how much of the past is kept."""
        if not luma.any():
            self._luma, self._gains = np.zeros(1), np.ones(4)
            return 0
        # When the light changes, the past is no guide: its gain would blow the frame out.
        change = abs(lighting_of(luma) - lighting_of(self._luma)) if self._luma.any() else CHANGES[1]
        kept = self.smoothing * float(np.interp(change, CHANGES, [1, 0]))
        self._luma = kept * self._luma + luma
        # Exposure is what the eye sees flicker, so the gains are smoothed once more.
        self._gains = kept * self._gains + np.append(gain_limits(self._luma), 1)
        return kept

    def _cleared(self, frame: RGBImage, survey: Survey, tracker: VeilTracker) -> RGBImage:
        veil = tracker(survey)
        return frame if veil is None else remove_veil(frame, survey, veil, self.backend)

    def _brightened(self, frames: Sequence[RGBImage], black: int, kept: float) -> Sequence[RGBImage]:
        gains = (self._gains[:3] / self._gains[3]).tolist()
        self._retinex = kept * self._retinex
        if gains[1] < 1.002:  # which changes no byte
            return frames
        counts = np.sum([kernel.measure(frame, black) for kernel, frame in zip(self._kernels, frames)], 0)
        if not counts.any():
            return frames
        self._retinex = self._retinex + counts
        curve, lighting = equalization(self._retinex), lighting_of(self._luma)
        return [kernel.fuse(frame, curve, *gains, lighting) for kernel, frame in zip(self._kernels, frames)]


@follows_input
def restore(frame: ArrayLike, *, backend: Backend = "auto") -> RGBImage:
    """Removes smoke and haze from one image, and brightens what is dim or unevenly lit. For a video, use a `Restorer`.

    A veil is found where even the darkest places are grey, and is taken away without raising the noise.

    To brighten (Luo et al. 2018), each pixel gets one gain for R, G and B, of at most 4 and below clipping, so hues
    stay. A clear, well-lit image and an endoscope's black border come back unchanged. Blur and noise stay.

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
