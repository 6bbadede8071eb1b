"""What a style holds: the statistics of each class's features, in each of a set of real images."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats
from surreal_native.style.clinic import Clinic
from surreal_native.style.codecs import Rank
from surreal_native.style.covariances import Exact, Factored

type Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]
"""Wraps a long loop, as `tqdm.tqdm` does: it gets the items, a title and their number, and passes the items on."""


@dataclass(frozen=True)
class LevelStatistics:
    """One class's feature statistics at one level, image by image."""

    means: Floats  # (N, C)
    covariances: Exact | Factored


@dataclass(frozen=True, eq=False)
class StyleStatistics:
    """The data of a `Style`, which describes the fields. Fitting and storage need no more of it."""

    codec: str
    rank: Rank
    classes: tuple[str, ...]
    images: tuple[str, ...] = field(repr=False)
    groups: Mapping[str, tuple[str, ...]] = field(repr=False)
    credit: str = field(repr=False)
    pixels: Mapping[str, NDArray[np.int64]] = field(repr=False)
    statistics: Mapping[str, Sequence[LevelStatistics]] = field(repr=False)
    errors: Mapping[str, float] = field(default_factory=dict, repr=False)
    clinic: Clinic | None = field(default=None, repr=False)

    @property
    def digest(self) -> str:
        """16 hexadecimal digits that tell this style from one that was fitted otherwise."""
        digest = sha256(repr((self.codec, self.rank, self.images, sorted(self.groups.items()))).encode())
        for name in sorted(self.statistics):
            digest.update(name.encode() + np.asarray(self.statistics[name][0].means, "<f4").tobytes())
        if self.clinic:
            digest.update(json.dumps(self.clinic.to_json(), sort_keys=True).encode())
            for name in sorted(self.clinic.maps):
                digest.update(np.asarray(self.clinic.maps[name][-1][0].offset, "<f4").tobytes())
        return digest.hexdigest()[:16]
