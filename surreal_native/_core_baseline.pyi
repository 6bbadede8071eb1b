"""The native core. Its other builds have the same names; only the package's own modules call them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, LabelMap, RGBImage
from surreal_native.vision.effects import Effects

def instruction_sets() -> list[str]: ...
def worker_count() -> int: ...
def guided_filter(
    guide: NDArray[Any], source: NDArray[Any], radius: int, eps: float, subsample: int, /
) -> NDArray[np.float32] | None: ...
def visibility_measures(frame: RGBImage, mask: NDArray[np.uint8] | None, /) -> tuple[float, float, float, float]: ...
def survey(frame: RGBImage, top: int, left: int, height: int, width: int, rows: int, columns: int, /) -> Floats: ...
def mix_veil(frame: RGBImage, shares: Floats, factor: int, airlight: float, noise: float, /) -> RGBImage: ...
def match_stereo(
    left: RGBImage, right: RGBImage, low: int, high: int, /
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]: ...
def apply_effects(frame: RGBImage, depth: Floats | None, gains: Floats | None, effects: Effects, /) -> RGBImage: ...

class LiveCodec:
    def __init__(self, weights: Mapping[str, Floats], ridge: float, /) -> None: ...
    def set_style(self, means: Sequence[Floats], roots: Sequence[Floats], /) -> None: ...
    def set_maps(self, offsets: Sequence[Floats], gains: Sequence[Floats], /) -> None: ...
    def reset(self) -> None: ...
    def statistics(
        self,
        frame: RGBImage,
        labels: LabelMap,
        values: NDArray[np.int64],
        classes: NDArray[np.int32],
        count: int,
        mapped: int,
        /,
    ) -> tuple[list[Floats], list[Floats]]: ...
    def stylize(
        self,
        frame: RGBImage,
        labels: LabelMap,
        values: NDArray[np.int64],
        classes: NDArray[np.int32],
        alpha: Floats,
        levels: int,
        smoothing: float,
        second_view: bool,
        /,
    ) -> RGBImage: ...

class Restoration:
    def __init__(self) -> None: ...
    def measure(self, frame: RGBImage, black: float, /) -> NDArray[np.int32]: ...
    def fuse(
        self, frame: RGBImage, curve: Floats, least: float, most: float, in_shade: float, lighting: float, /
    ) -> RGBImage: ...
