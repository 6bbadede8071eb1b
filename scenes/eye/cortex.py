"""The soft layer that lines the bag. It is kept as a share at each point of the lens's face."""

import numpy as np

from . import anatomy
from .meshes import Array, places_of
from .nucleus import bottom_at, top_at

REACH = 2.1  # from which an aspirator draws it in


def nearest_first(distances: Array, volumes: Array, wanted: float) -> Array:
    """The share to take of each, so that this volume comes from the nearest."""
    order = np.argsort(distances, axis=None, kind="stable")
    before = np.empty(volumes.size)
    before[order] = np.cumsum(volumes.flat[order]) - volumes.flat[order]
    return np.asarray(((wanted - before.reshape(volumes.shape)) / np.maximum(volumes, 1e-9)).clip(0, 1))


class Cortex:
    def __init__(self) -> None:
        self._places = places_of(anatomy.lens_face().points)
        self._radii = radii = np.minimum(abs(self._places), anatomy.LENS_RADIUS - 0.05)
        self._turns = np.angle(self._places)
        self.whole: Array = anatomy.lens_front(radii) - anatomy.lens_back(radii)  # the lens's thickness
        self.thickness: Array = self.whole - (top_at(radii) - bottom_at(radii))
        self._volumes = self.thickness * radii / (self.thickness @ radii)
        self.reset()

    def reset(self) -> None:
        self.left: Array = np.ones(len(self._places))

    def clear(self) -> None:
        self.left = 0 * self.left

    @property
    def removed(self) -> float:
        return float((1 - self.left) @ self._volumes)

    def strip(self, place: complex, share: float) -> bool:
        """It comes away in sectors. Returns whether there was any within reach."""
        aside = np.angle(np.exp(1j * (self._turns - np.angle(place)))) * np.sqrt(self._radii * abs(place))
        distances = np.hypot(0.8 * (self._radii - abs(place)), aside) + 0.2 * np.sin(11 * self._turns)
        within = (distances < REACH) * self.left
        self.left = self.left - within * nearest_first(distances, within * self._volumes, share)
        return bool(within @ self._volumes > share)
