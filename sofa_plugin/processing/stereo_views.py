"""The two views of each instant: from two inputs, from a stereo recording, or from the halves of one input."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.config.schema import require_among
from sofa_plugin.config.streams import RIGHT
from sofa_plugin.io.listing import AnyPath, as_path
from sofa_plugin.processing.sequences import ImageSequence, InputFrame
from surreal_native.vision.pairing import find_pairing
from surreal_native.vision.survey import BRIGHTEST_BORDER

LAYOUTS = {"side-by-side": 1, "top-and-bottom": 0}  # and the axis along which each is cut
PATIENCE = 60  # frames without detail, after which the layout is given up on


class StereoViews:
    """Iterating gives the left view's frame, and the right view's image."""

    def __init__(self, left: AnyPath, right: AnyPath | None, layout: str | None, swap: bool) -> None:
        require_among("layout", [layout] if layout else [], LAYOUTS)
        if right and layout:
            raise sn.InputError(f"a layout is for one input that holds both views, got two inputs and {layout}")
        if right and as_path(right).resolve() == as_path(left).resolve():
            raise sn.InputError(f"the left and the right view are both {left}; what holds both views is named once")
        self.first, self._swap = ImageSequence(left), swap
        self.second = ImageSequence(right) if right else None
        if not right and not layout and self.first.recording:
            if not self.first.recording.manifest["stereo"]:
                raise sn.InputError(f"{left} is no recording made with --stereo: name the right view too")
            self.second = ImageSequence(left, f"stylized{RIGHT}")
        self.layout: str | None = None
        self._parts: Any = ()
        if not self.second:
            self.layout, self._parts = find_layout(self.first, layout)

    def __iter__(self) -> Iterator[tuple[InputFrame, sn.RGBImage]]:
        for frame, right in paired(self.first, self.second) if self.second else self._halved():
            yield (replace(frame, image=right), frame.image) if self._swap else (frame, right)

    def _halved(self) -> Iterator[tuple[InputFrame, sn.RGBImage]]:
        for frame in self.first:
            # A video keeps its size and its bars. Each image of a folder has its own.
            parts = self._parts if self.first.video else halves(frame.image, str(self.layout))
            left, right = (np.ascontiguousarray(frame.image[part]) for part in parts)
            yield replace(frame, image=left), right


def halves(image: sn.RGBImage, layout: str) -> Sequence[Any]:
    """The index of each view. Black bars round both, or between them, would shift one against the other."""
    axis = LAYOUTS[layout]
    length = image.shape[axis]
    lit = image.max(1 - axis).max(1) > BRIGHTEST_BORDER
    half = length // 2
    outer, inner, other_inner, other_outer = (
        (int(lines.argmax()) for lines in (lit[:half], lit[:half][::-1], lit[length - half :], lit[::-1][:half]))
        if half
        else (0, 0, 0, 0)
    )
    if max(abs(outer - other_outer), abs(inner - other_inner)) > 2 or abs(outer - inner) <= 2:
        outer = inner = 0
    parts = slice(outer, half - inner), slice(length - half + inner, length - outer)
    return [(slice(None), part) if axis else part for part in parts]


def find_layout(sequence: ImageSequence, given: str | None) -> tuple[str, Sequence[Any]]:
    """By the first frame that has any detail."""
    parts: Sequence[Any] = ()
    for frame in sequence.frames(range(PATIENCE)):
        faults = []
        for layout in [given] if given else LAYOUTS:
            parts = halves(frame.image, layout)
            pairing = find_pairing(frame.image[parts[0]], frame.image[parts[1]], "auto")
            if pairing.range:
                return layout, parts
            faults.append(pairing.fault)
        if any(faults):
            break
    if given:
        return given, parts
    raise sn.InputError(
        f"{sequence.path} has no two views side by side or one above the other: name the right view too"
    )


def paired(left: ImageSequence, right: ImageSequence) -> Iterator[tuple[InputFrame, sn.RGBImage]]:
    unequal = sn.InputError(f"{left.path} and {right.path} do not have the same number of frames")
    if left.count and right.count and left.count != right.count:
        raise unequal
    if set(left.names) & set(right.names) and left.names != right.names:
        odd = min({*left.names} ^ {*right.names})
        raise sn.InputError(f"{left.path} and {right.path} do not pair up: only one has {odd}")
    for one, other in zip_longest(left, right):
        if one is None or other is None:
            raise unequal
        if one.image.shape != other.image.shape:
            raise sn.InputError(f"the left view {one.name} and the right view {other.name} differ in size")
        yield one, other.image
