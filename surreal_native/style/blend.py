"""From each image's share to the one mean and covariance that a class takes."""

from collections.abc import Mapping, Sequence

import numpy as np

from surreal_native.backend.arrays import Floats
from surreal_native.backend.classes import WHOLE
from surreal_native.errors import InputError
from surreal_native.style.codecs import CODECS
from surreal_native.style.covariances import Exact, matrix_power
from surreal_native.style.model import Look, Style
from surreal_native.style.weighting import Shares, Weights, shares_at


def blend(style: Style, names: Sequence[str], shares: Shares) -> tuple[list[Floats], list[Floats]]:
    """For each level, the named classes' means (K, C) and the roots of their covariances plus the ridge (K, C, C)."""
    codec, distinct = CODECS[style.codec], list(dict.fromkeys(names))
    rows = [distinct.index(name) for name in names]
    means: list[Floats] = []
    roots: list[Floats] = []
    for level, channels in enumerate(codec.widths):
        looks = [(style.looks[name][level], shares[name]) for name in distinct]
        covariances = np.reshape([look.covariances.blend(share) for look, share in looks], (-1, channels, channels))
        means.append(np.reshape([share @ look.means for look, share in looks], (-1, channels)).astype(np.float32)[rows])
        roots.append(matrix_power(covariances, codec.ridge, 0.5).astype(np.float32)[rows])
    return means, roots


def joined(parts: Mapping[str, tuple[Style, Weights]]) -> Style:
    """A style with one image for each part, which is a style under some weights. They all count alike."""
    styles = [style for style, _ in parts.values()]
    codecs = sorted({style.codec for style in styles})
    if len(codecs) > 1:
        raise InputError(f"styles must be fitted with the same codec to be blended, got {' and '.join(codecs)}")
    shares = [shares_at(style, weights, 0) for style, weights in parts.values()]
    classes = tuple(dict.fromkeys(name for style in styles for name in style.classes))

    def look(name: str, level: int) -> Look:
        # A style that lacks the class gets no share in it, so what stands in does not matter.
        own = [
            (s.looks[k][level], share[k])
            for s, share in zip(styles, shares)
            for k in [name if name in share else WHOLE]
        ]
        means = np.array([share @ look.means for look, share in own], np.float32)
        return Look(means, Exact(np.array([look.covariances.blend(share) for look, share in own], np.float32)))

    names = [*classes, WHOLE]
    pixels = {name: np.array([name in style.looks for style in styles], np.int64) for name in names}
    looks = {name: [look(name, level) for level in range(len(styles[0].looks[WHOLE]))] for name in names}
    credit = " ".join(dict.fromkeys(style.credit for style in styles))
    return Style(styles[0].codec, None, classes, tuple(parts), {}, credit, pixels, looks)
