"""The pose of an instrument in one frame."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Instrument:
    name: str
    tip: tuple[float, ...]  # x, y, z in the scene
    orientation: tuple[float, ...]  # a quaternion x, y, z, w; in its own frame the shaft runs from the tip along x
    active: bool  # it cuts, injects, grasps or aspirates
