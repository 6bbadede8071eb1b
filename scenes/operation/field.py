"""The state of the eye under the operation, and what each instrument does to it."""

import math

import numpy as np

from sofa_plugin import Node
from sofa_plugin.procedures import Hand

from ..eye import anatomy
from ..eye.capsule import Capsule
from ..eye.globe import Globe
from ..eye.lens import Lens
from ..eye.patient import Patient

CUT = {"keratome": 3.0, "lancet": 1.9}  # how far each knife goes in to make its whole wound
CUTTING = 9000  # µN
# A phase's goal: a part of the lens and the share of it to remove, or amounts, of which the last shows its progress.
TO_REMOVE = {"phacoemulsification": ("nucleus", 0.95), "irrigation_aspiration": ("cortex", 0.9)}
TO_FILL = {
    "incision": ("lancet", "keratome"),
    "viscoelastic": ("viscoelastic",),
    "hydrodissection": ("wave",),
    "implantation": ("delivered", "unfolded"),
}


def hand_at(turn: float) -> Hand:
    """For the wound in this direction."""
    return Hand(
        anatomy.wound(turn),
        inward=turn + math.pi,
        entry=math.radians(6),  # the slope of the wound's tunnel
        floor=-anatomy.DEEPEST,
        cavity=2 * anatomy.WOUND_RADIUS,
        friction=130,  # in µN, as is the stiffness
        stiffness=14_000,
    )


class Field:
    """`amounts` run from 0 to 1. The wounds' are named for their knives."""

    def __init__(self, root: Node, patient: Patient, stiffness: float) -> None:
        node = root.addChild("Mechanics")
        self.patient = patient
        self.globe = Globe(node.addChild("Globe"), patient)
        anchors = node.addChild("Anchors")
        self.lens = Lens(node.addChild("Lens"), anchors.addChild("Lens"), stiffness)
        self.capsule = Capsule(node.addChild("Capsule"), anchors.addChild("Capsule"), self.lens)
        self.hands = {name: hand_at(turn) for name, turn in zip(("main", "second"), patient.wounds)}
        self.amounts = dict.fromkeys([*CUT, "viscoelastic", "wave", "delivered", "unfolded", "blood"], 0.0)
        self.nozzle = self.hands["main"].along(3), self.hands["main"].heading  # where the implant came out

    def reset(self) -> None:
        self.amounts = dict.fromkeys(self.amounts, 0.0)
        for part in (self.globe, self.lens, self.capsule):
            part.reset()

    def read(self) -> None:
        for part in (self.globe, self.lens, self.capsule):
            part.read()

    def is_open(self, hand: str) -> bool:
        return self.amounts["keratome" if hand == "main" else "lancet"] > 0

    def work(self, phase: str, share: float) -> None:
        """One step, which is this share of the time that the script gives the phase."""
        loads = []
        for hand in self.hands.values():
            force = hand.force
            if hand.tool in CUT and (cut := min(hand.reach / CUT[hand.tool], 1)) > self.amounts[hand.tool]:
                self.amounts[hand.tool] = cut
                force = force - CUTTING * hand.axes[0]
            loads.append((hand.port, force))
        self.globe.push(loads)
        self.lens.touch([hand.tip for hand in self.hands.values() if hand.inside])
        main = self.hands["main"]
        tip = main.tip
        working = main.tool if main.active and main.inside else None
        self.capsule.work(tip if working in ("cystotome", "forceps") else None)
        radius = float(np.hypot(*tip[:2]))
        if working == "cannula" and phase == "viscoelastic":
            self._add("viscoelastic", 1.3 * share)
        elif working == "cannula" and self.capsule.covers(tip) and tip[2] < anatomy.lens_front(radius) + 0.3:
            self._add("wave", 2.3 * share)
            self.lens.loosen(self.amounts["wave"])
        elif working == "phaco":
            self.lens.take("nucleus", tip, 2.3, (1.32 - 0.03 * self.patient.grade) * share)
        elif working == "aspirator":
            self.lens.take("cortex", tip, 2.8, 1.25 * share)
        elif working == "injector" and main.reach > 1.5 and self.amounts["delivered"] < 1:
            self.nozzle = tip, main.heading
            self._add("delivered", 2.6 * share)
        if self.amounts["delivered"] > 0.7:
            self._add("unfolded", 1.9 * share)
        if self.is_open("main"):
            self._add("blood", 0.12 * share)
        self.lens.body.prepare()
        self.capsule.body.prepare()

    def progress(self, phase: str) -> float:
        """1 when its goal is reached."""
        if phase in TO_FILL:
            return self.amounts[TO_FILL[phase][-1]]
        if phase in TO_REMOVE:
            part, enough = TO_REMOVE[phase]
            return min(self.lens.removed(part) / enough, 1)
        return 1 if self.capsule.tear.loop else 0.5 * min(len(self.capsule.tear.path) / 65, 1)

    def complete(self, phase: str) -> None:
        """Leaves the eye as the phase should, for the next one to start from."""
        if phase in TO_FILL:
            self.amounts |= dict.fromkeys(TO_FILL[phase], 1.0)
        elif phase in TO_REMOVE:
            self.lens.clear(TO_REMOVE[phase][0])
        else:
            self.capsule.finish()
        self.lens.loosen(self.amounts["wave"])

    def _add(self, name: str, amount: float) -> None:
        self.amounts[name] = min(self.amounts[name] + amount, 1)
