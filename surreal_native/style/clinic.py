"""What a matched style holds beside its statistics: a clinic's microscope, its camera, and fixed colour maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, as_number
from surreal_native.errors import InputError
from surreal_native.vision.optics import Optics

type Ranges = Mapping[str, tuple[float, float]]

REFERENCE_HEIGHT = 720  # the camera's lengths and its grain are those of an image that is so many pixels high
# The least, the neutral and the greatest value of each of the camera's numbers.
CAMERA = {
    "blur": (0, 0, 16),
    "sharpen": (0, 0, 4),
    "grain": (0, 0, 64),
    "aperture": (0, 0, 400),
    "compression": (0, 0, 50),
    "gamma": (0.25, 1, 4),
    "red": (0.25, 1, 4),
    "blue": (0.25, 1, 4),
}
MAX_REFLECTIONS = 3


class AffineMap(NamedTuple):
    """Takes the features x of one class at one level to x gain + offset."""

    gain: Floats  # (C, C)
    offset: Floats  # (C,)


@dataclass(frozen=True, eq=False)
class Clinic:
    """What `sofa_plugin.match` finds beside a style's statistics. It is the `clinic` of such a `Style`.

    A range is a least and a greatest value, between which each seed draws its own.

    Attributes:
        microscope: the range of each of a `sofa_plugin.Microscope`'s numbers, such as `zoom`.
        reflections: the lamp's images on the cornea, as x, y and radius in millimetres.
        aspect: the video's width over its height, or None.
        camera: the ranges of `blur`, `sharpen`, `grain`, `aperture` and `compression`, as `Optics` takes them for
            an image that is 720 pixels high, of `gamma`, and of the white balance's factors `red` and `blue`.
        tone: for red, green and blue, the levels from 0 to 1 that evenly spaced levels of the render take.
        patients: the ranges of those of a scene's arguments that the video shows, such as `pupil`.
        laparoscope: the numbers of a `sofa_plugin.Laparoscope`, if the video was taken through one.
        maps: for each class, and each stylizing depth from 1 up, the fixed map of each level.

    Example:
        >>> import surreal_native as sn
        >>> clinic = sn.Style.load("any-clinic").clinic
        >>> low, high = clinic.microscope["zoom"]
        >>> low <= clinic.draw(clinic.microscope, seed=3)["zoom"] <= high
        True
    """

    microscope: Ranges = field(default_factory=dict)
    reflections: Sequence[tuple[float, float, float]] = ()
    aspect: float | None = None
    camera: Ranges = field(default_factory=dict)
    tone: Sequence[Sequence[float]] = ((0, 1),) * 3
    patients: Ranges = field(default_factory=dict)
    laparoscope: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    maps: Mapping[str, Sequence[Sequence[AffineMap]]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        for name, (low, high) in (*self.microscope.items(), *self.camera.items(), *self.patients.items()):
            as_number(f"the greatest {name}", high, as_number(f"the least {name}", low, -1e6, 1e6), 1e6)
        for name, ends in self.camera.items():
            if name not in CAMERA:
                raise InputError(f"a clinic's camera has {', '.join(CAMERA)}, got {name!r}")
            for end in ends:
                as_number(f"the camera's {name}", end, CAMERA[name][0], CAMERA[name][2])
        if self.aspect is not None:
            as_number("a clinic's aspect", self.aspect, 0.25, 4)
        tone, reflections = np.array(self.tone, float), np.array(self.reflections, float).reshape(-1, 3)
        if tone.ndim != 2 or len(tone) != 3 or tone.shape[1] < 2 or not np.all((tone >= 0) & (tone <= 1)):
            raise InputError(f"tone must be three curves of levels from 0 to 1, got {self.tone!r:.200}")
        if len(reflections) > MAX_REFLECTIONS or not np.isfinite(reflections).all() or np.any(reflections[:, 2] <= 0):
            raise InputError(f"reflections must be at most three of x, y and a radius, got {self.reflections!r:.200}")
        numbers = {name: as_number(name, value, -1e6, 1e6) for name, value in self.laparoscope.items()}
        object.__setattr__(self, "laparoscope", numbers)
        # As plain floats, so that a clinic is the same before and after it is saved.
        for name in ("microscope", "camera", "patients"):
            ranges = {key: (float(low), float(high)) for key, (low, high) in getattr(self, name).items()}
            object.__setattr__(self, name, ranges)
        object.__setattr__(self, "tone", tuple(map(tuple, tone.tolist())))
        object.__setattr__(self, "reflections", tuple(map(tuple, reflections.tolist())))

    @staticmethod
    def draw(ranges: Ranges, seed: int) -> dict[str, float]:
        """One value from each range. It depends on the seed and on its own name and range alone."""
        return {name: np.random.default_rng([seed, crc32(name.encode())]).uniform(*x) for name, x in ranges.items()}

    def camera_of(self, seed: int) -> dict[str, float]:
        """All of the camera's numbers, as this seed draws them."""
        return {name: float(neutral) for name, (_, neutral, _) in CAMERA.items()} | self.draw(self.camera, seed)

    def optics_of(self, seed: int, height: int) -> Optics:
        """The camera's blur, depth of field, sharpening, grain and compression, for an image of this height."""
        camera, scale = self.camera_of(seed), height / REFERENCE_HEIGHT
        blur, grain = min(scale * camera["blur"], 32), min(scale * camera["grain"], 255)
        loss = min(scale, 1) * camera["compression"]
        return Optics(blur, scale * camera["aperture"], grain=grain, sharpen=camera["sharpen"], compression=loss)

    def tone_table(self, seed: int, strength: float = 1) -> NDArray[np.uint8]:
        """(256, 3): each level of each channel after the tone curve, gamma and white balance, at this strength."""
        camera, levels = self.camera_of(seed), np.linspace(0, 1, 256)
        curves = np.column_stack([np.interp(levels, np.linspace(0, 1, len(x)), x) for x in self.tone])
        balanced = curves ** camera["gamma"] * [camera["red"], 1, camera["blue"]]
        # A sensor that is saturated shows white under any white balance.
        toned = balanced + (curves - balanced) * np.interp(levels, [0.9, 1], [0, 1])[:, None]
        mixed = levels[:, None] + strength * (toned.clip(0, 1) - levels[:, None])
        return np.round(255 * mixed).astype(np.uint8)

    def to_json(self) -> dict[str, Any]:
        """All but the maps."""
        left_out = ("maps",) if self.laparoscope else ("maps", "laparoscope")
        return {name: value for name, value in vars(self).items() if name not in left_out}
