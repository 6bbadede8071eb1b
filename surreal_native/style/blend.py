"""From each image's share to the one mean and covariance that a class takes."""

from collections.abc import Mapping, Sequence

import numpy as np

from surreal_native.backend.arrays import Floats
from surreal_native.backend.classes import WHOLE
from surreal_native.errors import InputError
from surreal_native.style.codecs import CODECS
from surreal_native.style.covariances import Exact, matrix_power
from surreal_native.style.model import Style
from surreal_native.style.statistics import LevelStatistics
from surreal_native.style.weighting import Shares, Weights, shares_at


def blend(style: Style, names: Sequence[str], shares: Shares) -> tuple[list[Floats], list[Floats]]:
    """For each level, the named classes' means (K, C) and the roots of their covariances plus the ridge (K, C, C)."""
    codec, distinct = CODECS[style.codec], list(dict.fromkeys(names))
    rows = [distinct.index(name) for name in names]
    means: list[Floats] = []
    roots: list[Floats] = []
    for level, channels in enumerate(codec.widths):
        parts = [(style.statistics[name][level], shares[name]) for name in distinct]
        covariances = np.reshape([own.covariances.blend(share) for own, share in parts], (-1, channels, channels))
        means.append(np.reshape([share @ own.means for own, share in parts], (-1, channels)).astype(np.float32)[rows])
        roots.append(matrix_power(covariances, codec.ridge, 0.5).astype(np.float32)[rows])
    return means, roots


def fixed_maps(style: Style, names: Sequence[str], shares: Shares, depth: int) -> tuple[list[Floats], list[Floats]]:
    """For each level, the named classes' offsets (K, C) and gains (K, C, C). A class without a map keeps its features.

    The maps lead to all of the style's images together. Other shares move the mean of the finest level, the colour.
    """
    assert style.clinic
    widths, pooled = CODECS[style.codec].widths, shares_at(style, None, 0)
    offsets: list[Floats] = [np.zeros((len(names), width), np.float32) for width in widths]
    gains: list[Floats] = [np.tile(np.eye(width, dtype=np.float32), (len(names), 1, 1)) for width in widths]
    for row, name in enumerate(names):
        if name in style.clinic.maps:
            for level, fixed in enumerate(style.clinic.maps[name][depth - 1]):
                gains[level][row], offsets[level][row] = fixed
            offsets[0][row] += (shares[name] - pooled[name]) @ style.statistics[name][0].means
    return offsets, gains


def joined(parts: Mapping[str, tuple[Style, Weights]]) -> Style:
    """A style with one image for each part, which is a style under some weights. They all count alike."""
    styles = [style for style, _ in parts.values()]
    codecs = sorted({style.codec for style in styles})
    if len(codecs) > 1:
        raise InputError(f"styles must be fitted with the same codec to be blended, got {' and '.join(codecs)}")
    shares = [shares_at(style, weights, 0) for style, weights in parts.values()]
    classes = tuple(dict.fromkeys(name for style in styles for name in style.classes))

    def joined_level(name: str, level: int) -> LevelStatistics:
        means, covariances = [], []
        for style, share in zip(styles, shares):
            # A style that lacks the class gets no share in it, so what stands in does not matter.
            source = name if name in share else WHOLE
            own = style.statistics[source][level]
            means.append(share[source] @ own.means)
            covariances.append(own.covariances.blend(share[source]))
        return LevelStatistics(np.array(means, np.float32), Exact(np.array(covariances, np.float32)))

    levels = range(len(CODECS[codecs[0]].widths))
    statistics = {name: [joined_level(name, level) for level in levels] for name in [*classes, WHOLE]}
    pixels = {name: np.array([name in style.statistics for style in styles], np.int64) for name in statistics}
    credit = " ".join(dict.fromkeys(style.credit for style in styles))
    return Style(codecs[0], None, classes, tuple(parts), {}, credit, pixels, statistics)
