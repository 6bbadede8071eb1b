"""The images that a viewport can show of a frame."""

import numpy as np

from sofa_plugin.frames import Frame
from sofa_plugin.io.colours import colour_depth, colour_disparity, colour_labels
from surreal_native import RGBImage


def resolve(view: str, frame: Frame) -> str:
    return view if view != "auto" else "stylized" if frame.restored is None else "restored"


def image_of(view: str, frame: Frame) -> RGBImage:
    """It may be one of the frame's own arrays."""
    if view == "labels":
        return colour_labels(frame.labels)
    if view == "depth":
        return colour_depth(frame.depth)
    if view == "disparity":
        return colour_disparity(frame.match.disparity, *frame.match.range) if frame.match else frame.stylized
    if view == "split":
        middle = frame.raw.shape[1] // 2
        image = np.hstack([frame.raw[:, :middle], frame.stylized[:, middle:]])
        image[:, middle] = 255
        return image
    return getattr(frame, view)
