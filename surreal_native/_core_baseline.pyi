"""The native core. Its other builds have the same names; only the package's own modules call them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surreal_native.arrays import Floats, Frame, LabelMap
from surreal_native.vision.optics import Effects

def instruction_sets() -> list[str]: ...
def worker_count() -> int: ...
def guided_filter(
    guide: NDArray[Any], source: NDArray[Any], radius: int, eps: float, subsample: int, /
) -> NDArray[np.float32] | None: ...
def visibility_measures(frame: Frame, mask: NDArray[np.uint8] | None, /) -> tuple[float, float, float, float]: ...
def match_stereo(
    left: Frame, right: Frame, low: int, high: int, /
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]: ...
def apply_effects(frame: Frame, depth: Floats | None, gains: Floats | None, effects: Effects, /) -> Frame: ...

class LiveCodec:
    def __init__(self, weights: Mapping[str, Floats], ridge: float, /) -> None: ...
    def set_style(self, means: Sequence[Floats], roots: Sequence[Floats], /) -> None: ...
    def reset(self) -> None: ...
    def statistics(
        self, frame: Frame, labels: LabelMap, values: NDArray[np.int64], classes: NDArray[np.int32], count: int, /
    ) -> tuple[list[Floats], list[Floats]]: ...
    def stylize(
        self,
        frame: Frame,
        labels: LabelMap,
        values: NDArray[np.int64],
        classes: NDArray[np.int32],
        alpha: Floats,
        depth: int,
        smoothing: float,
        second_view: bool,
        /,
    ) -> Frame: ...

class Restoration:
    def __init__(self) -> None: ...
    def measure(self, frame: Frame, black: float, /) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
    def fuse(
        self, frame: Frame, curve: Floats, least: float, most: float, in_shade: float, lighting: float, /
    ) -> Frame: ...
