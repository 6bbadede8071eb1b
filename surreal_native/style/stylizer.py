"""Gives each frame of a video a style, class by class."""

import threading
import warnings
from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from os import PathLike
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import RGBImage, as_frame, as_label_map, as_number, as_pair, as_whole_number, like
from surreal_native.backend.choice import Backend, current_device
from surreal_native.backend.classes import MAX_CLASSES, WHOLE, ClassTable, as_classes
from surreal_native.backend.cuda import call_on, device_of
from surreal_native.backend.pixels import by_class, nonzero
from surreal_native.errors import InputError, SurrealWarning
from surreal_native.style.blend import blend, fixed_maps
from surreal_native.style.codecs import CODECS, Encoder
from surreal_native.style.coders import Coder, open_coder
from surreal_native.style.downscaling import downscaled, upscaled
from surreal_native.style.model import Style, as_style
from surreal_native.style.weighting import Shares, Weights, changes_over_time, check_weights, shares_at

type Alpha = float | Mapping[str, float]
"""A style's strength, from 0 to 1: one number, or one for each class, as in `{"iris": 0.8, "*": 0.5}`.

Classes that are left out take the number of "*", or 1. Pixels with a strength of 0 come back bit for bit.
"""

JUMP = 0.2  # new weights that move more than this share of a class are a cut


class Stylizer:
    """Gives each frame of a video a style, class by class. Call it with each frame in turn.

    It is the label-to-label, generalized whitening and colouring transform (GWCT) of Luengo et al. 2018. At each level
    of the style's codec, a feature x of a class becomes

        (Σ_style + εI)^½ (Σ + εI)^-½ (x − μ) + μ_style

    where μ and Σ are the mean and covariance of that class's features in the frame, μ_style and Σ_style are those of
    the weighted style images, and ε is the codec's ridge.

    Every argument up to `shrink` can be set later as an attribute. A new style, classes, depth or frame size starts
    afresh, as `reset()` does, and so do weights that move more than a fifth of a class's blend at once. A value that
    is refused leaves the stylizer as it was.

    Args:
        style: a `Style`, a bundled style's name, or the path of a `.style` file.
        classes: the class of each value in the label map. Other values, and classes that the style lacks, stay
            unchanged. If the style has none of the classes, all listed values but 0 take the statistics of its whole
            images; with None, all values but 0 do.
        alpha: the strength, from 0 to 1, for all classes or for each; see `Alpha`.
        depth: how many levels are transformed, from 1 (colour) to 4 (coarser texture too); 5 with the paper codec.
        weights: how much each of the style's images counts; see `Weights`.
        smoothing: how much of the past frames' covariances is kept from frame to frame, from 0 (no memory) to 1.
        shrink: downscales the frame by this factor, from 1 to 4, and brings the result back with the guided filter.
            On a GPU that would save nothing, so there it stays 1.
        whitening: "frame" takes μ and Σ from each frame, as above. "population" applies the fixed maps of a matched
            style instead, which were solved for many frames of the cataract scene together, and expects such frames
            after the clinic's tone curve. It leaves classes without a map unchanged. A style without maps for any of
            the classes whitens by frame.
        backend: where it runs; see `Backend`.
        encoder: the folder that holds the paper codec's VGG-16; it is downloaded otherwise.

    Attributes:
        backend: the back end that was chosen, never "auto".
        device: the number of the GPU that it works on; None unless the back end is "cuda".

    Example:
        >>> import numpy as np
        >>> import surreal_native as sn
        >>> frame = np.full((48, 64, 3), 99, np.uint8)
        >>> labels = np.zeros((48, 64), int)
        >>> labels[:, 32:] = 1
        >>> stylized = sn.Stylizer("cataract", {1: "iris"}, alpha=0.8)(frame, labels)
        >>> np.array_equal(stylized[:, :32], frame[:, :32]), np.array_equal(stylized[:, 32:], frame[:, 32:])
        (True, False)
    """

    backend: Backend
    device: int | None = None
    _coder: Coder

    def __init__(
        self,
        style: Style | str | PathLike[str],
        classes: Mapping[int, str] | None = None,
        alpha: Alpha = 1.0,
        depth: int = 4,
        weights: Weights = None,
        smoothing: float = 0.9,
        *,
        shrink: int = 1,
        whitening: Literal["frame", "population"] = "frame",
        backend: Backend = "auto",
        encoder: Encoder = None,
    ) -> None:
        if whitening not in ("frame", "population"):
            raise InputError(f"whitening must be frame or population, got {whitening!r}")
        self._whitening = whitening
        self._wanted_backend, self._encoder = backend, encoder
        self._codec = ""
        self._lock = threading.RLock()  # the codec keeps its buffers, and runs without the GIL
        self._size: tuple[int, ...] = ()
        self._warned: set[str] = set()
        self._levels = depth
        self._time = 0.0
        self.smoothing = smoothing
        self.shrink = shrink
        self._configure(style, classes, weights, alpha)

    def _configure(
        self, style: Style | str | PathLike[str], classes: Mapping[int, str] | None, weights: Weights, alpha: Alpha
    ) -> None:
        """All that can fail comes before the first assignment."""
        style = as_style(style)
        classes = None if classes is None else as_classes(classes)
        taken, message = match_classes(style, classes)
        names = sorted(set(taken.values()))
        if len(names) > MAX_CLASSES:
            raise InputError(f"a stylizer must have at most {MAX_CLASSES} classes, got {len(names)}")
        sources = [name if name in style.classes else WHOLE for name in names]  # the statistics that each takes
        codec = CODECS[style.codec]
        levels = as_whole_number(f"with the {codec.name} codec, depth", self._levels, 1, len(codec.widths))
        check_weights(style, weights)
        shares = shares_at(style, weights, self._time)
        new_strengths = strengths(alpha, names, style, classes)
        maps = style.clinic.maps if style.clinic and self._whitening == "population" else {}
        mapped = np.array([name in maps for name in sources], bool)
        with self._lock:
            same_codec = codec.name == self._codec
            backend = self.backend if same_codec else codec.choose(self._wanted_backend)
            coder = self._coder if same_codec else open_coder(codec, backend, self._encoder)
            device = self.device if same_codec else current_device(backend)
            call_on(device, partial(set_targets, coder, style, sources, shares, levels if mapped.any() else 0))
            call_on(device, coder.reset)
            self.backend, self.device = backend, device
            self._codec, self._coder = codec.name, coder
            self._style, self._levels = style, levels
            self._classes, self._table = classes, ClassTable.of(taken, names)
            self._names, self._sources, self._mapped = names, sources, mapped
            self._weights, self._shares = deepcopy(weights), shares
            self._alpha, self._strengths = deepcopy(alpha), new_strengths
        if message and message not in self._warned:
            self._warned.add(message)
            warnings.warn(message, SurrealWarning, stacklevel=3)

    def __call__(self, frame: ArrayLike, label_map: ArrayLike | None = None, *, time: float | None = None) -> RGBImage:
        """Stylizes the next frame.

        Args:
            frame: a uint8 (H, W, 3) RGB image.
            label_map: integer (H, W). A stylizer without `classes` needs none.
            time: the frame's time in seconds, which weights that change over time need.

        Returns:
            A new uint8 (H, W, 3) image, as the kind of array that the frame was.
        """
        with self._lock:
            self._follow(frame, label_map)
            result = call_on(self.device, lambda: self._stylize(as_frame(frame, self.backend), label_map, time, False))
        return like(frame, result)

    def pair(
        self,
        left: ArrayLike,
        left_labels: ArrayLike | None,
        right: ArrayLike,
        right_labels: ArrayLike | None,
        *,
        time: float | None = None,
    ) -> tuple[RGBImage, RGBImage]:
        """Stylizes the next stereo pair. The views share the left one's statistics, so a point is alike in both.

        Args:
            left: the left view, a uint8 (H, W, 3) RGB image.
            left_labels: its integer (H, W) label map, or None for a stylizer without `classes`.
            right: the right view, of the same size.
            right_labels: its label map, likewise.
            time: the pair's time in seconds, which weights that change over time need.

        Returns:
            The stylized left and right views, as new arrays.

        Example:
            >>> import numpy as np
            >>> import surreal_native as sn
            >>> view = np.full((48, 64, 3), 99, np.uint8)
            >>> left, right = sn.Stylizer("cataract").pair(view, None, view, None)
            >>> np.array_equal(left, right)
            True
        """

        def both() -> tuple[RGBImage, RGBImage]:
            views = as_pair(left, right, self.backend)
            return self._stylize(views[0], left_labels, time, False), self._stylize(views[1], right_labels, time, True)

        with self._lock:
            self._follow(left, left_labels, right, right_labels)
            results = call_on(self.device, both)
        return like(left, results[0]), like(right, results[1])

    def reset(self) -> None:
        """Forgets past frames: call it at a cut."""
        with self._lock:
            call_on(self.device, self._coder.reset)

    @property
    def style(self) -> Style:
        """The style in use. It can be set to a `Style`, a bundled style's name or a path."""
        return self._style

    @style.setter
    def style(self, style: Style | str | PathLike[str]) -> None:
        self._configure(style, self._classes, self._weights, self._alpha)

    @property
    def classes(self) -> Mapping[int, str] | None:
        """A copy of the class of each label value. Set it to change it."""
        return deepcopy(self._classes)

    @classes.setter
    def classes(self, classes: Mapping[int, str] | None) -> None:
        self._configure(self._style, classes, self._weights, self._alpha)

    @property
    def weights(self) -> Weights:
        """A copy of the weights of the style's images. Set it to change them."""
        return deepcopy(self._weights)

    @weights.setter
    def weights(self, weights: Weights) -> None:
        with self._lock:
            check_weights(self._style, weights)
            self._apply_weights(weights)
            self._weights = deepcopy(weights)

    @property
    def alpha(self) -> Alpha:
        """A copy of the strength. Set it to change it."""
        return deepcopy(self._alpha)

    @alpha.setter
    def alpha(self, alpha: Alpha) -> None:
        with self._lock:
            self._strengths = strengths(alpha, self._names, self._style, self._classes)
            self._alpha = deepcopy(alpha)

    @property
    def depth(self) -> int:
        """How many of the codec's levels are transformed."""
        return self._levels

    @depth.setter
    def depth(self, depth: int) -> None:
        with self._lock:
            self._levels = as_whole_number("depth", depth, 1, len(CODECS[self._codec].widths))
            self._set_targets(self._coder, self.device, self._shares)
            self.reset()

    @property
    def smoothing(self) -> float:
        """How much of the past frames' covariances is kept, from 0 to 1."""
        return self._smoothing

    @smoothing.setter
    def smoothing(self, smoothing: float) -> None:
        self._smoothing = as_number("smoothing", smoothing, 0, 1)

    @property
    def shrink(self) -> int:
        """The factor by which frames are downscaled; on a GPU it is always 1."""
        return 1 if self.backend == "cuda" else self._downscale

    @shrink.setter
    def shrink(self, shrink: int) -> None:
        self._downscale = as_whole_number("shrink", shrink, 1, 4)

    def _follow(self, *arrays: ArrayLike | None) -> None:
        """Moves to the GPU that they are on, and starts afresh there."""
        if self.device is not None and (device := device_of(*arrays)) not in (None, self.device):
            coder = call_on(device, partial(open_coder, CODECS[self._codec], self.backend, self._encoder))
            self._set_targets(coder, device, self._shares)
            self._coder, self.device = coder, device

    def _set_targets(self, coder: Coder, device: int | None, shares: Shares) -> None:
        depth = self._levels if self._mapped.any() else 0
        call_on(device, partial(set_targets, coder, self._style, self._sources, shares, depth))

    def _stylize(self, frame: RGBImage, label_map: ArrayLike | None, time: float | None, second_view: bool) -> RGBImage:
        if changes_over_time(self._weights):
            self._time = as_number("with weights that change over time, a frame's time", time, -1e12, 1e12)
            self._apply_weights(self._weights)
        if label_map is None:
            if self._classes is not None:
                raise InputError("this stylizer has classes, so each frame needs its label map")
            label_map = np.ones(frame.shape[:2], np.uint8)
        labels = as_label_map(label_map, frame, self.backend)
        if self._classes is None:
            labels = nonzero(labels)
        small, small_labels = downscaled(frame, labels, self.shrink)
        if small.shape != self._size:
            self.reset()
            self._size = small.shape
        alpha = self._strengths * self._mapped if self._mapped.any() else self._strengths
        result = self._coder.stylize(
            small, small_labels, *self._table, alpha, self._levels, self._smoothing, second_view
        )
        if small is frame:
            return result
        unstyled = by_class(labels, self._table, np.append(alpha == 0, True))
        return upscaled(frame, result, unstyled, self.backend)

    def _apply_weights(self, weights: Weights) -> None:
        """Takes the blend that they give at the present time."""
        shares = shares_at(self._style, weights, self._time)
        moved = max((abs(shares[name] - self._shares[name]).sum() / 2 for name in self._sources), default=0)
        if moved:
            self._set_targets(self._coder, self.device, shares)
            self._shares = shares
        if moved > JUMP:
            self.reset()


def set_targets(coder: Coder, style: Style, sources: list[str], shares: Shares, mapped_depth: int) -> None:
    """The fixed maps for this depth, or at 0 the statistics that each frame's are taken to."""
    if mapped_depth:
        coder.set_maps(*fixed_maps(style, sources, shares, mapped_depth))
    else:
        coder.set_style(*blend(style, sources, shares))


def match_classes(style: Style, classes: Mapping[int, str] | None) -> tuple[dict[int, str], str]:
    """The class that each styled value takes, and what the user should be told about the rest."""
    if classes is None:
        return {1: WHOLE}, ""
    taken = {value: name for value, name in classes.items() if name in style.statistics}
    lacking = ", ".join(sorted(set(classes.values()) - set(taken.values())))
    if taken or not classes:
        return taken, f"the style has no class {lacking}: those labels stay unchanged" if lacking else ""
    message = f"the style has no class {lacking}, only {', '.join(style.classes)}: using its whole-image statistics"
    return {value: name for value, name in classes.items() if value != 0}, message if style.classes else ""


def strengths(alpha: Alpha, names: list[str], style: Style, classes: Mapping[int, str] | None) -> NDArray[np.float32]:
    if not isinstance(alpha, Mapping):
        return np.full(len(names), as_number("alpha", alpha, 0, 1), np.float32)
    for name, value in alpha.items():
        if name not in style.statistics and name not in (classes or {}).values():
            known = ", ".join(style.classes) or "none"
            raise InputError(f"alpha must name classes of the style ({known}), got {name!r}")
        as_number(f"alpha for {name}", value, 0, 1)
    return np.array([alpha.get(name, alpha.get(WHOLE, 1)) for name in names], np.float32)
