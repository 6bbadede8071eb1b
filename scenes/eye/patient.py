"""What differs from one operation to the next. The seed draws most traits, unless they are named."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from surreal_native import InputError, as_number

IRISES = {
    "blue": (0.42, 0.55, 0.6),
    "grey": (0.55, 0.59, 0.53),
    "green": (0.52, 0.55, 0.37),
    "hazel": (0.66, 0.58, 0.28),
    "brown": (0.46, 0.3, 0.13),
}
CHOICES = {"iris": tuple(IRISES), "hand": ("right", "left"), "speculum": ("wire", "bar")}
# The least and the most that can be set, and the range that a seed draws from.
NUMBERS = {
    "pupil": (2, 9, 6.6, 8.0),
    "grade": (1, 5, 1.5, 4),
    "vessels": (0, 2, 0.5, 1.5),
    "skin": (0, 1, 0, 0.8),
    "gaze_x": (-15, 15, -5, 5),
    "gaze_y": (-15, 15, -4, 4),
    "lamp": (0.3, 2, 0.92, 1.15),
    "spot": (8, 60, 19, 22.5),
    "zoom": (0.5, 3, 1.0, 1.16),
    "tremor": (0, 1, 0.02, 0.06),
}


@dataclass(frozen=True)
class Patient:
    iris: str  # its colour
    hand: str  # the surgeon's
    speculum: str
    iodine: float  # how much of it is left on the lids, from 0 to 1
    pupil: float  # its diameter
    grade: float  # of the cataract: from 1, faint and soft, to 5, brown and hard
    vessels: float  # how red the eye is
    skin: float  # from light to dark
    gaze_x: float  # degrees
    gaze_y: float
    lamp: float  # its brightness
    spot: float  # the diameter that it lights
    zoom: float
    tremor: float  # of the scripted hand

    @classmethod
    def draw(cls, seed: int, **named: Any) -> Self:
        rng = np.random.default_rng([seed, 0])
        traits: dict[str, Any] = {name: rng.uniform(*limits[2:]) for name, limits in NUMBERS.items()}
        traits["iris"] = str(rng.choice(list(IRISES)))
        traits["hand"] = "left" if rng.random() < 0.15 else "right"
        traits |= {"speculum": "wire", "iodine": 1.0}
        for name, value in named.items():
            if name not in traits:
                raise InputError(f"the cataract scene has no argument {name!r}; a patient has {', '.join(traits)}")
            choices = CHOICES.get(name)
            if choices and value not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
            least, most = NUMBERS.get(name, (0, 1))[:2]
            traits[name] = value if choices else as_number(name, value, least, most)
        return cls(**traits)

    @property
    def wounds(self) -> tuple[float, float]:
        """The directions of the main incision and of the side port. The surgeon sits below the image."""
        main, side = math.radians(-60), math.radians(-122)
        return (main, side) if self.hand == "right" else (-math.pi - main, -math.pi - side)
