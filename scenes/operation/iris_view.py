"""The mesh that shows the iris, which is finer than the one that SOFA simulates."""

from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from sofa_plugin.procedures import Hand

from ..eye import anatomy
from ..eye.iris import ACROSS, AROUND
from ..eye.meshes import Array, radii_of, smoothstep
from .field import Field


def out_of_round(iris: Array, rng: np.random.Generator) -> Array:
    """A real pupil is a little oval, and off the axis."""
    waves, radius = np.arange(1, 5)[:, None], radii_of(iris)
    sizes = rng.normal(0, [0.1, 0.08, 0.03, 0.015])
    bulge = sizes @ np.sin(waves * np.arctan2(iris[:, 1], iris[:, 0]) + rng.uniform(0, 2 * np.pi, (4, 1)))
    return np.asarray(iris + np.outer(bulge * smoothstep(6, radius.min(), radius) / radius, [1, 1, 0]) * iris)


def iris_weights(points: Array) -> Any:
    """A matrix that takes the shifts of the iris's nodes to these points."""
    radius, turn = radii_of(points), np.arctan2(points[:, 1], points[:, 0]) * AROUND / (2 * np.pi)
    across = [np.interp((radius - radius.min()) / np.ptp(radius), ACROSS, row) for row in np.eye(len(ACROSS))]
    around = [np.interp(turn, np.arange(AROUND), row, period=AROUND) for row in np.eye(AROUND)]
    return sparse.csr_array(np.einsum("in,jn->nij", across, around).reshape(len(points), -1))


def pressed_down(iris: Array, hand: Hand) -> Array:
    """The iris's rim gives way under a steep shaft, near its incision. On the far side, a tip goes beneath it."""
    if not hand.inside:
        return iris
    shaft = hand.tip - hand.port
    length = np.hypot(shaft[0], shaft[1])
    heading = shaft[:2] / length
    axes: Array = np.array([heading, [-heading[1], heading[0]]])
    along, aside = axes @ (iris - hand.port)[:, :2].T
    nearest: Array = along.clip(0, length)  # along the shaft
    above: Array = iris[:, 2] - hand.port[2] - shaft[2] * nearest / length + 0.1
    depth: Array = np.maximum(above, 0)
    distance: Array = np.hypot(aside, along - nearest)
    on_the_near_side: Array = iris[:, :2] @ heading < 0
    share: Array = np.where(on_the_near_side, 1 - smoothstep(0.5, 1.2, distance), 0)
    radius = radii_of(iris)
    share *= 1 - smoothstep(1.4, 2, radius - radius.min())
    return iris - np.outer(depth * share, [0, 0, 1])


class IrisView:
    def __init__(self, field: Field, rng: np.random.Generator) -> None:
        self._field = field
        self.mesh = anatomy.iris(field.iris.radius)
        rest = self.mesh.points
        self._undisturbed, self._follow = out_of_round(rest, rng), iris_weights(rest)
        self._beneath = KDTree(anatomy.lens_face().points[:, :2]).query(rest[:, :2])[1]

    def points(self, face: Array) -> Array:
        """Above these of the lens's face, which would else show through."""
        stretched = self._undisturbed + self._follow @ self._field.iris.shift.reshape(-1, 3) * [1, 1, 0]
        iris = reduce(pressed_down, self._field.hands.values(), stretched)
        floor: Array = np.minimum(face[self._beneath, 2] + 0.1, self.mesh.points[:, 2])
        return np.column_stack([iris[:, :2], np.maximum(iris[:, 2], floor)])
