"""Everything that is known about one instant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.frames.camera import Camera
from sofa_plugin.frames.instrument import Instrument
from sofa_plugin.frames.motion import Motion
from sofa_plugin.frames.stereo import StereoRig
from surreal_native import Style, Visibility

if TYPE_CHECKING:
    from sofa_plugin.config.settings import Settings
    from sofa_plugin.frames.labels import Label


@dataclass(frozen=True, eq=False, repr=False)
class Capture:
    """What SOFA drew. The arrays are the frame's own, top row first."""

    time: float  # simulated seconds
    raw: NDArray[np.uint8]  # (H, W, 3) RGB
    labels: NDArray[np.uint16]  # (H, W); 0 on the background
    depth: NDArray[np.float32]  # (H, W), along the optical axis in scene units; infinite on the background
    camera: Camera
    # Where each of the transparent models in a simulation's `layers` lies in front of the labels
    layers: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict, kw_only=True)
    motion: Motion | None = field(default=None, kw_only=True)  # from the frame before, in a simulation with `flow`


@dataclass(frozen=True, eq=False, repr=False)
class Frame(Capture):
    """A capture, and what the pipeline made of it."""

    stylized: NDArray[np.uint8]  # after the style, the camera and the degradations
    visibility: Visibility  # of that
    restored: NDArray[np.uint8] | None = None  # with the setting `restore`
    restored_visibility: Visibility | None = None
    right: "Frame | None" = None  # under a stereo microscope, where this frame is the left view
    shown: NDArray[np.uint8] | None = None  # what went back into the viewport: the view, and the overlay if it is on
    phase: str | None = None  # in a scene with a procedure
    instruments: Mapping[str, Instrument] = field(default_factory=dict)  # by the hand that holds each
    score: Mapping[str, Any] | None = None  # the score sheet so far
    settings: "Settings | None" = None  # with which it was made
    style: Style | None = None  # the one that those name
    legend: Sequence["Label"] = ()  # what the ids in `labels` stand for

    @cached_property
    def disparity(self) -> NDArray[np.float32] | None:
        """The left view's true disparity; negative behind the plane of focus."""
        if self.right is None:
            return None
        return StereoRig.of(self.camera, self.right.camera).disparity(self.depth)

    @cached_property
    def occlusion(self) -> NDArray[np.bool_] | None:
        """Where the left view shows something that the right one does not."""
        if self.right is None:
            return None
        return StereoRig.of(self.camera, self.right.camera).occlusion(self.depth, self.right.depth)
