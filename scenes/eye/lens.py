"""The lens in its bag: a solid that the instruments dent and push, on a zonule that tears if they push too hard."""

import numpy as np

from sofa_plugin import Node

from . import anatomy
from .bodies import SoftBody, Tether, gathering
from .meshes import Array, ball, places_of

CELLS = 6
DENT = 1.1  # the radius of a tip's, as the nodes are further apart than a tip is wide
PRESSED, DRAGGED = 6000, 400  # the springs on a node
STRAIN = 0.3  # how far the equator moves before the zonule's fibres tear
SLIPS = 1.3  # how far the bag slips when they are gone on one side


def holding_springs(unit: Array) -> Array:
    """The zonule holds the equator, and the vitreous the back."""
    on_surface: Array = np.linalg.norm(unit, axis=1) > 0.99
    heights: Array = unit[:, 2]
    stiffness = np.ones(len(unit))
    stiffness[on_surface & (heights < 0.01)] = 250
    stiffness[on_surface & (abs(heights) < 0.01)] = 2000
    return stiffness


class Lens:
    """`dialysis`, from 0 to 1, is how far the zonule is torn, in the direction `torn_side`."""

    def __init__(self, node: Node, anchors: Node, stiffness: float, zonules: float) -> None:
        unit, tetrahedra = ball(CELLS)
        thicknesses: Array = np.where(unit[:, 2] > 0, anatomy.LENS_FRONT, anatomy.LENS_BACK)
        heights: Array = anatomy.LENS_EQUATOR + unit[:, 2] * thicknesses
        self._rest: Array = np.column_stack([anatomy.LENS_RADIUS * unit[:, :2], heights])
        material = {"youngModulus": stiffness, "poissonRatio": 0.4, "method": "large"}
        self._body = SoftBody(node, self._rest, "tetrahedra", tetrahedra, 0.22, "TetrahedronFEMForceField", **material)
        holds = holding_springs(unit)
        self._equator, self._holds = holds == holds.max(), np.maximum(zonules * holds, 1)
        self._springs = node.addObject(
            "RestShapeSpringsForceField", name="zonule", points=np.arange(len(unit)), stiffness=self._holds
        )
        # SOFA's own sphere force field blows up when a tip is thrust deep, so contact is by springs.
        self._contact = Tether(node, anchors, self._rest)
        self._inner: Array = np.linalg.norm(unit, axis=1) < 0.99
        self._front = np.flatnonzero(~self._inner & (unit[:, 2] > -0.01))
        self.reset()

    def reset(self) -> None:
        self._shift: Array = np.zeros_like(self._rest)
        self.dialysis, self.torn_side = 0.0, 1 + 0j
        self.ring = 0.0  # how much of a capsular tension ring is in
        self._springs.findData("stiffness").value = self._holds
        self.load([], 0, 0)

    def following(self, places: Array) -> Array:
        """A matrix that takes `shift` to these places on the front."""
        return gathering(places, self._rest[self._front, :2], 0.6)

    @property
    def shift(self) -> Array:
        """How far the front's nodes have moved."""
        return self._shift[self._front]

    @property
    def strain(self) -> complex:
        """How far the equator is pushed aside."""
        return complex(*self._shift[self._equator, :2].mean(0))

    @property
    def slip(self) -> complex:
        """How far the bag lies off the axis at rest."""
        return -SLIPS * self.dialysis * (1 - 0.85 * self.ring) * self.torn_side

    def read(self) -> None:
        self._shift = self._body.get("position") - self._rest

    def load(self, tips: list[Array], drag: complex, dt: float) -> None:
        """For the next step: the tips that press on its front, and how far its contents are dragged aside."""
        places, stiffness = self._rest.copy(), np.zeros(len(self._rest))
        if abs(drag) > 1e-3:
            places[self._inner, :2] += drag.real, drag.imag
            stiffness[self._inner] = DRAGGED
        for tip in tips:
            if (depth := min(anatomy.lens_front(np.hypot(*tip[:2])) - tip[2], 1.5)) > 0:
                near = np.exp(-((abs(places_of(self._rest[self._front]) - complex(*tip[:2])) / DENT) ** 2))
                places[self._front, 2] -= depth * (near > 0.05)
                stiffness[self._front] += PRESSED * near * (near > 0.05)
        self._contact.pull(places, stiffness)
        if (excess := abs(strain := self.strain) - STRAIN * (1 + self.ring)) > 0 and self.dialysis < 1:
            if self.dialysis < 0.1:
                self.torn_side = -strain / abs(strain)
            self.dialysis = min(self.dialysis + 6 * excess * dt, 1)
            self._springs.findData("stiffness").value = np.maximum(self._holds * (1 - 0.4 * self.dialysis), 1)
