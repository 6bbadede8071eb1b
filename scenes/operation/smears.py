"""Motion blur for the instruments: a transparent band over each, as wide as it sweeps while the shutter is open."""

import numpy as np

from ..eye.meshes import Array, Mesh

SHUTTER = 1 / 60  # seconds
STATIONS = np.array([0, 0.6, 2, 4, 7, 11, 16, 24])  # from the tip
HANDS = 2


class Smears:
    def __init__(self) -> None:
        corners = np.arange(HANDS * len(STATIONS) * 2).reshape(HANDS, -1, 2)
        near, far = corners[:, :-1], corners[:, 1:]
        halves = [
            np.dstack([near[..., 0], far[..., 0], far[..., 1]]),
            np.dstack([near[..., 0], far[..., 1], near[..., 1]]),
        ]
        self.mesh = Mesh(np.tile([0.0, 0, -12], (corners.size, 1)), np.reshape(halves, (-1, 3)))
        self._time = 0.0
        self._middles: dict[str, Array] = {}

    def bands(self, time: float, held: dict[str, tuple[Array, Array, Array]]) -> tuple[Array, Array]:
        """The mesh's points in the eye's frame, and the two numbers that smear.frag takes for each.

        `held` has each instrument's points in its own frame, its tip and its axes.
        """
        points = self.mesh.points.reshape(HANDS, -1, 2, 3).copy()
        surface = np.zeros((*points.shape[:3], 2))
        earlier, self._middles = self._middles, {}
        for hand, (name, (own, tip, axes)) in enumerate(held.items()):
            nearest = abs(own[:, 0] - STATIONS[:, None])
            section = nearest < nearest.min(1, keepdims=True) + 1e-6
            left, right, top = (np.where(section, x, -np.inf).max(1) for x in (-own[:, 1], own[:, 1], own[:, 2]))
            middle = self._middles[name] = np.column_stack([STATIONS, (right - left) / 2, top + 0.02]) @ axes + tip
            if name in earlier and time > self._time:
                swept = np.minimum(abs((middle - earlier[name]) @ axes[1]) * SHUTTER / (time - self._time), 2)
                width = left + right + swept
                points[hand] = middle[:, None] + width[:, None, None] / 2 * [-axes[1], axes[1]]
                surface[hand] = np.dstack(np.broadcast_arrays([-1, 1], (swept / width)[:, None]))
        self._time = time
        return points.reshape(-1, 3), surface.reshape(-1, 2)
