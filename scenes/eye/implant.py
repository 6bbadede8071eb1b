"""The artificial lens. Its way out of the injector and its unfolding are animated, not simulated."""

import numpy as np

from sofa_plugin.procedures import Hand

from . import anatomy
from .meshes import Array, Mesh, place_of, revolve, smoothstep, tube, vector_of

OPTIC = 3.0  # its radius
MOST_ASKEW = 2
SEAT = np.array([0, 0, anatomy.LENS_EQUATOR + 0.2])


class Implant:
    """`delivered` and `unfolded` run from 0 to 1. `askew` is how far a haptic that missed the bag holds it aside."""

    def __init__(self) -> None:
        self.delivered = self.unfolded = 0.0
        self.nozzle: Array = np.zeros(3)  # where it came out
        self.heading = 0.0
        self.askew = 0j

    def deliver(self, injector: Hand, dt: float, pace: float) -> None:
        """It goes where the nozzle points and moves. From too high, too deep or too far in, a haptic misses the bag."""
        further = min(0.87 * dt, 1 - self.delivered)
        if further > 0:
            self.delivered += further
            self.nozzle, self.heading = injector.tip, injector.heading
            ahead = np.exp(1j * injector.heading)
            aside = 1j * np.sign(injector.swing) * np.interp(abs(injector.swing), [0.25, 0.6], [0, 1.6])
            along = np.interp(injector.tip[2], [-4.6, -3.8, -2.5, -2.1], [1.6, 0, 0, -1.2])
            along += np.interp(injector.reach, [4, 5.2], [0, 2])
            shaking = max(abs((place_of(injector.velocity) / ahead).imag) / pace - 4, 0)
            self.askew += further * complex(ahead * (aside + along + 0.3j * shaking))
            self.nudge(0)

    def unfold(self, dt: float) -> None:
        if self.delivered > 0.7:
            self.unfolded = min(self.unfolded + 0.7 * dt, self.delivered)

    def nudge(self, by: complex) -> None:
        self.askew += by
        self.askew /= max(abs(self.askew) / MOST_ASKEW, 1)


def flat() -> tuple[Mesh, Array]:
    """Unfolded, with its two haptics along x; and how near each point is to an edge."""
    radii = np.array([0, 1, 1.8, 2.4, 2.8, 2.9, OPTIC])
    optic = revolve(radii, 0.3 * (1 - (radii / OPTIC) ** 2), 40)
    along = np.linspace(0, 1, 14)
    curve = (OPTIC - 0.1 + 1.9 * along**0.6) * np.exp(1j * (1.9 * along**1.3 - 0.5))
    haptics = [
        tube(side * np.column_stack([curve.real, curve.imag, 0 * along]), 0.34 - 0.16 * along**0.5, 6)
        for side in (1, -1)
    ]
    mesh = optic + haptics[0] + haptics[1]
    rim = np.full(len(mesh.points), 0.6)
    rim[: len(optic.points)] = np.repeat([0, 0, 0, 0, 0, 0.7, 1], 40)
    return mesh, rim


def placed(points: Array, implant: Implant, offset: complex) -> Array:
    """In the eye's frame. It is rolled about its long axis, and slides to its seat from within the nozzle."""
    nozzle, heading, delivered, unfolded = implant.nozzle, implant.heading, implant.delivered, implant.unfolded
    opened = float(smoothstep(0, 1, np.array(unfolded)))
    x, y, z = points.T
    outside = np.maximum(np.hypot(x, y) / OPTIC, 1) ** (0.8 * (1 - opened**2))  # the haptics are tucked in
    x, y = x / outside, y / outside
    curl = 1.15 * (1 - opened) + 1e-3
    rolled = (x + 1j * np.sin(curl * y) / curl) * np.exp(1j * (heading + 0.5 * opened))
    start = nozzle - OPTIC * np.array([np.cos(heading), np.sin(heading), 0])
    middle = start + delivered * (SEAT + vector_of(offset) - start)
    return np.column_stack([rolled.real, rolled.imag, z + 0.6 * (1 - np.cos(curl * y)) / curl]) + middle
