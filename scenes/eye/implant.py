"""The artificial lens. Its way out of the injector and its unfolding are animated, not simulated."""

import numpy as np

from . import anatomy
from .meshes import Array, Mesh, revolve, smoothstep, tube

OPTIC = 3.0  # its radius
SEAT = np.array([0, 0, anatomy.LENS_EQUATOR + 0.2])


def flat() -> tuple[Mesh, Array]:
    """Unfolded, with its two haptics along x; and how near each point is to an edge."""
    radii = np.array([0, 1, 1.8, 2.4, 2.8, 2.9, OPTIC])
    optic = revolve(radii, 0.3 * (1 - (radii / OPTIC) ** 2), 40)
    along = np.linspace(0, 1, 14)
    curve = (OPTIC - 0.1 + 1.9 * along**0.6) * np.exp(1j * (1.9 * along**1.3 - 0.5))
    haptics = [
        tube(side * np.column_stack([curve.real, curve.imag, 0 * along]), 0.34 - 0.16 * along**0.5, 6)
        for side in (1, -1)
    ]
    mesh = optic + haptics[0] + haptics[1]
    rim = np.full(len(mesh.points), 0.6)
    rim[: len(optic.points)] = np.repeat([0, 0, 0, 0, 0, 0.7, 1], 40)
    return mesh, rim


def placed(points: Array, nozzle: Array, heading: float, delivered: float, unfolded: float) -> Array:
    """In the eye's frame. It is rolled about its long axis, and slides along `heading` from within the nozzle."""
    opened = float(smoothstep(0, 1, np.array(unfolded)))
    x, y, z = points.T
    outside = np.maximum(np.hypot(x, y) / OPTIC, 1) ** (0.8 * (1 - opened**2))  # the haptics are tucked in
    x, y = x / outside, y / outside
    curl = 1.15 * (1 - opened) + 1e-3
    rolled = (x + 1j * np.sin(curl * y) / curl) * np.exp(1j * (heading + 0.5 * opened))
    start = nozzle - OPTIC * np.array([np.cos(heading), np.sin(heading), 0])
    middle = start + delivered * (SEAT - start)
    return np.column_stack([rolled.real, rolled.imag, z + 0.6 * (1 - np.cos(curl * y)) / curl]) + middle
