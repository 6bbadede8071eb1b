"""The pose of an instrument in one frame."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Instrument:
    """An instrument's pose in one frame.

    Attributes:
        name: which instrument it is.
        tip: x, y and z in the scene.
        orientation: a quaternion x, y, z, w. In the instrument's own frame, the shaft runs from the tip along x.
        active: whether it cuts, injects, grasps or aspirates.
        force: what tissue and the other instrument put on it, as x, y and z in the scene's units, for a haptic device.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("cataract", (64, 48)) as simulation:
        ...     simulation.draw().instruments["main"].name
        'keratome'
    """

    name: str
    tip: tuple[float, ...]
    orientation: tuple[float, ...]
    active: bool
    force: tuple[float, ...] = (0.0, 0.0, 0.0)
