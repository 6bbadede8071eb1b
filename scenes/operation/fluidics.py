"""The phaco machine and the anterior chamber, as a lumped model.

The pedal irrigates from position 1. From 1 to 2 it opens the pump, and from 2 to 3 it raises the ultrasound's power.
Pressures are in mmHg, flows in ml/min and temperatures in °C. The constants are plausible, but were not measured.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..eye import anatomy

BOTTLE, RESISTANCE = 55, 0.7  # of the irrigation: its pressure, and what each ml/min takes from that
MOST_FLOW, MOST_VACUUM, OPEN_VACUUM = 30, 450, 60
GRIP = 150  # the vacuum that holds a piece
BODY, BURNING = 34, 60


def approach(value: float, target: float, dt: float, lag: float) -> float:
    return target + (value - target) * math.exp(-dt / lag)


@dataclass
class Fluidics:
    pedal: float = 0  # as it acts: 0 unless a handpiece is in the eye
    power: float = 0  # of the ultrasound, from 0 to 1
    flow: float = 0
    vacuum: float = 0
    surge: float = 0  # by which the pressure is down after an occlusion broke
    pressure: float = 16
    temperature: float = BODY  # of the wound
    energy: float = 0  # the cumulative dissipated energy: seconds at full power

    def operate(self, pedal: float, ultrasound: bool) -> None:
        self.pedal, self.power = pedal, max(pedal - 2, 0) * ultrasound

    @property
    def irrigating(self) -> bool:
        return self.pedal > 0.5

    @property
    def pump(self) -> float:
        """From 0 to 1."""
        return min(max(self.pedal - 1, 0), 1)

    @property
    def depth(self) -> float:
        """The chamber's."""
        return anatomy.CHAMBER_DEPTH * float(np.interp(self.pressure, [0, 20, BOTTLE], [0.6, 1, 1.12]))

    @property
    def bulge(self) -> float:
        """How far the lens and the back of its bag have come forward, from 0 to 1."""
        return min(max((20 - self.pressure) / 16, 0), 1)

    def step(self, dt: float, occlusion: float, pinching: float, leak: float, viscoelastic: float) -> None:
        """From 0 to 1: how far the port is blocked, the sleeve squeezed, the wound open and the chamber full."""
        wanted = self.pump * (MOST_VACUUM if occlusion else OPEN_VACUUM)
        released = max(self.vacuum - wanted, 0) * (1 - math.exp(-dt / 0.05)) if self.pump else 0  # or else it is vented
        self.vacuum = approach(self.vacuum, wanted, dt, 0.2 if wanted > self.vacuum else 0.05)
        self.surge = approach(self.surge, 0, dt, 0.3) + 0.1 * released  # the tubing springs back
        self.flow = MOST_FLOW * self.pump * (1 - occlusion)
        if self.irrigating:
            settled = BOTTLE - RESISTANCE * self.flow - 25 * leak - self.surge
        else:
            settled = 8 + 14 * viscoelastic - 8 * leak
        self.pressure = approach(self.pressure, max(settled, 0), dt, 0.08)
        blocked = max(occlusion, pinching)  # the fluid is what cools the tip
        cooling = 1.5 - 1.25 * blocked
        self.temperature = approach(self.temperature, BODY + self.power * (7 + 19 * blocked) / cooling, dt, 1 / cooling)
        self.energy += self.power * dt
