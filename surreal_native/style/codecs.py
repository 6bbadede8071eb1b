"""The two codecs: their constants and their weights."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal

from surreal_native.backend.arrays import Floats
from surreal_native.backend.choice import Backend, choose
from surreal_native.errors import InputError, UnavailableError

type Rank = int | Literal["adaptive"] | None
type Encoder = str | PathLike[str] | None  # the folder of the paper codec's VGG-16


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


FOLDER = Path(__file__).parent / "weights"
LIVE = Codec("live", (16, 32, 64, 64), 5e-3, FOLDER / "live.safetensors", "adaptive", 10_000)
# An image's statistics take 2.4 MB for each class.
PAPER = Codec("paper", (64, 128, 256, 512, 512), 0.2, FOLDER / "vgg16_decoders.safetensors", None, 100)
CODECS = {codec.name: codec for codec in (LIVE, PAPER)}


def codec_named(name: str) -> Codec:
    if name not in CODECS:
        raise InputError(f"codec must be {' or '.join(CODECS)}, got {name!r}")
    return CODECS[name]
