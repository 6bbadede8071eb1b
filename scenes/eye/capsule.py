"""The front of the lens's capsule: a taut membrane that opens along the tear, and whose flap comes loose."""

from collections.abc import Sequence

import numpy as np

from sofa_plugin import Node

from . import anatomy
from .bodies import SoftBody, Tether
from .lens import Lens
from .meshes import Array, angles, lattice, places_of, radii_of, vector_of
from .rhexis import Rhexis
from .tear import LONGEST, Tear, enclosed

RADIUS, SPACING, TEARS_TO = 4.5, 0.32, 4.1
RHEXIS = 2.75  # the radius of a good opening
STUCK, LOOSE, HELD = 400, 3, 1500  # the springs on a node


def outline(rhexis: Rhexis) -> list[complex]:
    """Once round, and a little further."""
    turns = np.angle(rhexis.front) + np.pi + angles(120) if rhexis.course else angles(120)
    notch = (TEARS_TO - 0.2 - RHEXIS) * np.maximum(1 - abs(angles(120) - np.pi) / 0.45, 0) ** 2 * rhexis.lost
    rim = rhexis.loop or ((RHEXIS + notch) * np.exp(1j * turns)).tolist()
    return rim + rim[:12]


class Capsule:
    def __init__(self, node: Node, anchors: Node, lens: Lens) -> None:
        self._plan, self._triangles = lattice(RADIUS, SPACING)
        self._lens = lens
        self._follow = lens.following(self._plan)
        self._begin()
        material = {"youngModulus": 600, "poissonRatio": 0.3, "restScale": 0.96}
        self.body = SoftBody(
            node, self._rest(), "triangles", self.nodes, 0.01, "TriangularFEMForceFieldOptim", **material
        )
        self._tether = Tether(node, anchors, self.points)

    def _begin(self) -> None:
        self.tear = Tear(self._plan, self._triangles, SPACING, TEARS_TO)
        self.nodes = self._triangles  # of each triangle
        self.flap = np.zeros(len(self._triangles), bool)
        self.flap_removed = False
        self._torn = 0  # how many of the course's points the mesh has followed
        self._vertices = np.pad(np.arange(len(self._plan)), (0, LONGEST + 2))  # of each node
        self.points = self._rest()
        self._find_edges()

    def _rest(self) -> Array:
        plan = self.tear.points[self._vertices]
        return np.column_stack([plan, anatomy.lens_front(radii_of(plan))])

    def reset(self) -> None:
        self._begin()
        self.body.set(position=self.points, rest_position=self.points, velocity=0 * self.points)
        self.body.remesh(self.nodes)

    def read(self) -> None:
        self.points = self.body.get("position")

    def work(self, rhexis: Rhexis, tip: Array) -> None:
        """One step, with the tip that may hold the flap."""
        tear = self.tear
        if not self.flap_removed and self._follow_course(rhexis.course[self._torn :]):
            self._split()
        self._torn = len(rhexis.course)
        rest, stiffness = self._rest(), np.full(len(self.points), float(STUCK))
        anchors = rest + vector_of(self._lens.slip)
        anchors += (self._follow @ self._lens.shift)[self._vertices]
        if self.flap.any() and not self.flap_removed:
            loose = self._loose
            stiffness[loose] = LOOSE
            anchors[loose] = self.points[loose]
            anchors[loose, 2] = rest[loose, 2] + 0.25  # it floats in the viscoelastic
            if rhexis.held is not None:
                held = loose[abs(places_of(tear.points[self._vertices[loose]]) - rhexis.held) < SPACING]
                anchors[held] = tip + np.array([0, 0, 0.2])
                stiffness[held] = HELD
        self._tether.pull(anchors, stiffness)
        self.body.prepare()

    def finish(self, rhexis: Rhexis) -> None:
        """Takes the flap out. A tear that has not closed is replaced by a good one, with a notch where it ran out."""
        if rhexis.loop:
            self._follow_course(rhexis.loop[:12])
        if not (self.tear.loop and rhexis.loop):
            self.reset()
            self._follow_course(outline(rhexis))
        self._split()
        self.flap_removed = True
        self.body.remesh(self.nodes[~self.flap])
        self._find_edges()

    def _follow_course(self, course: Sequence[complex]) -> bool:
        """Returns whether the mesh has changed."""
        changes = [self.tear.follow(np.array([place.real, place.imag])) for place in course]
        return any(changes)

    def _find_edges(self) -> None:
        """The rim of the part that stays, as pairs of nodes."""
        corners = self.tear.cut_corners()
        corners = corners[~(self.flap & self.flap_removed)[corners // 3]]
        self.edges = np.column_stack([self.nodes.flat[corners], np.roll(self.nodes, -1, 1).flat[corners]])

    def covers(self, tip: Array) -> bool:
        """Whether it is at the opening's edge, or beyond."""
        rim = self.tear.points[self.tear.loop]
        if not len(rim):
            return True
        gaps: Array = np.linalg.norm(rim - tip[:2], axis=1)
        return bool(gaps.min() < 0.3 or not enclosed(tip[None, :2], rim)[0])

    @property
    def rim(self) -> Array:
        """Of the opening, as x + iy. Without one, it is that of a good one."""
        return places_of(self.tear.points[self.tear.loop]) if self.tear.loop else RHEXIS * np.exp(1j * angles(90))

    def _split(self) -> None:
        before = self.nodes
        rest_before = self._rest()
        self.nodes = self.tear.nodes()
        self._vertices[self.nodes] = self._triangles
        source = np.arange(len(self.points))
        source[self.nodes] = before
        self.flap = self.tear.flap()
        self._loose = np.setdiff1d(self.nodes[self.flap], self.nodes[~self.flap])
        rest = self._rest()
        self.points = (self.points - rest_before)[source] + rest
        self.body.set(position=self.points, rest_position=rest, velocity=self.body.get("velocity")[source])
        self.body.remesh(self.nodes)
        self._find_edges()
