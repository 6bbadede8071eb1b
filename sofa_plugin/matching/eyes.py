"""Where the eye is in a frame, and how large."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from sofa_plugin.matching.classes import IRIS, PUPIL, SCLERA, TISSUES, Mask, filled
from sofa_plugin.scenes.eye.anatomy import LIMBUS_RADIUS
from surreal_native import RGBImage


class Circle(NamedTuple):
    centre: complex  # x + iy in pixels
    radius: float


@dataclass(frozen=True)
class Eye:
    """A frame that shows one. `mask` is 0 where the class is unsure, and `whole` has a class everywhere."""

    image: RGBImage
    mask: Mask
    whole: Mask
    limbus: Circle
    pupil: Circle
    overlay: Any = False  # where text is burnt in

    @property
    def scale(self) -> float:
        """Pixels to a millimetre. All corneas are taken to be as wide as the scene's."""
        return self.limbus.radius / LIMBUS_RADIUS

    @property
    def middle(self) -> complex:
        """Of the image, in pixels."""
        return complex(self.image.shape[1] - 1, self.image.shape[0] - 1) / 2

    def colour(self, value: int) -> Any:
        """A class's median RGB, raised a little so that the ratios of dark channels are steady."""
        return np.median(self.image[::4, ::4][self.whole[::4, ::4] == value], 0) + 8

    def millimetres(self, pixels: Any, origin: complex) -> Any:
        """From the origin, with y up."""
        return np.conj(pixels - origin) / self.scale

    def grid(self, step: int = 1) -> Any:
        """x + iy of every step-th pixel."""
        y, x = np.ogrid[: self.image.shape[0] : step, : self.image.shape[1] : step]
        return x + 1j * y


def circle_between(inner: Any, outer: Any) -> Circle | None:
    """Through the border of two regions, if that is a good part of a circle."""
    y, x = np.nonzero(inner & (cv2.dilate(outer.view(np.uint8), np.ones((3, 3), np.uint8)) > 0))
    points = kept = x + 1j * y
    for tolerance in (0.3, 0.18, 0.12, 0.1):
        if len(kept) < 40:
            return None
        terms = np.column_stack([2 * kept.real, 2 * kept.imag, np.ones(len(kept))])
        across, down, _ = np.linalg.lstsq(terms, abs(kept) ** 2)[0]
        centre = complex(across, down)
        radius = float(abs(kept - centre).mean())
        kept = points[abs(abs(points - centre) - radius) < tolerance * radius]
    sectors = np.unique(np.floor(np.angle(kept - centre) * 12 / np.pi))
    return Circle(centre, radius) if len(kept) > 0.7 * len(points) and len(sectors) >= 11 else None


def snapped(image: RGBImage, circle: Circle) -> Circle:
    """With the radius of the strongest edge near it. The network takes a pupil's dark rim for iris."""
    radii = circle.radius * np.linspace(0.88, 1.14, 53)
    rays = circle.centre + np.exp(2j * np.pi * np.arange(90) / 90)[:, None] * radii
    x, y = rays[:, -1].real, rays[:, -1].imag
    rays = rays[(x >= 0) & (y >= 0) & (x <= image.shape[1] - 1) & (y <= len(image) - 1)]
    if not len(rays):
        return circle
    lines = cv2.remap(image, rays.real.astype(np.float32), rays.imag.astype(np.float32), cv2.INTER_LINEAR).astype(float)
    slopes = np.linalg.norm(gaussian_filter1d(lines, 2, 1, order=1), axis=2)
    return Circle(circle.centre, float(np.median(radii[slopes.argmax(1)])))


def is_textured(image: RGBImage, region: Any, radius: float) -> bool:
    """Sclera has vessels and shading, which a drawing or a logo lacks."""
    green = image[..., 1].astype(np.float32)
    fine, coarse = (cv2.blur(green, (2 * round(radius * share) + 1,) * 2) for share in (0.012, 0.05))
    return bool(region.any() and np.median(abs(fine - coarse)[region]) > 0.25)


def find_eye(image: RGBImage, mask: Mask) -> Eye | None:
    """A round pupil in a round iris, with sclera about it."""
    if not all(np.any(mask == value) for value in (SCLERA, IRIS, PUPIL)):
        return None
    whole = filled(mask)
    cornea = np.isin(whole, (IRIS, PUPIL))
    limbus, pupil = circle_between(cornea, whole == SCLERA), circle_between(whole == PUPIL, whole == IRIS)
    if not limbus or not pupil or abs(limbus.centre - pupil.centre) > 0.22 * limbus.radius:
        return None
    eye = Eye(image, mask, whole, limbus, snapped(image, pupil))
    distance = abs(eye.grid() - limbus.centre) / limbus.radius
    tissue = np.isin(whole, list(TISSUES))
    inside, around = tissue & (distance < 0.9), tissue & (distance > 1.1) & (distance < 1.3)
    sound = cornea[inside].sum() > 0.9 * inside.sum() and (whole[around] == SCLERA).sum() > 0.5 * around.sum()
    ring = tissue & (distance < 0.95) & (abs(eye.grid() - pupil.centre) > 1.05 * pupil.radius)
    sound &= (whole[ring] == IRIS).sum() >= 0.6 * ring.sum() and is_textured(image, around, limbus.radius)
    return eye if sound and 0.15 < pupil.radius / limbus.radius < 0.92 else None
