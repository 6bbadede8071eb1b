"""What differs from one operation to the next. The seed draws most traits, unless they are named."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from surreal_native import Clinic, InputError, as_number

from .lids import Lids

IRISES = {
    "blue": (0.3, 0.38, 0.44),
    "grey": (0.37, 0.39, 0.38),
    "green": (0.35, 0.37, 0.27),
    "hazel": (0.41, 0.35, 0.2),
    "brown": (0.3, 0.2, 0.11),
}
CHOICES = {"iris": tuple(IRISES), "hand": ("right", "left"), "speculum": ("wire", "bar")}
# The least and the most that can be set, and the range that a seed draws from.
NUMBERS = {
    "pupil": (2, 9.5, 6.6, 8.0),
    "grade": (1, 5, 1.5, 4),
    "zonules": (0.2, 1, 1, 1),
    "vessels": (0, 2, 0.5, 1.5),
    "skin": (0, 1, 0, 0.8),
    "gaze_x": (-15, 15, -5, 5),
    "gaze_y": (-15, 15, -4, 4),
    "tremor": (0, 1, 0.02, 0.06),
    "iodine": (0, 1, 0, 1),
    "tape": (0, 1, 0, 1),
    "bleeding": (0, 2, 0.2, 1.5),
    "lids_wide": (0.8, 1.15, 0.95, 1.05),
    "lids_high": (0.9, 1.35, 0.97, 1.1),
    "lids_taut": (0, 1, 0.1, 0.9),
    "incision": (-150, -30, -60, -60),
    "side_port": (40, 120, 62, 62),
    "taut_side": (-180, 180, -180, 180),
}
CASES: dict[str, dict[str, float]] = {  # in the order of their difficulty
    "routine": {"pupil": 8, "grade": 2},
    "hard_lens": {"pupil": 8, "grade": 5},
    "small_pupil": {"pupil": 5.6, "grade": 3},
    "weak_zonules": {"pupil": 7.4, "grade": 3, "zonules": 0.4},
    "difficult": {"pupil": 5.6, "grade": 5, "zonules": 0.4},
}
FIRST = ("pupil", "grade", "vessels", "skin", "gaze_x", "gaze_y")
# A clinic's ranges for these would change the task, and so the score of a replay in another style.
MECHANICAL = ("pupil", "grade", "zonules", "gaze_x", "gaze_y", "tremor", "incision", "side_port", "taut_side")


@dataclass(frozen=True)
class Patient:
    iris: str  # its colour
    hand: str  # the surgeon's
    speculum: str
    iodine: float  # how much of it is left on the lids, from 0 to 1
    pupil: float  # its diameter
    grade: float  # of the cataract: from 1, faint and soft, to 5, brown and hard
    zonules: float  # their strength
    vessels: float  # how red the eye is
    skin: float  # from light to dark
    gaze_x: float  # degrees
    gaze_y: float
    tremor: float  # of the scripted hand
    tape: float  # how far round the lids it goes; below 0.2 there is none
    bleeding: float
    lids_wide: float  # factors on the opening between them
    lids_high: float
    lids_taut: float  # from an oval opening to one with corners
    incision: float  # the main one's direction for a right hand, in degrees from the x axis
    side_port: float  # degrees from there
    taut_side: float  # where the zonule pulls hardest on the capsule, in degrees from the x axis

    @classmethod
    def draw(
        cls, seed: int, clinic: Clinic | None = None, scripted: bool = True, case: str | None = None, **named: Any
    ) -> Self:
        """From the clinic's ranges, where it has some. What is named wins over the case."""
        if case not in (None, *CASES):
            raise InputError(f"case must be one of {', '.join(CASES)}, got {case!r}")
        named = {**CASES.get(case or "", {}), **named}
        ranges = {name: limits[2:] for name, limits in NUMBERS.items()}
        own = {x: ends for x, ends in clinic.patients.items() if scripted or x not in MECHANICAL} if clinic else {}
        ranges |= own
        traits: dict[str, Any] = Clinic.draw(ranges, seed)
        # Saved attempts name only their seed, so it has to go on drawing these from these places in its stream.
        rng = np.random.default_rng([seed, 0])
        traits |= {name: rng.uniform(*ranges[name]) for name in FIRST}
        rng.random(3)
        traits["tremor"] = rng.uniform(*ranges["tremor"])
        traits["iris"] = str(rng.choice(list(IRISES)))
        traits["hand"] = "left" if rng.random() < 0.15 else "right"
        traits["speculum"] = "bar" if rng.random() < 0.2 else "wire"
        for name, value in (traits | named).items():
            if choices := CHOICES.get(name):
                if value not in choices:
                    raise InputError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
                traits[name] = value
            elif name in NUMBERS:
                traits[name] = as_number(name, value, *NUMBERS[name][:2])
            else:
                known = ", ".join([*CHOICES, *NUMBERS])
                raise InputError(f"the cataract scene has no argument {name!r}; a patient has {known}")
        return cls(**traits)

    @property
    def has_tape(self) -> bool:
        return self.tape >= 0.2

    @property
    def lids(self) -> Lids:
        return Lids(self.lids_wide, self.lids_high, self.lids_taut)

    @property
    def wounds(self) -> tuple[float, float]:
        """The directions of the main incision and of the side port. The surgeon sits below the image."""
        main, side = math.radians(self.incision), math.radians(self.incision - self.side_port)
        return (main, side) if self.hand == "right" else (-math.pi - main, -math.pi - side)
