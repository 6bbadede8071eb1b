"""A cut through a triangle mesh that follows a point. The mesh's vertices are moved onto its path."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .meshes import Array, radii_of

SHORTEST_LOOP, LONGEST = 20, 150  # in edges


def areas(points: Array, triangles: Array) -> Array:
    (ax, ay), (bx, by) = ((points[triangles[:, i]] - points[triangles[:, 0]]).T for i in (1, 2))
    return (ax * by - ay * bx) / 2


def enclosed(places: Array, polygon: Array) -> Array:
    x, y = places.T[:, :, None]
    x0, y0 = polygon.T
    x1, y1 = np.roll(polygon, -1, 0).T
    crosses = ((y0 > y) != (y1 > y)) & (((x1 - x0) * (y - y0) - (x - x0) * (y1 - y0)) * (y1 - y0) > 0)
    return crosses.sum(1) % 2 == 1


class Tear:
    """`path` is the vertices that it has reached; `loop` is those of its closed part, once it has met itself."""

    def __init__(self, points: Array, triangles: Array, spacing: float, reach: float) -> None:
        self.points = points.copy()
        self.triangles = triangles
        self.spacing = spacing
        self.path: list[int] = []
        self.loop: list[int] = []
        self._free = radii_of(points) < reach
        # Corner 3t + i starts the edge to the triangle's next corner. Its twin runs the other way.
        self._following = np.roll(np.arange(triangles.size).reshape(-1, 3), -1, 1).ravel()
        self._corner_of = {edge: i for i, edge in enumerate(zip(triangles.flat, triangles.flat[self._following]))}
        self._twins = np.array([self._corner_of.get((b, a), -1) for a, b in self._corner_of])

    def follow(self, place: Array, most: int = 5) -> bool:
        """Runs up to so many edges toward a place. Returns whether it has changed."""
        before = list(self.path)
        if not self.path:
            nearest = int(np.argmin(np.square(self.points - place).sum(1)))
            if self._free[nearest]:
                self.path.append(nearest)
        for _ in range(most):
            if not self.path or self.loop or len(self.path) >= LONGEST or not self._advance(place):
                break
        return self.path != before

    def _advance(self, place: Array) -> bool:
        front, recent = self.points[self.path[-1]], self.path[-SHORTEST_LOOP:]
        around = np.unique(self.triangles[(self.triangles == self.path[-1]).any(1)])
        options = [vertex for vertex in around.tolist() if self._free[vertex] and vertex not in recent]
        offsets = self.points[options] - front
        for way in self._ways(front, place):
            alignment = offsets @ way / np.linalg.norm(offsets, axis=1)
            if alignment.max(initial=0) > 0.2:
                vertex = options[int(alignment.argmax())]
                if vertex in self.path:
                    self.loop = self.path[self.path.index(vertex) :]
                else:
                    self._move(vertex, front + way * (offsets[alignment.argmax()] @ way))
                self.path.append(vertex)
                return True
        # Walled in by a curl of its own, it gives that up. A tip that only goes back along the tear does nothing.
        ahead = around[np.linalg.norm(self.points[around] - place, axis=1).argmin()]
        if ahead in recent[:-2]:
            del self.path[self.path.index(ahead) + 1 :]
        return ahead in recent[:-2]

    def _ways(self, front: Array, place: Array) -> Iterator[Array]:
        """Near its own earlier course it runs into that, as a real tear is led to; otherwise toward the place."""
        earlier = self.points[self.path[:-SHORTEST_LOOP]] - front
        gaps = np.linalg.norm(earlier, axis=1)
        if len(gaps) and gaps.min() < 2.2 * self.spacing:
            near = (earlier / gaps[:, None])[gaps < gaps.min() + self.spacing]
            yield near[np.argmax(near @ (front - self.points[self.path[-3]]))]
        if (distance := np.linalg.norm(place - front)) > self.spacing:
            yield (place - front) / distance

    def _move(self, vertex: int, place: Array) -> None:
        """As far as its triangles allow."""
        own, start = self.triangles[(self.triangles == vertex).any(1)], self.points[vertex].copy()
        for share in (1, 0.6, 0.3, 0):
            self.points[vertex] = start + share * (place - start)
            if areas(self.points, own).min() > 0.12 * self.spacing**2:
                return

    def cut_corners(self) -> Array:
        """Those whose edges lie along the cut, on both of its sides."""
        return np.array([self._corner_of[x] for a, b in pairwise(self.path) for x in ((a, b), (b, a))], int)

    def nodes(self) -> Array:
        """Each corner's node: its vertex, or on the far side of the cut a number beyond the vertices."""
        joined = self._twins >= 0
        joined[self.cut_corners()] = False
        corners, count = np.flatnonzero(joined), self.triangles.size
        links = sparse.coo_array(
            (np.ones(len(corners)), (corners, self._following[self._twins[corners]])), (count, count)
        )
        fans = connected_components(links, directed=False)[1]
        vertices = np.empty(fans.max() + 1, int)
        vertices[fans] = self.triangles.flat
        repeated = np.ones(len(vertices), bool)
        repeated[np.unique(vertices, return_index=True)[1]] = False
        vertices[repeated] = len(self.points) + np.arange(repeated.sum())
        return vertices[fans].reshape(-1, 3)

    def flap(self) -> Array:
        """The triangles that the tear has gone round."""
        if len(self.path) < 3:
            return np.zeros(len(self.triangles), bool)
        return enclosed(self.points[self.triangles].mean(1), self.points[self.loop or self.path])
