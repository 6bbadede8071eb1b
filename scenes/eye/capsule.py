"""The front of the lens's capsule: a taut membrane that tears after the instrument, and whose flap comes loose."""

from itertools import pairwise

import numpy as np

from sofa_plugin import Node

from . import anatomy
from .bodies import SoftBody, Tether
from .lens import Lens
from .meshes import Array, angles, lattice, radii_of
from .tear import LONGEST, Tear, enclosed

RADIUS, SPACING, TEARS_TO = 4.5, 0.32, 4.1
RHEXIS = 2.75  # the radius of a good opening
GRASP = 1.6  # a tip farther from the tear's front has let go of it
STUCK, LOOSE, HELD = 400, 3, 1500  # the springs on a node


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

    def work(self, tip: Array | None) -> None:
        """One step, with the tip of an instrument that cuts or grasps, if there is one."""
        tear = self.tear
        if tip is not None and not tear.loop:
            touching = tip[2] < anatomy.lens_front(np.hypot(*tip[:2])) + 0.3
            near = not tear.path or np.hypot(*(tear.points[tear.path[-1]] - tip[:2])) < GRASP
            tip = tip if touching and near else None
            if tip is not None and tear.follow(tip[:2]):
                self._split()
        rest, stiffness = self._rest(), np.full(len(self.points), float(STUCK))
        anchors = rest.copy()
        if self._lens.removed() < 0.05:  # it lies on the lens while that is whole
            anchors += (self._follow @ self._lens.shift)[self._vertices]
        if self.flap.any() and not self.flap_removed:
            loose = np.setdiff1d(self.nodes[self.flap], self.nodes[~self.flap])
            stiffness[loose] = LOOSE
            anchors[loose] = self.points[loose]
            anchors[loose, 2] = rest[loose, 2] + 0.25  # it floats in the viscoelastic
            if tip is not None:
                held = loose[np.isin(self._vertices[loose], tear.path[-9:-6])]
                anchors[held] = tip + np.array([0, 0, 0.2])
                stiffness[held] = HELD
        self._tether.pull(anchors, stiffness)

    def finish(self) -> None:
        """Takes the flap out. A tear that has not closed is replaced by a good one."""
        if not self.tear.loop:
            self.reset()
            for turn in np.append(angles(90), [0, 0.1, 0.2]):
                self.tear.follow(RHEXIS * np.array([np.cos(turn), np.sin(turn)]))
            self._split()
        self.flap_removed = True
        self.body.remesh(self.nodes[~self.flap])
        self._find_edges()

    def _find_edges(self) -> None:
        """The rim of the part that stays, as pairs of nodes."""
        path = self.tear.path
        cut = {frozenset(edge) for edge in pairwise(path)}
        rows = np.flatnonzero((np.isin(self._triangles, path).sum(1) > 1) & ~(self.flap & self.flap_removed))
        sides = [(row, [i, (i + 1) % 3]) for row in rows for i in range(3)]
        on_cut = [self.nodes[row, ends] for row, ends in sides if frozenset(self._triangles[row, ends]) in cut]
        self.edges = np.array(on_cut, int).reshape(-1, 2)

    def covers(self, tip: Array) -> bool:
        """Whether it is at the opening's edge, or beyond."""
        rim = self.tear.points[self.tear.loop]
        if not len(rim):
            return True
        gaps: Array = np.linalg.norm(rim - tip[:2], axis=1)
        return bool(gaps.min() < 0.3 or not enclosed(tip[None, :2], rim)[0])

    def opening(self) -> tuple[float, float] | None:
        """Its diameter, and its roundness: the least radius over the greatest."""
        if not self.tear.loop:
            return None
        rim = self.tear.points[self.tear.loop]
        following = np.roll(rim, -1, 0)
        pieces = rim[:, 0] * following[:, 1] - rim[:, 1] * following[:, 0]
        radii = np.linalg.norm(rim - pieces @ (rim + following) / (3 * pieces.sum()), axis=1)
        return float(np.sqrt(2 * abs(pieces.sum()) / np.pi)), float(radii.min() / radii.max())

    def _split(self) -> None:
        before = self.nodes
        rest_before = self._rest()
        self.nodes = self.tear.nodes()
        self._vertices[self.nodes] = self._triangles
        source = np.arange(len(self.points))
        source[self.nodes] = before
        self.flap = self.tear.flap()
        rest = self._rest()
        self.points = (self.points - rest_before)[source] + rest
        self.body.set(position=self.points, rest_position=rest, velocity=self.body.get("velocity")[source])
        self.body.remesh(self.nodes)
        self._find_edges()
