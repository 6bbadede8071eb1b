"""How each encoding in the table of streams is stored in a file."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config.streams import Stream
from sofa_plugin.io.images import decode_image, encode_image

FLOW_STEPS, FLOW_ZERO = 64, 2**15  # KITTI's encoding


def encode_stream(stream: Stream, image: NDArray[Any], jpeg: bool) -> bytes:
    if stream.encoding == "flow":
        steps = np.rint(image * FLOW_STEPS)
        valid = np.maximum(abs(steps[..., :1]), abs(steps[..., 1:])) < FLOW_ZERO
        image = np.dstack([np.where(valid, steps, 0) + FLOW_ZERO, valid]).astype(np.uint16)
    return encode_image(stream.suffix(jpeg), image)


def read_stream(stream: Stream, path: Path) -> NDArray[Any]:
    stored = decode_image(path, cv2.IMREAD_COLOR_RGB if stream.encoding == "colour" else cv2.IMREAD_UNCHANGED)
    if stream.encoding == "flow":  # blue, green, red
        flow = (stored[..., :0:-1].astype(np.float32) - FLOW_ZERO) / FLOW_STEPS
        return np.where(stored[..., :1] > 0, flow, np.float32("nan"))
    return stored > 0 if stream.encoding == "flags" else stored
