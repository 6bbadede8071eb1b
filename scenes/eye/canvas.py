"""An image to paint a texture on."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .meshes import Array


@dataclass(frozen=True)
class Texture:
    png: bytes
    reach: tuple[float, float]  # from the axis to its border
    share: float  # of the image's height, from the bottom, that the colours take

    def coordinates(self, points: Array) -> Array:
        return (points[:, :2] / np.multiply(self.reach, 2) + 0.5).clip(0.002, 0.998) * [1, self.share]


class Canvas:
    """An RGB image about the eye's axis, with every length in millimetres."""

    def __init__(
        self, reach: tuple[float, float], density: int, colour: Sequence[float], rng: np.random.Generator
    ) -> None:
        self.reach = reach
        self.density = density
        self.rng = rng
        x, y = ((np.arange(2 * half * density, dtype=np.float32) + 0.5) / density - half for half in reach)
        self.x, self.y = np.meshgrid(x, y)
        self.radius: Array = np.hypot(self.x, self.y)
        self.turn: Array = np.arctan2(self.y, self.x)
        self.planes = np.multiply.outer(np.array(colour, np.float32), np.ones_like(self.x))
        self.alpha: Array | None = None  # for a shader to make of it what it will
        self.above: list[Array] | None = None  # three more planes for it, which lie above the colours

    def noise(self, grain: float, octaves: int = 1) -> Array:
        """Smooth noise of about unit spread, with features of this size and finer."""
        total = np.zeros_like(self.x)
        for octave in range(octaves):
            cells = [int(2 * half * 2**octave / grain) + 2 for half in self.reach[::-1]]
            total += 0.6**octave * cv2.resize(
                self.rng.standard_normal(cells, np.float32), self.x.shape[::-1], interpolation=cv2.INTER_CUBIC
            )
        return total

    def rays(self, count: int, length: float) -> Array:
        """Noise drawn out along the radius: `count` streaks around, each about this long."""
        grid = self.rng.standard_normal((int(self.radius.max() / length) + 4, count), np.float32)
        around = (self.turn + 0.012 * self.noise(0.5)) * count / (2 * np.pi)
        return cv2.remap(grid, around, self.radius / length, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)

    def grain(self, across: Array, along: Array) -> Array:
        """Noise whose features are 1 long in each of these two coordinates."""
        grid = self.rng.standard_normal((128, 128), np.float32)
        return cv2.remap(
            grid, along.astype(np.float32), across.astype(np.float32), cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP
        )

    def spot(self, x: float, y: float, width: float, height: float) -> Array:
        down, across = ((self.y[:, 0] - y) / height) ** 2, ((self.x[0] - x) / width) ** 2
        return np.outer(*(np.exp(-np.minimum(squares, 20)).astype(np.float32) for squares in (down, across)))

    def strokes(self, paths: Sequence[tuple[Array, float]], blur: float) -> Array:
        """How much of each pixel these paths cover, each with its width."""
        mask = np.zeros(self.x.shape, np.uint8)
        for points, width in sorted(paths, key=lambda path: path[1]):
            pixels = width * self.density
            sixteenths = ((points + self.reach) * self.density * 16).astype(np.int32)
            cv2.polylines(mask, [sixteenths], False, min(255, 150 * pixels), max(1, int(pixels)), cv2.LINE_AA, 4)
        return cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), blur * self.density)

    def paint(self, colour: Sequence[float], amount: Array) -> None:
        amount = np.clip(amount, 0, 1).astype(np.float32)
        for plane, value in zip(self.planes, colour):
            plane += (value - plane) * amount

    def slopes(self, heights: Array) -> tuple[Array, Array]:
        slope_y, slope_x = np.gradient(heights.astype(np.float32), 1 / self.density)
        return np.asarray(slope_x), np.asarray(slope_y)

    def gloss(self, heights: Array, width: float) -> Array:
        """Where a wet surface of these heights mirrors a lamp above it, which is this wide in radians."""
        slope_x, slope_y = self.slopes(heights)
        return np.exp(-((slope_x - 0.05) ** 2 + (slope_y + 0.1) ** 2) / width**2)

    def finished(self) -> Texture:
        planes = list(self.planes[::-1])
        if self.alpha is not None:
            planes.append(self.alpha)
        if self.above is not None:
            planes = [np.vstack(halves) for halves in zip(planes, [*self.above[::-1], self.x * 0])]
        pixels = cv2.merge([cv2.convertScaleAbs(np.maximum(plane[::-1], 0), alpha=255) for plane in planes])
        options = [cv2.IMWRITE_PNG_COMPRESSION, 0, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]
        return Texture(cv2.imencode(".png", pixels, options)[1].tobytes(), self.reach, 1 if self.above is None else 0.5)
