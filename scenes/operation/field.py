"""The state of the eye under the operation."""

import cmath
import math

import numpy as np

from sofa_plugin import Node
from sofa_plugin.procedures import Hand

from ..eye import anatomy
from ..eye.capsule import Capsule
from ..eye.cortex import Cortex
from ..eye.globe import Globe
from ..eye.implant import Implant
from ..eye.iris import Iris
from ..eye.lens import Lens
from ..eye.meshes import Array
from ..eye.nucleus import Nucleus
from ..eye.patient import Patient
from ..eye.posterior import PosteriorCapsule
from ..eye.rhexis import Rhexis
from ..eye.wound import Wound
from .fluidics import Fluidics
from .phaco import Phaco

ENOUGH_NUCLEUS, ENOUGH_CORTEX = 0.95, 0.9  # to have removed


def hand_at(turn: float) -> Hand:
    """For the wound in this direction."""
    return Hand(
        anatomy.wound(turn),
        inward=turn + math.pi,
        entry=math.radians(6),  # the slope of the wound's tunnel
        floor=-anatomy.DEEPEST,
        cavity=2 * anatomy.WOUND_RADIUS,
        friction=90,  # in µN, as is the stiffness
        stiffness=8000,
    )


class Field:
    """`wave`, `wetness` and `blood` run from 0 to 1, as does `viscoelastic` in the far, middle and near chamber."""

    def __init__(self, root: Node, patient: Patient, stiffness: float) -> None:
        node = root.addChild("Mechanics")
        self.patient = patient
        self.globe = Globe(node.addChild("Globe"), patient)
        anchors = node.addChild("Anchors")

        def nodes(name: str) -> tuple[Node, Node]:
            return node.addChild(name), anchors.addChild(name)

        self.lens = Lens(*nodes("Lens"), stiffness, patient.zonules)
        self.capsule = Capsule(*nodes("Capsule"), self.lens)
        self.nucleus = Nucleus(*nodes("Nucleus"), patient.grade)
        self.iris = Iris(*nodes("Iris"), patient.pupil / 2)
        self.cortex = Cortex()
        self.hands = {name: hand_at(turn) for name, turn in zip(("main", "second"), patient.wounds)}
        self.axis = cmath.exp(1j * patient.wounds[0])  # from the middle toward the main wound
        self._begin()

    def _begin(self) -> None:
        self.wounds = {"main": Wound(3.0), "second": Wound(1.9)}
        self.rhexis = Rhexis(cmath.rect(1, math.radians(self.patient.taut_side)))
        self.posterior = PosteriorCapsule()
        self.implant = Implant()
        self.fluidics = Fluidics()
        self.phaco = Phaco(self.nucleus, self.fluidics, *self.hands.values())
        self.viscoelastic: Array = np.zeros(3)
        self.wave = self.wetness = self.blood = 0.0
        self.puncture: complex | None = None  # where the whole lens was pierced

    def reset(self) -> None:
        for part in (self.globe, self.lens, self.capsule, self.nucleus, self.iris, self.cortex):
            part.reset()
        self._begin()

    def read(self) -> None:
        for part in (self.globe, self.lens, self.capsule, self.iris):
            part.read()
        self.nucleus.read(self.lens.slip + self.lens.strain)

    @property
    def is_opened(self) -> bool:
        """Whether the capsule is."""
        return self.rhexis.is_over or self.capsule.flap_removed

    @property
    def leak(self) -> float:
        return max(wound.leak for wound in self.wounds.values())

    @property
    def lens_removed(self) -> float:
        """As a share of its volume, of which the nucleus is 0.6."""
        return 0.6 * self.nucleus.removed + 0.4 * self.cortex.removed

    @property
    def implant_offset(self) -> complex:
        """It sits where the bag is, follows an opening that is off centre a little, and is pushed aside by vitreous."""
        opening = self.rhexis.opening
        offset = self.lens.slip + self.implant.askew + (0.25 * opening.centre if opening else 0)
        offset += 0.1 * self.rhexis.front if self.rhexis.lost else 0
        return offset - 1.4 * self.axis * 1j * min(3 * self.posterior.vitreous, 1)

    def floor(self, place: complex) -> float:
        """The height of the back of the capsule. In an empty bag, it comes forward when the pressure falls."""
        loose = self.hands["main"].tool in ("phaco", "aspirator") and self.nucleus.left < 0.5
        radius = abs(place - self.lens.slip)
        return float(anatomy.lens_back(radius) + loose * 1.3 * self.fluidics.bulge * anatomy.bulge(radius))

    def progress(self, phase: str) -> float:
        """1 when its goal is reached."""
        match phase:
            case "incision":
                return self.wounds["main"].cut
            case "viscoelastic":
                return min(float(self.viscoelastic.mean()) / 0.95, 1)
            case "capsulorhexis":
                return (
                    1
                    if self.rhexis.loop
                    else min(self.rhexis.length, 3) / 60 + 0.45 * min(abs(self.rhexis.swept) / math.tau, 1)
                )
            case "hydrodissection":
                return self.wave
            case "phacoemulsification":
                return min(self.nucleus.removed / ENOUGH_NUCLEUS, 1)
            case "irrigation_aspiration":
                return min(self.cortex.removed / ENOUGH_CORTEX, 1)
        return self.implant.unfolded

    def complete(self, phase: str) -> None:
        """Leaves the eye as the phase should, for the next one to start from. Harm that was done stays."""
        match phase:
            case "incision":
                for wound in self.wounds.values():
                    wound.advance(wound.depth)
            case "viscoelastic":
                self.viscoelastic, self.wetness, self.fluidics.pressure = np.ones(3), 1, 22
            case "capsulorhexis":
                self.capsule.finish(self.rhexis)
            case "hydrodissection":
                self.wave = 1
            case "phacoemulsification":
                self.nucleus.clear()
            case "irrigation_aspiration":
                self.cortex.clear()
            case "implantation":
                self.implant.delivered = self.implant.unfolded = 1
