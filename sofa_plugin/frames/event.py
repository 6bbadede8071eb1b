"""Something that happened in a procedure, such as a complication."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    """A complication, or its rescue.

    Attributes:
        name: what happened, such as "wound_burn".
        time: when, in simulated seconds.
        phase: in which phase.
        place: where, as x, y and z in the scene at that time.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.Event("wound_burn", 14.2, "phacoemulsification", (2.7, -4.8, -2.3)).name
        'wound_burn'
    """

    name: str
    time: float
    phase: str
    place: tuple[float, ...]
