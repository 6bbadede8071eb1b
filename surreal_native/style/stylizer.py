"""Gives each frame of a video a style, class by class."""

import threading
import warnings
from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from surreal_native.backend.arrays import (
    Floats,
    RGBImage,
    as_frame,
    as_label_map,
    as_number,
    as_pair,
    as_whole_number,
    like,
)
from surreal_native.backend.choice import Backend, current_device
from surreal_native.backend.classes import MAX_CLASSES, WHOLE, ClassTable, as_classes
from surreal_native.backend.cuda import call_on, device_of
from surreal_native.backend.pixels import by_class, nonzero
from surreal_native.errors import InputError, SurrealWarning
from surreal_native.style.blend import blend
from surreal_native.style.codecs import CODECS, Coder, Encoder
from surreal_native.style.model import Style
from surreal_native.style.shrinking import lifted, shrunk
from surreal_native.style.weighting import Shares, Weights, changes_over_time, check_weights, shares_at

type Alpha = float | Mapping[str, float]
JUMP = 0.2  # new weights that move more than this share of a class are a cut


class Stylizer:
    """Label-to-label GWCT with the style's codec. Call it with each frame in turn.

    Every argument up to `shrink` can be set later. A new style, classes, depth or frame size, or a jump in the weights,
    starts afresh, as `reset()` does; a value that is refused leaves the stylizer as it was.

    Args:
        style: a Style, a bundled style's name or a path.
        classes: value in the label map -> class. Other values, and classes that the style lacks, stay unchanged. If
            no class is the style's, all listed values take the style of the whole image; with None, all but 0 do.
        alpha: the strength, from 0 to 1: a number, or {class: number}. The classes left out take that of "*", or 1.
        depth: how many levels are transformed, from 1 (colour) to 4 (coarser texture too); 5 with the paper codec.
        weights: a number for each style image, {image or group: number}, one such name, {class: any of those},
            a RandomBlend, or Keyframes.
        smoothing: how much of the past frames' covariances is kept from frame to frame; 0 for no memory.
        shrink: stylizes at 1/shrink of the size, and brings the result back with the guided filter. 1 to 4.
            On a GPU that would save nothing, so there it stays 1.
        encoder: the folder that holds the paper codec's VGG-16; it is downloaded otherwise.
    """

    backend: Backend
    device: int | None = None  # the GPU that it works on, with the cuda back end
    _style: Style
    _coder: Coder
    _shares: Shares
    _alpha: Alpha
    _depth: int
    _shrink: int
    _names: list[str]
    _looks: list[str]  # for each name, the style's class that it takes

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
        backend: Backend = "auto",
        encoder: Encoder = None,
    ) -> None:
        self._wanted_backend, self._encoder, self._codec = backend, encoder, ""
        self._lock = threading.RLock()  # the codec keeps its buffers, and runs without the GIL
        self._size: tuple[int, ...] = ()
        self._warned: set[str] = set()
        self._depth, self._time = depth, 0.0
        self.smoothing = smoothing
        self.shrink = shrink
        self._configure(style, classes, weights, alpha)

    def __call__(self, frame: ArrayLike, label_map: ArrayLike | None = None, *, time: float | None = None) -> RGBImage:
        """The stylized frame, as a new array. Without `classes`, the label map can be left out too.

        Weights that change over time need the frame's `time`, in seconds.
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
        """Both views of a stereo pair. They share the left one's statistics, so a point looks the same in both."""

        def both() -> tuple[RGBImage, RGBImage]:
            views = as_pair(left, right, self.backend)
            return self._stylize(views[0], left_labels, time, False), self._stylize(views[1], right_labels, time, True)

        with self._lock:
            self._follow(left, left_labels, right, right_labels)
            results = call_on(self.device, both)
        return like(left, results[0]), like(right, results[1])

    def _follow(self, *arrays: ArrayLike | None) -> None:
        """Moves to the GPU that they are on, and starts afresh there."""
        if self.device is not None and (device := device_of(*arrays)) not in (None, self.device):
            coder = call_on(device, partial(CODECS[self._codec].open, self.backend))
            call_on(device, partial(coder.set_style, *blend(self._style, self._looks, self._shares)))
            self._coder, self.device = coder, device

    def _stylize(self, frame: RGBImage, label_map: ArrayLike | None, time: float | None, second_view: bool) -> RGBImage:
        with self._lock:
            if changes_over_time(self._weights):
                self._time = as_number("with weights that change over time, a frame's time", time, -1e12, 1e12)
                self._glide(self._weights)
            if label_map is None and self._classes is not None:
                raise InputError("this stylizer has classes, so each frame needs its label map")
            labels = as_label_map(
                np.ones(frame.shape[:2], np.uint8) if label_map is None else label_map, frame, self.backend
            )
            if self._classes is None:
                labels = nonzero(labels)
            small, small_labels = shrunk(frame, labels, self.shrink)
            if small.shape != self._size:
                self.reset()
                self._size = small.shape
            values, classes = self._table
            result = self._coder.stylize(
                small, small_labels, values, classes, self._strengths, self._depth, self._smoothing, second_view
            )
            if small is frame:
                return result
            unstyled = by_class(labels, self._table, np.append(self._strengths == 0, True))
            return lifted(frame, result, unstyled, self.backend)

    def reset(self) -> None:
        """Forgets past frames: call it at a cut."""
        with self._lock:
            call_on(self.device, self._coder.reset)

    @property
    def style(self) -> Style:
        return self._style

    @style.setter
    def style(self, style: Style | str | PathLike[str]) -> None:
        self._configure(style, self._classes, self._weights, self._alpha)

    @property
    def classes(self) -> Mapping[int, str] | None:
        return deepcopy(self._classes)

    @classes.setter
    def classes(self, classes: Mapping[int, str] | None) -> None:
        self._configure(self._style, classes, self._weights, self._alpha)

    @property
    def weights(self) -> Weights:
        return deepcopy(self._weights)

    @weights.setter
    def weights(self, weights: Weights) -> None:
        with self._lock:
            check_weights(self._style, weights)
            self._glide(weights)
            self._weights = deepcopy(weights)

    @property
    def alpha(self) -> Alpha:
        return deepcopy(self._alpha)

    @alpha.setter
    def alpha(self, alpha: Alpha) -> None:
        with self._lock:
            self._strengths = strengths(alpha, self._names, self._style, self._classes)
            self._alpha = deepcopy(alpha)

    @property
    def depth(self) -> int:
        return self._depth

    @depth.setter
    def depth(self, depth: int) -> None:
        with self._lock:
            self._depth = as_whole_number("depth", depth, 1, len(CODECS[self._codec].widths))
            self.reset()

    @property
    def smoothing(self) -> float:
        return self._smoothing

    @smoothing.setter
    def smoothing(self, smoothing: float) -> None:
        self._smoothing = as_number("smoothing", smoothing, 0, 1)

    @property
    def shrink(self) -> int:
        return 1 if self.backend == "cuda" else self._shrink

    @shrink.setter
    def shrink(self, shrink: int) -> None:
        self._shrink = as_whole_number("shrink", shrink, 1, 4)

    def _glide(self, weights: Weights) -> None:
        shares = shares_at(self._style, weights, self._time)
        moved = max((abs(shares[name] - self._shares[name]).sum() / 2 for name in self._looks), default=0)
        if moved:
            call_on(self.device, partial(self._coder.set_style, *blend(self._style, self._looks, shares)))
            self._shares = shares
        if moved > JUMP:
            self.reset()

    def _configure(
        self, style: Style | str | PathLike[str], classes: Mapping[int, str] | None, weights: Weights, alpha: Alpha
    ) -> None:
        style = style if isinstance(style, Style) else Style.load(style)
        classes = None if classes is None else as_classes(classes)
        taken, message = match_classes(style, classes)
        names = sorted(set(taken.values()))
        if len(names) > MAX_CLASSES:
            raise InputError(f"a stylizer must have at most {MAX_CLASSES} classes, got {len(names)}")
        looks = [name if name in style.classes else WHOLE for name in names]
        codec = CODECS[style.codec]
        depth = as_whole_number(f"with the {codec.name} codec, depth", self._depth, 1, len(codec.widths))
        check_weights(style, weights)
        shares = shares_at(style, weights, self._time)
        new_strengths = strengths(alpha, names, style, classes)
        with self._lock:
            backend = self.backend if codec.name == self._codec else codec.choose(self._wanted_backend)
            coder = self._coder if codec.name == self._codec else codec.open(backend, self._encoder)
            device = self.device if codec.name == self._codec else current_device(backend)
            call_on(device, partial(coder.set_style, *blend(style, looks, shares)))
            call_on(device, coder.reset)
            self.backend, self._codec, self._coder, self._depth = backend, codec.name, coder, depth
            self._looks, self._shares, self.device = looks, shares, device
            self._style, self._classes, self._weights, self._alpha = style, classes, deepcopy(weights), deepcopy(alpha)
            self._names, self._table, self._strengths = names, ClassTable.of(taken, names), new_strengths
        if message and message not in self._warned:
            self._warned.add(message)
            warnings.warn(message, SurrealWarning, stacklevel=3)


def match_classes(style: Style, classes: Mapping[int, str] | None) -> tuple[dict[int, str], str]:
    """The class that each styled value takes, and what the user should be told about the rest."""
    if classes is None:
        return {1: WHOLE}, ""
    taken = {value: name for value, name in classes.items() if name in style.looks}
    lacking = ", ".join(sorted(set(classes.values()) - set(taken.values())))
    if taken or not classes:
        return taken, lacking and f"the style has no class {lacking}: those labels stay unchanged"
    message = f"the style has no class {lacking}, only {', '.join(style.classes)}: using its whole-image statistics"
    return {value: name for value, name in classes.items() if value != 0}, message if style.classes else ""


def strengths(alpha: Alpha, names: list[str], style: Style, classes: Mapping[int, str] | None) -> Floats:
    if not isinstance(alpha, Mapping):
        return np.full(len(names), as_number("alpha", alpha, 0, 1), np.float32)
    for name, value in alpha.items():
        if name not in style.looks and name not in (classes or {}).values():
            raise InputError(
                f"alpha must name classes of the style ({', '.join(style.classes) or 'none'}), got {name!r}"
            )
        as_number(f"alpha for {name}", value, 0, 1)
    return np.array([alpha.get(name, alpha.get(WHOLE, 1)) for name in names], np.float32)
