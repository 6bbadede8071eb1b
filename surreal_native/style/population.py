"""Whitening by the population: one fixed affine map for each class and level, from many renders to real frames."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from surreal_native.backend.arrays import Floats, LabelMap, RGBImage
from surreal_native.backend.classes import ClassTable
from surreal_native.style.clinic import AffineMap
from surreal_native.style.codecs import LIVE
from surreal_native.style.coders import open_coder
from surreal_native.style.covariances import matrix_power

type Labelled = tuple[RGBImage, LabelMap]

# The factor by which each level may stretch or flatten a direction. Colour passes through all levels, so they multiply.
# With more, irises turn white or black, or all look alike.
MOST_GAINS = (1.2, 1.1, 1.06, 1.04)


class Pooled(NamedTuple):
    """Each class's mean (K, C) over all frames, and its mean covariance within a frame (K, C, C)."""

    means: Floats
    covariances: Floats


def transport(source: Pooled, target: Pooled, most: float) -> tuple[Floats, Floats]:
    """The offsets and gains of the optimal transport between Gaussians, which changes the features least.

    What differs between frames is no part of the covariances, so it passes through: two irises stay two colours.
    """
    root, inverse = (matrix_power(source.covariances, LIVE.ridge, power) for power in (0.5, -0.5))
    wanted = matrix_power(target.covariances, LIVE.ridge, 1)
    values, vectors = np.linalg.eigh(inverse @ matrix_power(root @ wanted @ root, 0, 0.5) @ inverse)
    gains = (vectors * values.clip(1 / most, most)[:, None]) @ vectors.swapaxes(1, 2)
    return target.means - np.einsum("ki,kij->kj", source.means, gains), gains


class Solver:
    """`classes` names the values of the label maps. Each class must occur among the renders and the real frames."""

    def __init__(self, renders: Sequence[Labelled], real: Sequence[Labelled], classes: Mapping[int, str]) -> None:
        self._names = list(classes.values())
        self._table = ClassTable.of(classes, self._names)
        self._coder = open_coder(LIVE, LIVE.choose("cpu"), None)
        self._renders = renders
        self._targets = self._pooled(real, 0)
        self._unmapped = self._pooled(renders, 0)
        self._colours = self._mean_colours(real)

    def maps(self) -> dict[str, list[list[AffineMap]]]:
        """As a `Clinic` holds them."""
        by_depth = [self._solve(depth) for depth in range(1, len(LIVE.widths) + 1)]
        return {name: [[level[k] for level in levels] for levels in by_depth] for k, name in enumerate(self._names)}

    def _solve(self, depth: int) -> list[list[AffineMap]]:
        """Coarse to fine, as each level meets what the coarser ones have changed."""
        offsets = [np.zeros((len(self._names), width), np.float32) for width in LIVE.widths]
        gains = [np.zeros((len(self._names), width, width), np.float32) for width in LIVE.widths]
        for level in reversed(range(depth)):
            source = self._unmapped if level == depth - 1 else self._pooled(self._renders, depth)
            offsets[level][:], gains[level][:] = transport(source[level], self._targets[level], MOST_GAINS[level])
            self._coder.set_maps(offsets, gains)
        # The decoder is not the encoder's exact inverse, so the mean colours are put right at the end.
        offsets[0] += (self._colours - self._mean_colours(self._stylized(depth))) @ self._features_of_colour()
        return [[AffineMap(*one) for one in zip(gains[level], offsets[level])] for level in range(depth)]

    def _pooled(self, frames: Sequence[Labelled], mapped: int) -> list[Pooled]:
        pixels = np.array([[np.count_nonzero(x == value) for value in self._table.values] for _, x in frames])
        shares = pixels / pixels.sum(0)
        measured = [self._coder.statistics(*frame, *self._table, len(self._names), mapped) for frame in frames]
        return [
            Pooled(*(np.einsum("nk,nk...->k...", shares, [own[part][level] for own in measured]) for part in (0, 1)))
            for level in range(len(LIVE.widths))
        ]

    def _stylized(self, depth: int) -> list[Labelled]:
        alpha = np.ones(len(self._names), np.float32)
        return [(self._coder.stylize(*x, *self._table, alpha, depth, 0, False), x[1]) for x in self._renders]

    def _mean_colours(self, frames: Sequence[Labelled]) -> Floats:
        sample = [(image[::3, ::3], labels[::3, ::3]) for image, labels in frames]
        return np.array(
            [np.concatenate([x[own == value] for x, own in sample]).mean(0) for value in self._table.values]
        )

    @staticmethod
    def _features_of_colour() -> Floats:
        """(3, C): what one level more of each channel adds to the finest features, which are linear in the pixels."""
        weights = LIVE.weights["encoder.0.0.weight"]
        return weights.reshape(len(weights), 3, -1).sum(2).T / 255
