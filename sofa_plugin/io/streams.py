"""How each encoding in the table of streams is stored in a file."""

import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config.streams import Stream
from sofa_plugin.io.images import decode_image, encode_image
from surreal_native import InputError

FLOW_STEPS, FLOW_ZERO = 64, 2**15  # KITTI's encoding
DIRECTION_STEPS = 2**15 - 1


def encode_stream(stream: Stream, image: NDArray[Any], jpeg: bool) -> bytes:
    if stream.encoding == "flow":
        steps = np.rint(image * FLOW_STEPS)
        valid = np.maximum(abs(steps[..., :1]), abs(steps[..., 1:])) < FLOW_ZERO
        image = np.dstack([np.where(valid, steps, 0) + FLOW_ZERO, valid]).astype(np.uint16)
    if stream.encoding == "directions":
        image = np.rint((image + 1) * DIRECTION_STEPS).astype(np.uint16)
    if stream.encoding == "matrices":
        np.save(buffer := io.BytesIO(), image)
        return buffer.getvalue()
    return encode_image(stream.suffix(jpeg), image)


def read_stream(stream: Stream, path: Path) -> NDArray[Any]:
    if stream.encoding == "matrices":
        try:
            return np.load(path, allow_pickle=False)
        except (ValueError, EOFError) as error:
            raise InputError(f"{path} is damaged: {error}") from None
    stored = decode_image(path, cv2.IMREAD_COLOR_RGB if stream.encoding == "colour" else cv2.IMREAD_UNCHANGED)
    if stream.encoding == "flow":  # blue, green, red
        flow = (stored[..., :0:-1].astype(np.float32) - FLOW_ZERO) / FLOW_STEPS
        return np.where(stored[..., :1] > 0, flow, np.float32("nan"))
    if stream.encoding == "directions":
        return stored[..., ::-1].astype(np.float32) / DIRECTION_STEPS - 1
    return stored > 0 if stream.encoding == "flags" else stored
