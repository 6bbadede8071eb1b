"""Everything that is known about one instant."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.camera import Camera
from surreal_native import Visibility


@dataclass(frozen=True, eq=False, repr=False)
class Capture:
    """What SOFA drew. The arrays are the frame's own, top row first."""

    time: float  # simulated seconds
    raw: NDArray[np.uint8]  # (H, W, 3) RGB
    labels: NDArray[np.uint16]  # (H, W); 0 on the background
    depth: NDArray[np.float32]  # (H, W), along the optical axis in scene units; infinite on the background
    camera: Camera


@dataclass(frozen=True, eq=False, repr=False)
class Frame(Capture):
    """A capture, and what the pipeline made of it."""

    stylized: NDArray[np.uint8]
    visibility: Visibility  # of the stylized picture
