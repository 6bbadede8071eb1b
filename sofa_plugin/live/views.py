"""The pictures that a viewport can show of a frame."""

import numpy as np

from sofa_plugin.frame import Frame
from sofa_plugin.media.pictures import colour_depth, colour_labels
from surreal_native.arrays import Frame as Picture


def resolve(view: str, frame: Frame) -> str:
    return view if view != "auto" else "stylized" if frame.restored is None else "restored"


def picture_of(view: str, frame: Frame) -> Picture:
    """It may be one of the frame's own arrays."""
    if view == "labels":
        return colour_labels(frame.labels)
    if view == "depth":
        return colour_depth(frame.depth)
    if view == "split":
        middle = frame.raw.shape[1] // 2
        picture = np.hstack([frame.raw[:, :middle], frame.stylized[:, middle:]])
        picture[:, middle] = 255
        return picture
    return getattr(frame, view)
