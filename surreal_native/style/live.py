"""The live codec: its constants, its weights, and the one interface of its native and Python versions."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from surreal_native.arrays import Floats, Frame, LabelMap
from surreal_native.backend import Backend, core
from surreal_native.errors import UnavailableError

NAME = "live"
WIDTHS = (16, 32, 64, 64)  # channels at 1/2, 1/4, 1/8 and 1/16 of the frame
RIDGE = 5e-3  # added to both covariances' diagonals: it bounds the gain on flat regions
WEIGHTS = Path(__file__).parent / "weights" / "live.safetensors"


class Codec(Protocol):
    """`values` and `classes` are a ClassTable. Lists hold an array for each level, with a row for each class."""

    def statistics(
        self, frame: Frame, labels: LabelMap, values: NDArray[np.int64], classes: NDArray[np.int32], count: int, /
    ) -> tuple[list[Floats], list[Floats]]:
        """The features' means and covariances; 0 for a class that is not in the frame."""

    def set_style(self, means: Sequence[Floats], roots: Sequence[Floats], /) -> None:
        """Sets each class's mean and the root of its covariance plus the ridge, and forgets past frames."""

    def reset(self) -> None:
        """Forgets past frames."""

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
    ) -> Frame:
        """Full-strength WCT at each level up to `depth`; `alpha` then mixes frame and result pixel by pixel.

        The second view of a stereo pair takes the first one's transforms, for the classes that it had.
        """


@cache
def weights_hash() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()


@cache
def weights() -> dict[str, Floats]:
    from safetensors.numpy import load_file

    return load_file(WEIGHTS)


def open_codec(backend: Backend) -> Codec:
    if backend != "python":
        return core(backend).LiveCodec(weights(), RIDGE)
    if find_spec("torch") is None:
        raise UnavailableError("the python back end stylizes with PyTorch, which is not installed: pip install torch")
    from surreal_native.style.live_python import LiveCodec

    return LiveCodec(weights(), RIDGE)
