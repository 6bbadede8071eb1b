"""A style: what each class looks like, in each of a set of real images."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from os import PathLike
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surreal_native.backend.arrays import Floats
from surreal_native.backend.choice import Backend
from surreal_native.style.codecs import Encoder, Rank
from surreal_native.style.covariances import Exact, Factored

type Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]  # items, title, how many: as tqdm


@dataclass(frozen=True)
class Look:
    """One class's feature statistics at one level, image by image."""

    means: Floats  # (N, C)
    covariances: Exact | Factored


@dataclass(frozen=True, eq=False)
class Style:
    """Feature statistics of real images, class by class. It holds no image.

    `pixels` and `looks` have an entry for each class, and one named "*" for the whole image.
    """

    codec: str
    rank: Rank
    classes: tuple[str, ...]
    images: tuple[str, ...] = field(repr=False)
    groups: Mapping[str, tuple[str, ...]] = field(repr=False)  # a surgery's name -> its images
    credit: str = field(repr=False)
    pixels: Mapping[str, NDArray[np.int64]] = field(repr=False)  # class -> its size in each image
    looks: Mapping[str, Sequence[Look]] = field(repr=False)  # class -> a look for each level
    errors: Mapping[str, float] = field(default_factory=dict, repr=False)  # class -> how far CP is off, if known

    @property
    def digest(self) -> str:
        """Tells this style from one that was fitted otherwise."""
        digest = sha256(repr((self.codec, self.rank, self.images, sorted(self.groups.items()))).encode())
        for name in sorted(self.looks):
            digest.update(name.encode() + np.asarray(self.looks[name][0].means, "<f4").tobytes())
        return digest.hexdigest()[:16]

    @staticmethod
    def fit(
        frames: Iterable[ArrayLike],
        label_maps: Iterable[ArrayLike] | None = None,
        classes: Mapping[int, str] | None = None,
        codec: str = "live",
        rank: Rank | Literal["auto"] = "auto",
        *,
        names: Sequence[str] | None = None,
        groups: Sequence[str] | None = None,
        credit: str = "",
        backend: Backend = "auto",
        encoder: Encoder = None,
        progress: Progress | None = None,
    ) -> "Style":
        """Measures a style. Frames are read one at a time and may differ in size.

        Args:
            frames: uint8 (H, W, 3) RGB.
            label_maps: integer (H, W), one a frame. Without them the style is one of the whole image.
            classes: value in the label map -> class; other values are ignored.
            codec: the network whose features are measured: "live" or "paper".
            rank: of the CP decomposition of each class's covariances. "adaptive" is the level's number of channels;
                None keeps them exact. "auto" is adaptive for the live codec, and exact for the paper's.
            names: one a frame; "0", "1", ... otherwise.
            groups: for each frame, the surgery that it comes from.
            credit: whose images these are, and under which licence.
            encoder: the folder that holds the paper codec's VGG-16; it is downloaded otherwise.
            progress: wraps the long loops, as `tqdm.tqdm` does.
        """
        from surreal_native.style.fitting import fit

        return fit(frames, label_maps, classes, codec, rank, names, groups, credit, backend, encoder, progress)

    @staticmethod
    def load(style: str | PathLike[str]) -> "Style":
        """Reads a bundled style by its name, or a `.style` file."""
        from surreal_native.style.storage import load

        return load(style)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes one safetensors file, which appears whole or not at all."""
        from surreal_native.style.storage import save

        save(self, path)
