"""From a frame's histograms to the brightness that restoration aims for. All back ends share these steps."""

import numpy as np

from surreal_native.backend.arrays import Floats

CLIPPED = 0.01  # the share of pixels at each end of the retinex range that is cut off
NARROWEST = 100  # bins: a nearly flat frame is not stretched over the whole range
STEEPEST = 2.5  # the equalization's slope, in units of a plain stretch
MOST_GAIN = 4.0
OFFSET = 8  # added to a value before its logarithm is taken, or noise in the dark would rule it
GLINTS, HIGHLIGHTS = 0.02, 0.1  # shares of the brightest pixels: the highlights, less the glints, show the exposure
WELL_LIT_MEAN, WELL_LIT_HIGHLIGHTS = 100, 190  # mean luma


def lighting_of(luma_counts: Floats) -> float:
    return float(np.average(np.log(np.arange(256) + OFFSET), weights=luma_counts))


def quantile(counts: Floats, share: float) -> float:
    """In bins, as if each bin's pixels were spread evenly over it."""
    return float(np.interp(share * counts.sum(), np.append(0, counts.cumsum()), np.arange(len(counts) + 1)))


def equalization(counts: Floats) -> Floats:
    """The luma, 0 to 255, that the lower edge of each retinex bin should get, and one more for the last upper edge."""
    low, high = quantile(counts, CLIPPED), quantile(counts, 1 - CLIPPED)
    spare = max(0.0, NARROWEST - (high - low)) / 2
    bins = np.arange(len(counts))
    starts, ends = np.maximum(bins, low - spare), np.minimum(bins + 1, high + spare)
    inside = (ends - starts).clip(0, 1)
    even = inside / inside.sum()
    slopes = np.minimum(inside * counts / counts.sum(), STEEPEST * even)
    slopes += (1 - slopes.sum()) * even
    return np.append(0, 255 * slopes.cumsum()).astype(np.float32)


def gain_limits(counts: Floats) -> Floats:
    """How much a pixel is brightened: the least, the most, and the most in the shade. All are 1 for a well-lit frame.

    The least is what the whole frame lacks, as far as its highlights allow. The equalization may make up for part of
    the rest. The dimmer the frame, the more the shaded parts may gain on top.
    """
    levels, brighter = np.arange(len(counts)), counts[::-1].cumsum()[::-1] - counts
    highlights, glints = (np.clip(share * counts.sum() - brighter, 0, counts) for share in (HIGHLIGHTS, GLINTS))
    for_highlights = WELL_LIT_HIGHLIGHTS / max(1, np.average(levels, weights=highlights - glints))
    for_mean = max(1, WELL_LIT_MEAN / max(1, np.average(levels, weights=counts)))
    least = max(1, min(for_highlights, for_mean))
    most = least * (for_mean / least) ** 0.6
    return np.clip([least, most, most * least], 1, MOST_GAIN)
