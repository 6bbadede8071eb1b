"""The two codecs: their constants, their weights, and the one interface of what runs them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, LabelMap, RGBImage
from surreal_native.backend.choice import Backend, choose, core
from surreal_native.errors import InputError, UnavailableError

type Rank = int | Literal["adaptive"] | None
type Encoder = str | PathLike[str] | None  # the folder of the paper codec's VGG-16


class Coder(Protocol):
    """`values` and `classes` are a ClassTable. Lists hold an array for each level, with a row for each class."""

    def statistics(
        self, frame: RGBImage, labels: LabelMap, values: NDArray[np.int64], classes: NDArray[np.int32], count: int, /
    ) -> tuple[list[Floats], list[Floats]]:
        """The features' means and covariances; 0 for a class that is not in the frame."""

    def set_style(self, means: Sequence[Floats], roots: Sequence[Floats], /) -> None:
        """Sets each class's mean and the root of its covariance plus the ridge. New classes need a reset."""

    def reset(self) -> None:
        """Forgets past frames."""

    def stylize(
        self,
        frame: RGBImage,
        labels: LabelMap,
        values: NDArray[np.int64],
        classes: NDArray[np.int32],
        alpha: Floats,
        depth: int,
        smoothing: float,
        second_view: bool,
        /,
    ) -> RGBImage:
        """WCT at each level up to `depth`. Pixels without a class, or with an `alpha` of 0, stay as they are.

        The second view of a stereo pair takes the first one's transforms, for the classes that it had.
        """


@dataclass(frozen=True)
class Codec:
    name: str
    widths: tuple[int, ...]  # channels at each level
    ridge: float  # added to both covariances' diagonals: it bounds the gain on flat regions
    file: Path
    rank: Rank  # unless the user names one
    max_images: int

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.file.read_bytes()).hexdigest()

    @cached_property
    def weights(self) -> dict[str, Floats]:
        from safetensors.numpy import load_file

        return load_file(self.file)

    def choose(self, backend: Backend) -> Backend:
        if self is PAPER and backend in ("cuda", "cpu"):
            raise UnavailableError(f"the paper codec has no {backend} back end: use auto, which runs it in PyTorch")
        return choose("python" if self is PAPER and backend == "auto" else backend)

    def open(self, backend: Backend, encoder: Encoder = None) -> Coder:
        """On a back end that it has chosen."""
        if backend != "python":
            return core(backend).LiveCodec(self.weights, self.ridge)
        if find_spec("torch") is None:
            what = "the paper codec" if self is PAPER else "the python back end"
            raise UnavailableError(f"{what} stylizes with PyTorch, which is not installed: pip install torch")
        from surreal_native.style.live_python import LiveCoder
        from surreal_native.style.paper import PaperCoder

        return PaperCoder(encoder) if self is PAPER else LiveCoder()


FOLDER = Path(__file__).parent / "weights"
LIVE = Codec("live", (16, 32, 64, 64), 5e-3, FOLDER / "live.safetensors", "adaptive", 10_000)
# An image's statistics take 2.4 MB for each class.
PAPER = Codec("paper", (64, 128, 256, 512, 512), 0.2, FOLDER / "vgg16_decoders.safetensors", None, 100)
CODECS = {codec.name: codec for codec in (LIVE, PAPER)}


def codec_named(name: str) -> Codec:
    if name not in CODECS:
        raise InputError(f"codec must be {' or '.join(CODECS)}, got {name!r}")
    return CODECS[name]
