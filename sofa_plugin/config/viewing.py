"""The settings that say how a scene is lit and looked at: the laparoscope, the light and the viewpoint."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from sofa_plugin.config import layering, text
from surreal_native import InputError, as_number

LAPAROSCOPE = "laparoscope"


def ranged(least: float, usual: float, most: float, optional: bool = False) -> Any:
    return field(default=None if optional else usual, metadata={"ends": (least, most), "usual": usual})


class Ranged:
    def __post_init__(self: Any) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            if value is not None or entry.default is not None:
                object.__setattr__(self, entry.name, as_number(entry.name, value, *entry.metadata["ends"]))


@dataclass(frozen=True)
class Laparoscope(Ranged):
    """The setting `scope`: a rigid endoscope with its own light, which pivots about a port in the abdominal wall.

    A number that is left out comes from a style that was matched to laparoscopic video, or else has its usual value.

    Attributes:
        field_of_view: in degrees, over the image's height; usually 55.
        angle: between the shaft and the direction of view, in degrees; usually 30.
        circle: the diameter of the circular field, in heights of the image; usually 1.45. At 0 there is none.
        distortion: the barrel distortion, which is OpenCV's −k1; usually 0.1. A stereo pair has none.
        exposure: the mean level, from 0 to 1, that the automatic exposure keeps; usually 0.34. At 0 it is fixed.
        falloff: the power of the distance by which the light falls; usually 1.6.
        vignette: the share of light that is lost at the rim of the field; usually 0.6.
        smoke: the thickest share of a drifting veil; usually 0.
        cavity: 1 for a wall, fat and bowel behind the scene, as is usual, and 0 for none.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48), scope={"distortion": 0.2}) as simulation:
        ...     simulation.draw().camera.distortion
        (-0.2, 0.0, 0.0, 0.0, 0.0)
    """

    field_of_view: float = ranged(10, 55, 90, optional=True)
    angle: float = ranged(0, 30, 70, optional=True)
    circle: float = ranged(0, 1.45, 10, optional=True)
    distortion: float = ranged(0, 0.1, 0.3, optional=True)
    exposure: float = ranged(0, 0.34, 0.9, optional=True)
    falloff: float = ranged(0, 1.6, 4, optional=True)
    vignette: float = ranged(0, 0.6, 1, optional=True)
    smoke: float = ranged(0, 0, 1, optional=True)
    cavity: float = ranged(0, 1, 1, optional=True)

    def completed(self, matched: Mapping[str, float]) -> Self:
        """With each number that was left out."""
        usual = {entry.name: matched.get(entry.name, entry.metadata["usual"]) for entry in fields(self)}
        return replace(self, **{name: value for name, value in usual.items() if getattr(self, name) is None})


@dataclass(frozen=True)
class Light(Ranged):
    """The setting `light`: one lamp that moves with the camera, in the place of the scene's own lights.

    Attributes:
        azimuth: degrees to the right of the camera.
        elevation: degrees above it.
        brightness: a factor, also on the level that a laparoscope's exposure keeps.
        warmth: from −1, for bluish, to 1, for reddish.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.Settings(light={"warmth": 0.5}).light.warmth
        0.5
    """

    azimuth: float = ranged(-180, 0, 180)
    elevation: float = ranged(-90, 0, 90)
    brightness: float = ranged(0, 1, 10)
    warmth: float = ranged(-1, 0, 1)


@dataclass(frozen=True)
class Viewpoint(Ranged):
    """The setting `viewpoint`: moves the camera round what it looks at, from where it would be otherwise.

    Attributes:
        azimuth: degrees to the right.
        elevation: degrees upward.
        roll: degrees about the direction of view.
        distance: a factor.
        aim_x: how far it looks to the right, as a share of the distance.
        aim_y: likewise upward.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.Settings(viewpoint={"azimuth": 20}).viewpoint.distance
        1.0
    """

    azimuth: float = ranged(-360, 0, 360)
    elevation: float = ranged(-180, 0, 180)
    roll: float = ranged(-360, 0, 360)
    distance: float = ranged(0.05, 1, 20)
    aim_x: float = ranged(-1, 0, 1)
    aim_y: float = ranged(-1, 0, 1)


def as_scope(name: str, value: Any) -> Any:
    return layering.as_effect(Laparoscope, name, parse_scope(value) if isinstance(value, str) else value)


def merged_scope(old: Any, new: Mapping[str, Any]) -> Any:
    return layering.merged_effect(Laparoscope, "scope", as_scope("scope", old) if isinstance(old, str) else old, new)


def parse_scope(given: str) -> Any:
    """laparoscope, laparoscope,angle=0 or angle=0"""
    named = [item for item in text.items(given) if item != LAPAROSCOPE]
    if any("=" not in item for item in named):
        raise InputError(f"expected {LAPAROSCOPE}, its numbers such as angle=0, or off, got {given!r}")
    return text.numbers(",".join(named)) if given.strip() else None


def format_scope(scope: Any) -> str:
    numbers = {} if scope is None else {name: value for name, value in vars(scope).items() if value is not None}
    return "" if scope is None else f"{LAPAROSCOPE},{text.format_value(numbers)}".rstrip(",")
