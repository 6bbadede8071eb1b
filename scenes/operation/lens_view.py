"""The meshes that show the lens: its face, and once that is opened, the pieces of its nucleus."""

import numpy as np

from ..eye import anatomy
from ..eye.meshes import Array, Mesh, radii_of, sheet
from ..eye.nucleus import RADII, SECTORS, WEDGE
from .field import Field


class LensView:
    """Each gives points, and two numbers for each: the share of the lens's thickness, and how much it is an edge."""

    def __init__(self, field: Field, rng: np.random.Generator) -> None:
        self._field = field
        self.face = anatomy.lens_face()
        radii = radii_of(self.face.points)
        self._follow = field.lens.following(
            self.face.points[:, :2] * np.minimum(4.6 / np.maximum(radii, 1), 1)[:, None]
        )
        self._back = anatomy.lens_back(radii)
        wander = (
            rng.normal(0, 0.07, (SECTORS, len(RADII), 1)) / np.maximum(RADII, 1)[:, None]
        )  # so that cracks are ragged
        turns = (
            WEDGE * (np.arange(SECTORS)[:, None, None] + np.arange(2))
            + np.concatenate([wander, np.roll(wander, -1, 0)], 2) * 0.6
        )
        self._plan: Array = RADII[:, None] * np.exp(1j * turns)
        strips = [sheet(np.stack([own.real, own.imag, 0 * own.real], -1)) for own in self._plan]
        self.nucleus: Mesh = sum(strips[1:], strips[0])
        self._cortex = anatomy.lens_front(RADII) - anatomy.lens_back(RADII) - field.nucleus.whole

    def face_now(self) -> tuple[Array, Array]:
        field, cortex = self._field, self._field.cortex
        points = self.face.points.copy()
        if field.nucleus.is_opened:
            left = cortex.left * cortex.thickness / cortex.whole
            # Beneath the nucleus, the cortex is the bowl that it lies in.
            depth = np.minimum(left, 0.15 + 0.85 * (radii_of(points) > RADII[-1] + 0.3))
            points[:, 2] = self._back + depth * (points[:, 2] - self._back)
        else:
            left = cortex.left
            points[:, 2] = self._back + left * (points[:, 2] - self._back)
            points += self._follow @ field.lens.shift
        return points, np.column_stack([left, 0 * left])

    def nucleus_now(self) -> tuple[Array, Array] | None:
        nucleus = self._field.nucleus
        if not nucleus.is_opened or not nucleus.thickness.any():
            return None
        own, cracked = nucleus.thickness, np.stack([nucleus.cracks, np.roll(nucleus.cracks, -1)], 1)[:, None]
        beside = np.stack([np.roll(own, 1, 0), np.roll(own, -1, 0)], 2)
        thickness = np.where(cracked, own[..., None], (own[..., None] + beside) / 2)
        shifts = nucleus.shifts[:, None, None]
        places = self._plan * np.exp(1j * nucleus.turn) + nucleus.centre + shifts[..., 0] + 1j * shifts[..., 1]
        heights = np.where(thickness > 0, nucleus.bottom[:, None] + thickness + shifts[..., 2], -8.5)
        heights = np.minimum(heights, np.where(abs(places) > self._field.iris.radius - 0.4, -3.7, -3))
        steep = np.hypot(
            np.gradient(thickness, axis=1), (own[..., None] - beside) * 0.4 / np.maximum(RADII * WEDGE, 0.3)[:, None]
        )
        edge = np.maximum(np.minimum(steep / 1.2, 1), cracked)
        edge[:, -1] = 1
        left = (thickness + self._cortex[:, None]) / (nucleus.whole + self._cortex)[:, None]
        return np.stack([places.real, places.imag, heights], -1).reshape(-1, 3), np.column_stack(
            [left.ravel(), edge.ravel()]
        )
