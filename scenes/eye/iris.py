"""The iris: an elastic ring that instruments stretch, and that tears if they go too far."""

import cmath

import numpy as np

from sofa_plugin import Node

from . import anatomy
from .bodies import SoftBody, Tether
from .meshes import Array, angles, revolve

AROUND, ACROSS = 32, np.array([0, 0.4, 1])
FREE, PUSHED, ROOTED = 25, 4000, 4000  # the springs on a node
GIVES = 0.7  # how far the pupil's margin stretches without harm
NOTCH = 1.1  # how far a torn margin draws back


class Iris:
    """`damage` runs from 0 to 1 for each direction round the pupil."""

    def __init__(self, node: Node, anchors: Node, radius: float) -> None:
        self.radius = radius  # the pupil's
        radii = radius + ACROSS * (anatomy.IRIS_ROOT - radius)
        ring = revolve(radii, 0 * radii, AROUND)
        self._rest = ring.points
        material = {"youngModulus": 30, "poissonRatio": 0.3}
        self._body = SoftBody(
            node, ring.points, "triangles", ring.triangles, 0.03, "TriangularFEMForceFieldOptim", **material
        )
        self._tether = Tether(node, anchors, ring.points)
        self._turns = angles(AROUND)
        self._outward = np.column_stack([np.cos(self._turns), np.sin(self._turns), np.zeros(AROUND)])
        self.reset()

    def reset(self) -> None:
        self.damage = np.zeros(AROUND)
        self.reposited = False  # whether viscoelastic has put the torn part back
        self.shift: Array = np.zeros((len(ACROSS), AROUND, 3))
        self._pushed = np.zeros(AROUND)

    def read(self) -> None:
        self.shift = (self._body.get("position") - self._rest).reshape(len(ACROSS), AROUND, 3)

    @property
    def worst(self) -> complex:
        """Where it is most damaged."""
        return cmath.rect(self.radius + NOTCH, self._turns[self.damage.argmax()])

    def stretch(self, place: complex, biting: bool, dt: float) -> float:
        """An instrument crosses the iris's plane here. Returns by how much it is beyond the margin."""
        beyond = abs(place) + 0.15 - self.radius
        if beyond > 0:
            near = self._near(cmath.phase(place))
            self._pushed = np.maximum(self._pushed, beyond * near)
            rate = 3 * max(beyond - GIVES, 0) + (4 if biting and beyond > 0.2 else 0)
            self.damage = np.minimum(self.damage + rate * dt * near, 1)
        return max(beyond, 0)

    def pull(self, narrowing: float, wound: float, peak: float) -> None:
        """For the next step. The pupil narrows as the pressure falls, and is drawn toward a wound by what runs out."""
        own = NOTCH * self.damage * (0.5 if self.reposited else 1) + peak * self._near(wound) - narrowing
        touched = self._pushed > np.maximum(own, 0.02)
        outward = np.stack([np.where(touched, self._pushed, own), own * (1 - ACROSS[1]), 0 * own])
        outward = np.minimum(outward, (anatomy.IRIS_ROOT - 0.8 - self.radius) * (1 - ACROSS[:, None]))
        stiffness = np.stack(
            [np.where(touched | (self.damage > 0.1), PUSHED, 8 * FREE), 0 * own + FREE, 0 * own + ROOTED]
        )
        self._tether.pull(self._rest + (outward[..., None] * self._outward).reshape(-1, 3), stiffness.ravel())
        self._pushed = np.zeros(AROUND)

    def _near(self, turn: float) -> Array:
        return np.exp(14 * (np.cos(self._turns - turn) - 1))
