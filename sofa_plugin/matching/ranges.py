"""From what some frames show to the range that patients are drawn from."""

from typing import Any

import numpy as np

type Range = tuple[float, float]


def around(middle: float, reach: float, limits: Range) -> Range:
    low, high = np.clip([middle - reach, middle + reach], *limits).round(3)
    return float(low), float(high)


def spanning(values: Any, least_reach: float, limits: Range, explained: float = 0) -> Range:
    """The even range with their mean and spread, outliers aside. One video is one patient, hence a least reach.

    `explained` is the part of their variance that something else adds again.
    """
    usual = np.clip(values, *np.percentile(values, [5, 95]))
    return around(usual.mean(), max(3 * (usual.var() - explained), least_reach**2) ** 0.5, limits)
