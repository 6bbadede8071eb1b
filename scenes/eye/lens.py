"""The lens: a solid that deforms under the instruments, and loses the elements that they take."""

import numpy as np

from sofa_plugin import Node

from . import anatomy
from .bodies import SoftBody, Tether, gathering
from .meshes import Array, ball, radii_of, signed_volumes

CELLS = 8
CONTACT = 0.75  # the radius with which a tip meets the nodes, which are about a millimetre apart


def in_the_nucleus(unit: Array) -> Array:
    """Of points in the unit ball: those near its centre, and those that lie in front of them."""
    central: Array = np.linalg.norm(unit, axis=1) < 0.8
    in_front: Array = unit[:, 2] > 0
    near_the_axis: Array = radii_of(unit) < 0.72
    return central | (in_front & near_the_axis)


def holding_springs(unit: Array) -> Array:
    """The zonule holds the equator, and the bag the back. Nodes that have lost their elements drift home."""
    on_surface: Array = np.linalg.norm(unit, axis=1) > 0.99
    heights: Array = unit[:, 2]
    stiffness = np.ones(len(unit))
    stiffness[on_surface & (heights < 0.01)] = 250
    stiffness[on_surface & (abs(heights) < 0.01)] = 2000
    return stiffness


class Lens:
    """Its `nucleus` yields to the phaco tip, and its `cortex` to aspiration."""

    def __init__(self, node: Node, anchors: Node, stiffness: float) -> None:
        unit, self._tetrahedra = ball(CELLS)
        unit_heights: Array = unit[:, 2]
        in_front: Array = unit_heights > 0
        thicknesses: Array = np.where(in_front, anatomy.LENS_FRONT, anatomy.LENS_BACK)
        heights: Array = anatomy.LENS_EQUATOR + unit_heights * thicknesses
        plan: Array = anatomy.LENS_RADIUS * unit[:, :2]
        self._rest: Array = np.column_stack([plan, heights])
        corners: Array = self._rest[self._tetrahedra]
        self._centres: Array = corners.mean(1)
        self._volumes: Array = signed_volumes(corners)
        core = in_the_nucleus(unit[self._tetrahedra].mean(1))
        self.parts = {"nucleus": core, "cortex": ~core}
        self.present = np.ones(len(core), bool)

        material = {"youngModulus": stiffness, "poissonRatio": 0.4, "method": "large"}
        self.body = SoftBody(
            node, self._rest, "tetrahedra", self._tetrahedra, 0.22, "TetrahedronFEMForceField", **material
        )
        self._holds = holding_springs(unit)
        self._springs = node.addObject(
            "RestShapeSpringsForceField", name="zonule", points=np.arange(len(unit)), stiffness=self._holds
        )
        # SOFA's own sphere force field blows up when a tip is thrust deep, so contact is by springs to its surface.
        self._contact = Tether(node, anchors, self._rest)

        self.face = anatomy.lens_face()
        radii: Array = np.maximum(radii_of(self.face.points), 1)
        within_the_lens: Array = np.minimum(1, 4.6 / radii)
        places: Array = self.face.points[:, :2] * within_the_lens[:, None]
        self._columns = gathering(places, self._centres[:, :2], 0.3, self._volumes)
        self._front = np.flatnonzero(unit[:, 2] > -0.01)
        self._follow = self.following(places)
        self._shift: Array = np.zeros_like(self._rest)
        self._filled: Array = np.ones(len(places))

    def following(self, places: Array) -> Array:
        """A matrix that takes `shift` to these places on the front."""
        return gathering(places, self._rest[self._front, :2], 0.45, np.exp(2 * self._rest[self._front, 2] + 8))

    @property
    def shift(self) -> Array:
        """How far the front half's nodes have moved."""
        return self._shift[self._front]

    def read(self) -> None:
        self._shift = self.body.get("position") - self._rest

    def reset(self) -> None:
        self._shift = np.zeros_like(self._rest)
        self.touch([])
        self.loosen(0)
        self._keep(np.ones_like(self.present))

    def touch(self, tips: list[Array]) -> None:
        points = self._rest + self._shift
        solid, touched = np.zeros((2, len(points)), bool)
        solid[self._tetrahedra[self.present]] = True
        for tip in tips:
            centre = tip + np.array([0, 0, CONTACT - 0.25])
            distances = np.maximum(np.linalg.norm(points - centre, axis=1), 1e-6)
            within = solid & (distances < CONTACT)
            points[within] = centre + (points[within] - centre) * (CONTACT / distances[within, None])
            touched |= within
        self._contact.pull(points, np.where(touched, 6000.0, 0.0))

    def loosen(self, amount: float) -> None:
        """Fluid between lens and bag."""
        self._springs.findData("stiffness").value = np.maximum(self._holds * (1 - 0.6 * amount), 1)

    def removed(self, part: str | None = None) -> float:
        """As a share of its volume."""
        volumes = self._volumes if part is None else self._volumes * self.parts[part]
        return float(volumes[~self.present].sum() / volumes.sum())

    def take(self, part: str, tip: Array, reach: float, share: float) -> None:
        """Removes about this share of the part, nearest the tip first, if so much is within its reach."""
        if tip[2] > anatomy.lens_front(np.hypot(*tip[:2])) + 0.2:
            return
        distances = np.linalg.norm((self._centres - tip) * [1, 1, 0.45], axis=1)
        near = np.flatnonzero(self.present & self.parts[part] & (distances < reach))
        near = near[np.argsort(distances[near], kind="stable")]
        before = np.cumsum(self._volumes[near]) - self._volumes[near]
        if len(near):
            kept = self.present.copy()
            kept[near[before < share * self._volumes[self.parts[part]].sum()]] = False
            self._keep(kept)

    def clear(self, part: str) -> None:
        self._keep(self.present & ~self.parts[part])

    def height(self, x: float, y: float) -> float:
        """Of what is left there."""
        nearest = np.argmin(np.square(self.face.points[:, :2] - (x, y)).sum(1))
        return float(self._heights()[nearest])

    def surface(self) -> tuple[Array, Array]:
        """The points of the face that is left, and the share of the lens's thickness under each."""
        points = np.column_stack([self.face.points[:, :2], self._heights()])
        return points + self._filled[:, None] * (self._follow @ self.shift), self._filled

    def _heights(self) -> Array:
        back = anatomy.lens_back(radii_of(self.face.points))
        return back + self._filled * (self.face.points[:, 2] - back)

    def _keep(self, present: Array) -> None:
        if not np.array_equal(present, self.present):
            self.present = present
            self._filled = self._columns @ present.astype(float)
            self.body.remesh(self._tetrahedra[present] if present.any() else self._tetrahedra[:1])
