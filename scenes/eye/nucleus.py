"""The hard core of the lens, as columns in rings and sectors. Cracks between sectors part it into pieces.

A place across the eye is the complex number x + iy. A piece has the number of its first sector, and is a particle on
springs in SOFA.
"""

import cmath
import math

import numpy as np

from sofa_plugin import Node

from . import anatomy
from .bodies import Particles
from .meshes import Array, angles, places_of

RADIUS, SECTORS = 3.8, 48
RADII = np.linspace(0, RADIUS, 12)
WEDGE = math.tau / SECTORS
TROUGH = 0.8  # half the width of what a phaco tip cuts
THIN = 1.5  # a groove whose floor is thinner can be cracked
FREE_SECTORS, FREE_SHARE = 18, 0.2  # a piece that is no larger comes out of the bag
GAPE = 0.3  # how far a piece lies from where it was
RESTING, HELD, FALLING = 6, 60, 0.3  # the springs on a piece


def top_at(radii: Array) -> Array:
    return anatomy.LENS_EQUATOR + anatomy.LENS_FRONT * np.sqrt(np.maximum(1 - (radii / 4.0) ** 2, 0))


def bottom_at(radii: Array) -> Array:
    return anatomy.LENS_EQUATOR - 2.1 * np.sqrt(np.maximum(1 - (radii / 4.0) ** 2, 0))


class Nucleus:
    """`thickness` is (sectors, rings). `cracks[k]` parts sector k from the one before. `turn` is its rotation."""

    def __init__(self, node: Node, anchors: Node, grade: float) -> None:
        self.hardness = 1.6 ** (grade - 1)  # the energy that a volume takes, as a multiple of the softest's
        self.bottom, self.whole = bottom_at(RADII), top_at(RADII) - bottom_at(RADII)
        self._plan = np.exp(1j * (angles(SECTORS) + WEDGE / 2))[:, None] * RADII
        self._areas = np.maximum(RADII, RADII[1] / 8) * RADII[1] * WEDGE
        self.volume = SECTORS * float(self.whole @ self._areas)
        self._particles = Particles(node, anchors, SECTORS, mass=0.02)
        self.reset()

    def reset(self) -> None:
        self.thickness: Array = np.tile(self.whole, (SECTORS, 1))
        self.cracks = np.zeros(SECTORS, bool)
        self.pieces = np.zeros(SECTORS, int)  # of each sector
        self.dropped = np.zeros(SECTORS, bool)  # likewise
        self.turn, self.centre = 0.0, 0j
        self._shifts: Array = np.zeros((SECTORS, 3))
        self.pull(None, np.zeros(3))

    def read(self, centre: complex) -> None:
        self._shifts, self.centre = self._particles.positions, centre

    def clear(self) -> None:
        self.thickness = self.thickness * self.dropped[:, None]

    # Where it is.

    @property
    def shifts(self) -> Array:
        """Of each sector, (sectors, 3)."""
        return self._shifts[self.pieces]

    @property
    def volumes(self) -> Array:
        """Of each sector that is still in the bag."""
        return self.thickness @ self._areas * ~self.dropped

    @property
    def removed(self) -> float:
        return max(1 - float((self.thickness @ self._areas).sum()) / self.volume, 0)

    @property
    def left(self) -> float:
        """The share that is still in the bag."""
        return float(self.volumes.sum()) / self.volume

    @property
    def is_opened(self) -> bool:
        return self.left < 0.9999 or bool(self.cracks.any())

    def places(self) -> Array:
        return self._plan * cmath.exp(1j * self.turn) + self.centre + places_of(self.shifts)[:, None]

    def tops(self) -> Array:
        """Far below, where nothing is left."""
        solid = (self.thickness > 0) & ~self.dropped[:, None]
        return np.where(solid, self.bottom + self.thickness + self.shifts[:, 2:], -99)

    def height(self, place: complex, reach: float = 0.45) -> float:
        return float(self.tops()[abs(self.places() - place) < reach].max(initial=-99))

    def gaps(self, tip: Array) -> Array:
        """From a tip to each column."""
        return np.hypot(abs(self.places() - complex(*tip[:2])), np.maximum(tip[2] - self.tops(), 0))

    def free(self) -> Array:
        """For each sector, whether its piece is small enough to come out."""
        widths, volumes = np.bincount(self.pieces), np.bincount(self.pieces, self.volumes)
        return np.asarray(((widths <= FREE_SECTORS) | (volumes < FREE_SHARE * self.volume))[self.pieces])

    def grooves(self) -> Array:
        """The thickest floor along each border of two sectors, out to 2 mm. It is infinite beside a crack."""
        floors = np.minimum(self.thickness, np.roll(self.thickness, 1, 0))[:, 2:7].max(1)
        cracked = np.convolve(np.tile(self.cracks, 3), np.ones(15), "same")[SECTORS:-SECTORS] > 0
        return np.where(cracked | self.free(), np.inf, floors)

    def grooves_across(self) -> Array:
        """The same for each line right across: the thicker of its two halves."""
        floors = self.grooves()
        return np.asarray(np.maximum(floors, np.roll(floors, SECTORS // 2)))

    def border(self, direction: complex) -> int:
        """The one that points this way."""
        return round((cmath.phase(direction) - self.turn) / WEDGE) % SECTORS

    def direction(self, border: float) -> complex:
        return cmath.exp(1j * (self.turn + WEDGE * border))

    # What happens to it.

    def carve(self, tip: Array, volume: float) -> None:
        """Cuts a trough under the tip, or as much of it as this volume allows."""
        aside = abs(self.places() - complex(*tip[:2])) / TROUGH
        wanted = np.clip(self.tops() - (tip[2] - 0.3 + 0.6 * aside**2), 0, self.thickness) * (aside < 1)
        if (total := float((wanted @ self._areas).sum())) > 0:
            self.thickness = self.thickness - wanted * min(volume / total, 1)
            self.thickness[self.thickness < 0.1] = 0

    def swallow(self, piece: int, shares: Array) -> None:
        """Takes these shares of the piece's columns. The last crumb goes with them."""
        own = self.pieces == piece
        self.thickness[own] *= 1 - shares[own]
        if self.volumes[own].sum() < 0.01 * self.volume:
            self.thickness[own] = 0

    def column_volumes(self, piece: int) -> Array:
        return np.asarray(self.thickness * self._areas * (self.pieces == piece)[:, None])

    def crack(self, border: int) -> None:
        before = self.pieces
        self.cracks[border] = True
        starts = np.flatnonzero(self.cracks)
        self.pieces = starts[np.searchsorted(starts, np.arange(SECTORS), "right") - 1]
        self._shifts = self._shifts[before]
        self._particles.positions = self._shifts

    def drop(self, sectors: Array) -> None:
        falling = sectors & (self.volumes > 0)
        self.dropped |= np.isin(self.pieces, self.pieces[falling])

    def pull(self, held: int | None, tip: Array) -> None:
        """For the next step. The nearest part of a held piece is drawn to the tip, and the others lie apart."""
        outward = self._plan[:, -1] / RADIUS * cmath.exp(1j * self.turn)
        sums = [np.bincount(self.pieces, part, SECTORS) for part in (outward.real, outward.imag, np.ones(SECTORS))]
        homes = np.column_stack([GAPE * sums[0], GAPE * sums[1], 0 * sums[2]]) / np.maximum(sums[2], 1)[:, None]
        homes[self.dropped, 2] = -8
        stiffness = np.where(self.dropped, FALLING, RESTING)
        if held is not None:
            gaps = np.where((self.pieces == held)[:, None], self.gaps(tip), np.inf)
            way = complex(*tip[:2]) - self.places().flat[gaps.argmin()]
            homes[held] = self._shifts[held] + [way.real, way.imag, 0]
            homes[held, 2], stiffness[held] = np.clip(tip[2] + 5.2, 0, 0.7), HELD
        self._particles.pull(homes, stiffness)
