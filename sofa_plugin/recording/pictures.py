"""Picture files: one stream's frame, and the raw | labels | stylized preview."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frame import Frame
from surreal_native import replacing


def write_picture(path: Path, picture: NDArray[Any]) -> None:
    encoded = cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture)[1]
    with replacing(path) as partial:
        partial.write_bytes(encoded.data)


def colour_labels(labels: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """A colour for each id, the same in every run; neighbouring ids get hues far apart. The background is black."""
    ids = np.arange(int(labels.max()) + 1)
    hsv = np.stack([ids * 0.618034 % 1 * 180, 150 + ids % 3 * 30, (235 - ids % 2 * 45) * (ids > 0)], 1)
    return cv2.cvtColor(hsv[None].astype(np.uint8), cv2.COLOR_HSV2RGB)[0][labels]


def preview(frame: Frame) -> NDArray[np.uint8]:
    return np.hstack([frame.raw, colour_labels(frame.labels), frame.stylized])
