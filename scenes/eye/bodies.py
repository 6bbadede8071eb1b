"""The bodies that SOFA simulates for the tissues, and the springs by which the instruments act on them."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from sofa_plugin import Node

from .meshes import Array


class SoftBody:
    """SOFA's FEM on a fixed set of nodes. Unlike SOFA's own topological changes, new elements can be taken back."""

    def __init__(
        self, node: Node, points: Array, kind: str, elements: Array, mass: float, fem: str, **material: Any
    ) -> None:
        node.addObject("EulerImplicitSolver", rayleighStiffness=0.08, rayleighMass=0.1)
        # At this threshold, a body that is within about 0.1 µm of rest costs one iteration.
        node.addObject("CGLinearSolver", iterations=20, tolerance=1e-6, threshold=1e-6)
        self._elements = node.addObject("MeshTopology", name="mesh", position=points, **{kind: elements}).findData(kind)
        self.state = node.addObject("MechanicalObject", name="state", position=points)
        node.addObject("UniformMass", totalMass=mass)
        self._fem = node.addObject(fem, **material)
        self._stale = False

    def get(self, name: str) -> Array:
        return np.array(self.state.findData(name).value)

    def set(self, **values: Array) -> None:
        for name, value in values.items():
            self.state.findData(name).value = value

    def remesh(self, elements: Array) -> None:
        self._elements.value = elements.astype(np.int32)  # SofaPython3 refuses unsigned ones
        self._stale = True

    def prepare(self) -> None:
        """Before a step. SOFA cannot be told of new elements before it has started."""
        if self._stale:
            self._fem.reinit()
        self._stale = False


class Tether:
    """A spring from each node of a body to a place of its own. Those are kept in `anchors`, which has no solver."""

    def __init__(self, node: Node, anchors: Node, points: Array) -> None:
        self._places = anchors.addObject("MechanicalObject", name="state", position=points)
        every = np.arange(len(points))
        self._springs = node.addObject(
            "RestShapeSpringsForceField",
            name="tether",
            points=every,
            external_points=every,
            external_rest_shape=self._places.getLinkPath(),
            stiffness=np.zeros(len(every)),
        )

    def pull(self, places: Array, stiffness: Array) -> None:
        self._places.findData("position").value = places
        self._springs.findData("stiffness").value = stiffness.astype(float)


class Particles:
    """Damped masses, each on a spring."""

    def __init__(self, node: Node, anchors: Node, count: int, mass: float) -> None:
        node.addObject("EulerImplicitSolver", rayleighStiffness=0.02, rayleighMass=8)
        node.addObject("CGLinearSolver", iterations=8, tolerance=1e-9, threshold=1e-15)
        origins = np.zeros((count, 3))
        self._positions = node.addObject("MechanicalObject", name="state", position=origins).findData("position")
        node.addObject("UniformMass", vertexMass=mass)
        self.pull = Tether(node, anchors, origins).pull

    @property
    def positions(self) -> Array:
        return np.array(self._positions.value)

    @positions.setter
    def positions(self, positions: Array) -> None:
        self._positions.value = positions


def gathering(places: Array, sources: Array, width: float, weights: Array | float = 1) -> Any:
    """A sparse matrix that takes values at the sources to Gaussian means of them at the places."""
    near = cKDTree(places).sparse_distance_matrix(cKDTree(sources), 3 * width, output_type="ndarray")
    values = np.exp(-0.5 * (near["v"] / width) ** 2) * np.broadcast_to(weights, len(sources))[near["j"]]
    values /= np.bincount(near["i"], values, len(places))[near["i"]]
    return sparse.csr_array((values, (near["i"], near["j"])), (len(places), len(sources)))
