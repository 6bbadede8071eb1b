"""Triangle and tetrahedron meshes of simple shapes."""

from dataclasses import dataclass
from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]


@dataclass(frozen=True)
class Mesh:
    points: Array  # (N, 3)
    triangles: Array  # (M, 3), anticlockwise from outside

    def __add__(self, other: "Mesh") -> "Mesh":
        triangles = np.vstack([self.triangles, other.triangles + len(self.points)])
        return Mesh(np.vstack([self.points, other.points]), triangles)


def smoothstep(low: float, high: float, values: Array) -> Array:
    t = np.clip((values - low) * (1 / (high - low)), 0, 1)
    eased = t * -2  # in place from here, as textures are large
    eased += 3
    eased *= t
    eased *= t
    return eased


def angles(count: int) -> Array:
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def radii_of(points: Array) -> Array:
    """How far each of these points, (N, 2) or (N, 3), is from the z axis."""
    return np.hypot(points[:, 0], points[:, 1])


def place_of(point: Array) -> complex:
    """A point as it is seen from above, as x + iy."""
    return complex(point[0], point[1])


def places_of(points: Array) -> Array:
    return points[:, 0] + 1j * points[:, 1]


def vector_of(place: complex) -> Array:
    return np.array([place.real, place.imag, 0])


def signed_volumes(corners: Array) -> Array:
    """Of tetrahedra, (N, 4, 3)."""
    edges: Array = corners[:, 1:] - corners[:, :1]
    determinants: Array = np.linalg.det(edges)
    return determinants / 6


def sheet(points: Array, closed: bool = False) -> Mesh:
    """The surface through rows of points, (rows, columns, 3). If `closed`, each row's last point joins its first."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    index, following = (index, np.roll(index, -1, 1)) if closed else (index[:, :-1], index[:, 1:])
    corners = [(index[:-1], index[1:], following[1:]), (index[:-1], following[1:], following[:-1])]
    return Mesh(points.reshape(-1, 3), np.stack([np.stack(triangle, -1) for triangle in corners], 2).reshape(-1, 3))


def rings(points: Array) -> Mesh:
    return sheet(points, closed=True)


def revolve(radii: Array, heights: Array, around: int) -> Mesh:
    """A profile turned about the z axis. It faces up where the radius grows."""
    turn = angles(around)
    x, y = np.outer(radii, np.cos(turn)), np.outer(radii, np.sin(turn))
    return rings(np.stack([x, y, np.broadcast_to(heights[:, None], x.shape)], -1))


def tube(path: ArrayLike, radii: ArrayLike, around: int = 14) -> Mesh:
    """A round tube along a path of points."""
    points = np.asarray(path, float)
    tangents = np.gradient(points, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    side = np.cross(tangents[0], [0.3, 0.5, 0.8])
    frames = []
    for tangent in tangents:  # carried along, so that the tube does not twist
        side = side - tangent * (side @ tangent)
        side /= np.linalg.norm(side)
        frames.append([side, np.cross(side, tangent)])
    circle = np.stack([np.cos(angles(around)), np.sin(angles(around))], 1)
    return rings(points[:, None] + np.reshape(radii, (-1, 1, 1)) * (circle @ np.array(frames)))


def rounded(corners: ArrayLike, cuts: int = 3) -> Array:
    """A path with its corners cut again and again (Chaikin), and its ends kept."""
    path = np.asarray(corners, float)
    for _ in range(cuts):
        cut = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], 1)
        path = np.vstack([path[:1], cut.reshape(-1, path.shape[1]), path[-1:]])
    return path


def ball(cells: int) -> tuple[Array, Array]:
    """The unit ball as points and tetrahedra: a cube of an even number of cells a side, pushed into shape."""
    grid = np.array(list(product(range(cells + 1), repeat=3)))
    cube = grid * 2 / cells - 1
    squares = cube**2
    b, c = np.roll(squares, 1, 1), np.roll(squares, 2, 1)
    points = cube * np.sqrt(1 - b / 2 - c / 2 + b * c / 3)

    # Each cell is split along its diagonal from the centre outward, so that no tetrahedron lies flat in the surface.
    strides = np.array([(cells + 1) ** 2, cells + 1, 1])
    corners = []
    for cell in grid[(grid < cells).all(1)]:
        outward = np.where(cell < cells // 2, -1, 1)
        inner = (cell + (outward < 0)) @ strides
        corners += [inner + np.cumsum([0, *(outward * strides)[list(order)]]) for order in permutations(range(3))]
    tetrahedra = np.array(corners)
    inverted = signed_volumes(points[tetrahedra]) < 0
    tetrahedra[inverted] = tetrahedra[inverted][:, [0, 2, 1, 3]]
    return points, tetrahedra


def lattice(radius: float, spacing: float) -> tuple[Array, Array]:
    """A disc of equilateral triangles, as points in the plane and their anticlockwise triples."""
    steps = np.arange(-int(1.2 * radius / spacing) - 1, int(1.2 * radius / spacing) + 2)
    places = spacing * (steps[:, None] + steps * np.exp(1j * np.pi / 3)).ravel()
    index = np.arange(len(places)).reshape(len(steps), -1)
    corners = (index[:-1, :-1], index[1:, :-1], index[:-1, 1:]), (index[1:, :-1], index[1:, 1:], index[:-1, 1:])
    triangles = np.stack([np.stack(triangle, -1) for triangle in corners]).reshape(-1, 3)
    used, triangles = np.unique(triangles[(abs(places[triangles]) < radius).all(1)], return_inverse=True)
    return np.column_stack([places[used].real, places[used].imag]), triangles.reshape(-1, 3)
