"""How red a clinic's eyes are."""

from collections.abc import Sequence

import cv2
import numpy as np

from sofa_plugin.matching.classes import SCLERA
from sofa_plugin.matching.eyes import Eye
from sofa_plugin.matching.ranges import Range, spanning

DENSITY = 16  # pixels to a millimetre
CONTRASTS = {0.2: 0.0085, 1: 0.0145, 2: 0.032}  # that the scene has at these values of `vessels`


def fit_vessels(eyes: Sequence[Eye]) -> Range:
    found = [value for eye in eyes if (value := contrast(eye)) is not None] or [CONTRASTS[1]]
    return spanning(np.interp(found, list(CONTRASTS.values()), list(CONTRASTS)), 0.45, (0, 2))


def contrast(eye: Eye) -> float | None:
    """The median contrast of the well-lit sclera at a vessel's width, in green, which blood absorbs most."""
    scale = DENSITY / eye.scale
    green = cv2.resize(eye.image[..., 1].astype(np.float32), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    sclera = cv2.resize((eye.whole == SCLERA).view(np.uint8), green.shape[::-1], interpolation=cv2.INTER_NEAREST)
    inner = cv2.erode(sclera, np.ones((13, 13), np.uint8)) > 0
    if not inner.any():
        return None
    fine, coarse = (cv2.GaussianBlur(np.log(green + 8), (0, 0), sigma) for sigma in (1, 3))
    return float(np.median(abs(fine - coarse)[inner & (green >= 0.6 * np.percentile(green[inner], 90))]))
