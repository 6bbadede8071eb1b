"""What an instrument does to a deformable body of any scene: it pushes, holds and cuts."""

import warnings
from typing import Any

import numpy as np

from sofa_plugin.frames.labels import listed
from sofa_plugin.simulator.hosts import Node
from surreal_native import InputError, SurrealWarning

MOST = 64  # nodes that one instrument acts on at once
ELEMENTS = {"TetrahedronSetTopology": "tetrahedra", "TriangleSetTopology": "triangles"}
NEVER = 1e30


class Tissue:
    """Acts by springs, which any implicit solver takes. `stiffness` is that of each."""

    def __init__(self, node: Node, anchors: Node, stiffness: float, cuts: bool) -> None:
        kinds = {thing.getClassName(): thing for thing in node.objects}
        if "MechanicalObject" not in kinds:
            raise InputError(
                f"{node.getPathName()} is no body, as it has no MechanicalObject; it has {listed([*kinds])}"
            )
        self._state, self._stiffness = kinds["MechanicalObject"], stiffness
        self._places = anchors.addObject("MechanicalObject", name="places", position=np.zeros((MOST, 3)).tolist())
        self._springs = node.addObject(
            "RestShapeSpringsForceField",
            name=f"touch{len(node.objects)}",
            points=[0],
            external_points=[0],
            external_rest_shape=self._places.getLinkPath(),
            stiffness=[0],
        )
        self.held: Any = np.zeros(0, int)
        self._offsets: Any = np.zeros((0, 3))  # of the held nodes, from the tip
        self._topology = next((x for x in ELEMENTS if {f"{x}Container", f"{x}Modifier"} <= kinds.keys()), None)
        if cuts and not self._topology:
            needs = "a TetrahedronSetTopologyContainer and Modifier, or the same for triangles"
            warnings.warn(f"scissors cannot cut {node.getPathName()}, which lacks {needs}", SurrealWarning, 3)
        if cuts and self._topology:
            self._elements = kinds[f"{self._topology}Container"].findData(ELEMENTS[self._topology])
            self._remover = node.addObject(
                "TopologicalChangeProcessor", useDataInputs=True, timeToRemove=NEVER, listening=True
            )

    @property
    def points(self) -> Any:
        return np.array(self._state.findData("position").value)[:, :3]

    def grasp(self, tip: Any, reach: float) -> None:
        gaps = np.linalg.norm(self.points - tip, axis=1)
        nearest = np.argsort(gaps)[:8]
        self.held = nearest[gaps[nearest] < reach]
        self._offsets = 0.7 * (self.points[self.held] - tip)  # the jaws draw them in

    def release(self) -> None:
        self.held = np.zeros(0, int)

    def cut(self, tip: Any, reach: float) -> None:
        """Removes the elements whose middles are within reach, in SOFA's next step. With a reach of 0, none."""
        if not self._topology:
            return
        found = []
        if reach:
            middles = self.points[np.array(self._elements.value)].mean(1)
            found = np.flatnonzero(np.linalg.norm(middles - tip, axis=1) < reach).tolist()
        self._remover.findData(f"{ELEMENTS[self._topology]}ToRemove").value = found
        self._remover.findData("timeToRemove").value = -1.0 if found else NEVER

    def touch(self, tip: Any, radius: float) -> Any:
        """Pulls the held nodes along, and pushes others out of a ball. Returns the force on the tip."""
        points = self.points
        self.held = self.held[self.held < len(points)]
        if len(self.held):
            nodes, places = self.held, tip + self._offsets[: len(self.held)]
        else:
            gaps = np.linalg.norm(points - tip, axis=1)
            nodes = np.flatnonzero(gaps < radius)[:MOST]
            places = tip + (points[nodes] - tip) * (radius / np.maximum(gaps[nodes, None], 1e-6 * radius))
        # SOFA takes a list without nodes to mean all of them.
        self._places.findData("position").value = np.pad(places, ((0, MOST - len(nodes)), (0, 0)))
        self._springs.findData("points").value = nodes.tolist() or [0]
        self._springs.findData("external_points").value = list(range(max(len(nodes), 1)))
        self._springs.findData("stiffness").value = [float(self._stiffness)] * len(nodes) or [0.0]
        return self._stiffness * (points[nodes] - places).sum(0)
