"""The two views of each instant: from two inputs, from a stereo recording, or from the halves of one input."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

import numpy as np

import surreal_native as sn
from sofa_plugin.config.schema import require_among
from sofa_plugin.config.streams import RIGHT
from sofa_plugin.io.listing import AnyPath, as_path
from sofa_plugin.processing.sequences import ImageSequence, InputFrame
from surreal_native.vision.pairing import find_pairing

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
        self.layout = None if self.second else layout or find_layout(self.first)

    def __iter__(self) -> Iterator[tuple[InputFrame, sn.RGBImage]]:
        for frame, right in paired(self.first, self.second) if self.second else self._halved():
            yield (replace(frame, image=right), frame.image) if self._swap else (frame, right)

    def _halved(self) -> Iterator[tuple[InputFrame, sn.RGBImage]]:
        for frame in self.first:
            left, right = halves(frame.image, str(self.layout))
            yield replace(frame, image=left), right


def halves(image: sn.RGBImage, layout: str) -> tuple[sn.RGBImage, sn.RGBImage]:
    axis = LAYOUTS[layout]
    half = image.shape[axis] // 2
    left, _, right = np.split(image, [half, image.shape[axis] - half], axis)
    return np.ascontiguousarray(left), np.ascontiguousarray(right)


def find_layout(sequence: ImageSequence) -> str:
    for frame in sequence.frames(range(PATIENCE)):
        pairings = {layout: find_pairing(*halves(frame.image, layout), "auto") for layout in LAYOUTS}
        if found := [layout for layout, pairing in pairings.items() if pairing.range]:
            return found[0]
        if any(pairing.fault for pairing in pairings.values()):
            break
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
