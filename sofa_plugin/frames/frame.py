"""Everything that is known about one instant."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config import Settings
from sofa_plugin.frames.camera import Camera
from sofa_plugin.frames.event import Event
from sofa_plugin.frames.instrument import Instrument
from sofa_plugin.frames.labels import Label
from sofa_plugin.frames.motion import Motion
from sofa_plugin.frames.normals import normals_of
from sofa_plugin.frames.stereo import StereoRig
from surreal_native import RGBImage, StereoMatch, Style, Visibility

NOT_ASSESSED = Visibility(math.nan, math.nan, math.nan, math.nan, math.nan, math.nan)  # until the last stage


@dataclass(frozen=True, eq=False, repr=False)
class Capture:
    """What SOFA drew, with its ground truth. `Frame` describes each part."""

    time: float
    raw: RGBImage
    labels: NDArray[np.uint16]
    depth: NDArray[np.float32]
    camera: Camera
    layers: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict, kw_only=True)
    motion: Motion | None = field(default=None, kw_only=True)
    poses: NDArray[np.float32] | None = field(default=None, kw_only=True)


@dataclass(frozen=True, eq=False, repr=False)
class Frame(Capture):
    """One instant: what SOFA drew, its ground truth, and what the pipeline made of it. Arrays have the top row first.

    Attributes:
        time: simulated seconds.
        raw: uint8 (H, W, 3) RGB, as SOFA drew it.
        labels: uint16 (H, W) label ids; 0 on the background.
        depth: float32 (H, W) along the optical axis, in scene units; infinite on the background.
        camera: the intrinsics and extrinsics.
        layers: for each of a simulation's `layers`, bool (H, W): where that transparent model is in front.
        motion: the optical flow from the frame before, in a simulation with `flow`.
        poses: float32 (labels + 1, 4, 4), by label id: from each object's frame to the scene's, with `poses`.
        stylized: uint8 (H, W, 3) RGB, after the style, the optics, the degradations and your own stages.
        visibility: the score of `stylized`.
        restored: uint8 (H, W, 3) RGB, with the setting `restore`.
        restored_visibility: the score of `restored`.
        right: the right view of a stereo pair, of which this frame is the left.
        match: what stereo matching finds in the two finished views, with the setting `match_stereo`.
        shown: what went back into the viewport: the view, and the overlay if it is on.
        phase: the phase of the scene's procedure.
        instruments: the procedure's instruments, by the hand that holds each.
        events: the procedure's complications and rescues so far.
        score: the procedure's score sheet so far.
        settings: those that it was made with.
        style: the style that they name.
        legend: what the ids in `labels` stand for.
        focus: the distance in focus, in scene units.
        seed: for the random numbers of this view, such as its grain.
        timings: the seconds that each stage took.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48)) as simulation:
        ...     frame = simulation.draw()
        >>> frame.stylized.shape, frame.legend[0].class_name
        ((48, 64, 3), 'liver')
    """

    stylized: RGBImage
    visibility: Visibility = NOT_ASSESSED
    restored: RGBImage | None = None
    restored_visibility: Visibility | None = None
    right: "Frame | None" = None
    match: StereoMatch | None = None
    shown: RGBImage | None = None
    phase: str | None = None
    instruments: Mapping[str, Instrument] = field(default_factory=dict)
    events: Sequence[Event] = ()
    score: Mapping[str, Any] | None = None
    settings: Settings | None = None
    style: Style | None = None
    legend: Sequence[Label] = ()
    focus: float | None = None
    seed: int = 0
    timings: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        """float32 (H, W, 3): unit normals in the camera's frame, which face it. They are 0 on the background."""
        return normals_of(self.camera, self.depth)

    @cached_property
    def disparity(self) -> NDArray[np.float32] | None:
        """The left view's true disparity: float32 (H, W) in pixels, negative behind the plane of focus."""
        if self.right is None:
            return None
        return StereoRig.of(self.camera, self.right.camera).disparity(self.depth)

    @cached_property
    def occlusion(self) -> NDArray[np.bool_] | None:
        """bool (H, W): where the left view shows something that the right one does not."""
        if self.right is None:
            return None
        return StereoRig.of(self.camera, self.right.camera).occlusion(self.depth, self.right.depth)
