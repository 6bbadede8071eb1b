"""The shapes of the eye, in millimetres. The cornea's apex is the origin; z points to the microscope."""

import numpy as np

from .meshes import Array, Mesh, revolve

EYE_LENGTH = 24.2
CORNEA_RADIUS = 7.7  # of its curvature
LIMBUS_RADIUS = 11.6 / 2
CHAMBER_DEPTH = 3.0
IRIS_ROOT = 6.6  # its radius
LENS_RADIUS = 4.75
LENS_FRONT, LENS_BACK = 1.7, 2.8  # from its equator: 4.5 thick
LENS_EQUATOR = -CHAMBER_DEPTH - LENS_FRONT
CORNEA_THICKNESS = 0.55
WOUND_RADIUS = 5.5
DEEPEST = 8.0  # that a tip can go: through the back of the bag
FORNIX = -8.6  # the height at which the conjunctiva leaves the globe for the corners of the eye


def cornea_height(radius: Array | float) -> Array:
    squared = CORNEA_RADIUS**2 - radius * radius
    above_the_centre = np.sqrt(squared)
    return np.asarray(above_the_centre - CORNEA_RADIUS)


def wound(turn: float) -> Array:
    return np.array([WOUND_RADIUS * np.cos(turn), WOUND_RADIUS * np.sin(turn), cornea_height(WOUND_RADIUS)])


def bulge(radius: Array | float) -> Array:
    squared = 1 - radius * radius / LENS_RADIUS**2
    within_the_lens = np.maximum(squared, 0)
    height = np.sqrt(within_the_lens)
    return np.asarray(height)


def lens_front(radius: Array | float) -> Array:
    return LENS_EQUATOR + LENS_FRONT * bulge(radius)


def lens_back(radius: Array | float) -> Array:
    return LENS_EQUATOR - LENS_BACK * bulge(radius)


def iris_height(radius: Array | float) -> Array:
    """A narrow pupil's edge rides on the lens."""
    on_the_lens = lens_front(radius) + 0.15
    height = np.maximum(on_the_lens, -3.4)
    return np.asarray(height)


# The sphere through the limbus and the back of the eye.
BEHIND_LIMBUS = EYE_LENGTH + float(cornea_height(LIMBUS_RADIUS))
GLOBE_RADIUS = (BEHIND_LIMBUS**2 + LIMBUS_RADIUS**2) / (2 * BEHIND_LIMBUS)
GLOBE_CENTRE = GLOBE_RADIUS - EYE_LENGTH


def conjunctiva_height(radius: Array) -> Array:
    squared = GLOBE_RADIUS**2 - radius**2
    within_the_globe = np.maximum(squared, 0)
    globe = GLOBE_CENTRE + np.sqrt(within_the_globe)
    return np.logaddexp(2 * globe, 2 * FORNIX) / 2


def cornea() -> Mesh:
    radii = np.linspace(0, LIMBUS_RADIUS, 9)
    return revolve(radii, cornea_height(radii), 64)


def sclera() -> Mesh:
    """The conjunctiva from the limbus to the corners of the eye, and the back of the globe beneath it."""
    on_the_globe: Array = np.linspace(LIMBUS_RADIUS, 12, 15)
    radii: Array = np.concatenate([on_the_globe, [12.6, 14, 16]])
    polar: Array = np.linspace(np.radians(80), np.pi, 7)
    back = revolve(GLOBE_RADIUS * np.sin(polar), GLOBE_CENTRE + GLOBE_RADIUS * np.cos(polar), 16)
    return revolve(radii, conjunctiva_height(radii), 64) + back


def iris(pupil_radius: float) -> Mesh:
    radii = pupil_radius + np.array([0, 0.02, 0.07, 0.2, 0.4, 0.7, 1]) * (IRIS_ROOT - pupil_radius)
    return revolve(radii, iris_height(radii) + np.array([-0.08, 0, 0.05, 0.08, 0.05, -0.05, -0.15]), 64)


def lens_face() -> Mesh:
    """The front of the lens, finer than its volume, and a skirt under the iris."""
    radii = np.append(np.linspace(0, LENS_RADIUS, 19), 6.4)
    return revolve(radii, lens_front(radii), 48)
