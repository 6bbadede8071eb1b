"""The lids, the tape on them, and the speculum that holds them open. Lengths are in millimetres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .anatomy import conjunctiva_height
from .meshes import Array, Mesh, angles, radii_of, rings, rounded, sheet, smoothstep, tube

SPAN = 6.3  # from the middle of a lid to each of the speculum's wires
UPPER = [(13.2, -1.2), (10.6, 3.9), (SPAN + 0.2, 8.8), (4, 6.9), (-1, 7.2), (-SPAN, 8.4), (-9.9, 4.2)]
LOWER = [(-12, 0.3), (-10.2, -4.4), (-SPAN, -8.9), (-3, -8), (2, -7.9), (SPAN, -9), (10.4, -5.2)]
# How far from the margin each ring of the mesh is: closely round the lid's roll, then ever wider.
OUT = np.concatenate(
    [1.1 - 1.1 * np.cos(np.linspace(0, np.pi / 2, 5)), np.geomspace(1.45, 8, 11), [11, 16, 25, 45, 90]]
)


def tape_reach(length: float, out: Array) -> Array:
    """The angle from the middle of a lid to the tape's end. It is cut straight, so that grows away from the margin."""
    return np.asarray(np.arctan(0.9 + 2 * length) + 0.3 * np.tanh(out / 6))


@dataclass(frozen=True)
class Lids:
    """`wide` and `high` scale the opening between them. It is oval, or has corners if it is `taut`."""

    wide: float = 1
    high: float = 1
    taut: float = 0.5

    @cached_property
    def _outline(self) -> Array:
        halves = [rounded([*UPPER, LOWER[0]]), rounded([*LOWER, UPPER[0]])]
        cornered: Array = np.vstack(halves)
        oval = cornered / radii_of(cornered / [12.3, 8.3])[:, None]
        return (oval + self.taut * (cornered - oval)) * [self.wide, self.high]

    def margin(self, turn: Array | float) -> Array:
        """How far from the axis they begin: held wide by the speculum's four wires, and meeting at the corners."""
        turns: Array = np.arctan2(self._outline[:, 1], self._outline[:, 0])
        return np.asarray(np.interp(turn, turns, radii_of(self._outline), period=2 * np.pi))

    def height(self, x: Array, y: Array) -> Array:
        """They roll up from the eye, crease, and run out under the drape, which lies in folds."""
        turn = np.arctan2(y, x)
        margin = self.margin(turn)
        beyond: Array = np.hypot(x, y) - margin
        out: Array = np.maximum(beyond, 0)
        rolled: Array = np.minimum(out / 1.1, 1)
        squared = 1 - (1 - rolled) ** 2
        roll = 1.7 * np.sqrt(squared)
        edge = conjunctiva_height(margin) - 0.1 + roll
        rest = smoothstep(0.6, 7, out)
        wander = out + 0.5 * np.sin(3 * turn + 1) + 0.25 * np.sin(7 * turn)
        creases = 0.42 * np.abs(np.sin(1.05 * wander)) * smoothstep(1, 2.5, out) * (1 - smoothstep(6, 11, out))
        across: Array = 0.3 * x + 0.42 * y + 1.6 * np.sin(0.21 * x - 0.13 * y)
        folds = 0.5 * abs(np.sin(across)) * smoothstep(4, 9, out)
        return edge * (1 - rest) - 4.6 * rest + creases + folds

    def mesh(self) -> Mesh:
        return rings(self._points(angles(96), OUT[:, None]))

    def tape(self, length: float) -> Mesh:
        """A strip is wrapped round each lid's margin. At a `length` of 1 the two nearly meet in the corners."""
        if not length:  # the label is there for every patient
            return Mesh(np.tile([0.0, 0, -12], (3, 1)), np.array([[0, 1, 2]]))
        out = OUT[:-4, None]
        turn = np.linspace(-1, 1, 31) * tape_reach(length, out) + np.pi / 2
        upper, lower = (sheet(self._points(own, out) + np.array([0, 0, 0.12])) for own in (turn, turn + np.pi))
        return upper + lower

    def tears(self, rng: np.random.Generator) -> tuple[Mesh, Array]:
        """A band over their margin, and for each of its points the tears' depth and redness."""
        turn, across = angles(96), np.linspace(-1, 1, 7)[:, None]
        uneven = np.sin(rng.integers(2, 7, (3, 1)) * turn + rng.uniform(0, 6, (3, 1)))
        points = self._points(turn, across * rng.uniform(0.6, 1.5) * (1 + 0.25 * uneven[0]))
        points[..., 2] = np.maximum(points[..., 2], conjunctiva_height(np.hypot(points[..., 0], points[..., 1]))) + 0.45
        depth = (1 - abs(across)) * (rng.uniform(0.6, 1.15) + 0.15 * uneven[1])
        redness = (0.8 * rng.random() ** 2 + 0.3 * uneven[2]) * (1 - abs(across)) ** 2
        return rings(points), np.column_stack([depth.ravel(), redness.clip(0, 1).ravel()])

    def _points(self, turn: Array, out: Array) -> Array:
        radii = self.margin(turn) + out
        x, y = radii * np.cos(turn), radii * np.sin(turn)
        return np.stack([x, y, self.height(x, y)], -1)

    def speculum(self, kind: str, thickness: float) -> Mesh:
        """One of wire comes over each lid, runs along beneath it, and comes out again. One of bars lies on the lid."""

        edge = 6.2 + 1.1 * self.taut  # where a wire dips under the lid

        def half(side: int) -> Mesh:
            def over(x: float, y: float, lift: float) -> tuple[float, float, float]:
                x, y = x * self.wide, side * (y + 8.6 * (self.high - 1))
                return x, y, float(self.height(np.array(x), np.array(y))) + lift

            def hook(x: float) -> list[tuple[float, float, float]]:
                return [
                    over(x, 12.6, 0.7),
                    over(x, 8.9, 0.9),
                    over(x, edge, 2.0),
                    over(x, edge - 0.1, 0.1),
                    over(x, 9.3, -3),
                ]

            def bar(y: float, radius: float, *arm: tuple[float, float, float]) -> Mesh:
                bow = []
                for x in SPAN * np.array([-1.1, -1, -0.5, 0, 0.5, 1, 1.1]):
                    tucked_in = abs(x) > SPAN and not (arm and x < 0)  # an end, unless the arm joins it
                    bow.append(over(x, y - 0.012 * x * x, -0.6 if tucked_in else 0.6))
                return tube(rounded([*arm, *bow], 2), radius, 10)

            arm = [over(-40, 9, 1), over(-20, 15.5, 1), over(-9, 14, 1)]
            if kind == "bar":
                return bar(9.9, 0.5) + bar(11.1, 0.4, *arm[:2])
            wire = [*arm, *hook(-SPAN), *reversed(hook(SPAN)), over(5, 17, 1)]
            return tube(rounded(wire, 2), thickness / 2, 8)

        return half(1) + half(-1)
