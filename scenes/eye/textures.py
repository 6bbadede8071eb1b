"""The colours of the tissues, painted as seen from the microscope."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.meshes import Array, smoothstep


@dataclass(frozen=True)
class Texture:
    path: Path
    reach: tuple[float, float]  # from the axis to its border

    def coordinates(self, points: Array) -> Array:
        return points[:, :2] / np.multiply(self.reach, 2) + 0.5


class Canvas:
    """An RGB picture about the eye's axis, with every length in millimetres."""

    def __init__(
        self, reach: tuple[float, float], density: int, colour: Sequence[float], rng: np.random.Generator
    ) -> None:
        self.reach, self.density, self.rng = reach, density, rng
        x, y = ((np.arange(2 * half * density, dtype=np.float32) + 0.5) / density - half for half in reach)
        self.x, self.y = np.meshgrid(x, y)
        self.radius, self.turn = np.hypot(self.x, self.y), np.arctan2(self.y, self.x)
        self.planes = np.multiply.outer(np.array(colour, np.float32), np.ones_like(self.x))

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

    def spot(self, x: float, y: float, width: float, height: float) -> Array:
        return np.exp(-(((self.x - x) / width) ** 2) - ((self.y - y) / height) ** 2)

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

    def save(self, path: Path) -> Texture:
        rgb = (np.clip(self.planes, 0, 1) * 255 + 0.5).astype(np.uint8)
        path.write_bytes(cv2.imencode(".bmp", cv2.merge(list(rgb[::-1, ::-1])))[1].data)
        return Texture(path, self.reach)


def vessels(rng: np.random.Generator, trunks: int, width: float, winding: float) -> list[tuple[Array, float]]:
    """Trees that grow from the corners of the eye toward the limbus, and thin out as they branch."""
    turns = (np.arange(trunks) + rng.random(trunks)) * 2 * np.pi / trunks
    roots = (anatomy.lid_margin(turns) + 0.5) * np.exp(1j * turns)  # out of sight, under the lids
    tips = [(root, turn + np.pi, width * rng.uniform(0.6, 1.2)) for root, turn in zip(roots, turns)]
    paths = []
    while tips:
        start, heading, thickness = tips.pop()
        steps = int(rng.integers(10, 26) * max(1, abs(start) / 9))
        bends = np.convolve(rng.normal(0, winding, steps + 2), [0.5, 1, 0.5], "valid")
        points = start + np.cumsum(np.append(0, 0.09 * np.exp(1j * (heading + bends + np.cumsum(bends) * 0.12))))
        paths.append((np.column_stack([points.real, points.imag]), thickness))
        if thickness > 0.022 and abs(points[-1]) > anatomy.LIMBUS_RADIUS + 0.3:
            inward = np.angle(np.exp(1j * heading) - 0.7 * points[-1] / abs(points[-1]))
            tips.append((points[-1], inward + rng.normal(0, 0.3), thickness * 0.8))
            if rng.random() < 0.7:
                tips.append((points[-1], inward + rng.choice([-1, 1]) * rng.uniform(0.6, 1.3), thickness * 0.55))
    return paths


def sclera(rng: np.random.Generator, incision: Array) -> Canvas:
    canvas = Canvas((18, 12), 32, (0.96, 0.92, 0.83), rng)
    radius = canvas.radius
    canvas.paint((0.93, 0.62, 0.52), smoothstep(6.5, 13, radius) * (0.7 + 0.16 * canvas.noise(2.5, 3)))
    canvas.paint((0.72, 0.3, 0.25), smoothstep(10.8, 14, radius) * 0.7)
    for trunks, width, winding, blur, colour, strength in (
        (14, 0.2, 0.25, 0.12, (0.8, 0.45, 0.5), 0.5),  # deep in the sclera
        (40, 0.055, 0.4, 0.03, (0.86, 0.36, 0.3), 0.5),
        (20, 0.085, 0.45, 0.02, (0.74, 0.16, 0.13), 0.8),  # in the conjunctiva
    ):
        amount = canvas.strokes(vessels(rng, trunks, width, winding), blur)
        canvas.paint(colour, strength * amount * (1 + 0.25 * canvas.noise(0.8)))
    x, y = incision[:2] * 1.24
    canvas.paint(
        (0.72, 0.1, 0.08),
        0.8 * smoothstep(0.3, 1.2, canvas.spot(x - 0.7, y - 0.3, 1, 0.6) * (1 + 0.4 * canvas.noise(0.35, 2))),
    )
    limbus = radius - anatomy.LIMBUS_RADIUS + 0.06 * canvas.noise(0.9, 2)
    canvas.paint((0.68, 0.7, 0.66), 1 - smoothstep(-0.2, 0.9, limbus))
    canvas.planes *= 1 + 0.012 * canvas.noise(0.3, 2)
    return canvas


def iris(rng: np.random.Generator, pupil_radius: float) -> Canvas:
    canvas = Canvas((7, 7), 40, (0.47, 0.51, 0.4), rng)
    across = (canvas.radius - pupil_radius) / (anatomy.LIMBUS_RADIUS - pupil_radius)
    collarette = across - 0.36 + 0.05 * canvas.rays(40, 9)
    canvas.paint((0.62, 0.52, 0.27), 0.7 * np.exp(-((collarette / 0.25) ** 2)) * (1 + 0.3 * canvas.noise(1.2)))
    canvas.paint((0.24, 0.27, 0.2), 0.5 * smoothstep(1.1, 2.2, canvas.rays(70, 0.4)))  # crypts
    furrows = np.sin(24 * across + 1.5 * canvas.noise(1.5)) * smoothstep(0.4, 0.7, across)
    canvas.planes *= 1 + 0.075 * canvas.rays(260, 0.7) + 0.05 * canvas.rays(60, 1.2) + 0.04 * furrows
    canvas.paint((0.2, 0.11, 0.06), 1 - smoothstep(0.02, 0.08, across + 0.012 * canvas.rays(150, 9)))  # the ruff
    return canvas


def lens(rng: np.random.Generator) -> Canvas:
    """The red reflex, behind a cloudy nucleus and the spokes of a cortical cataract."""
    canvas = Canvas((5, 5), 40, (0.6, 0.17, 0.08), rng)
    canvas.paint((0.98, 0.42, 0.13), canvas.spot(0.3, 3.2, 4.5, 2.6))
    canvas.paint((0.66, 0.47, 0.3), 0.75 * canvas.spot(0, -0.3, 2.4, 2.3) * (1 + 0.12 * canvas.noise(0.9, 3)))
    spokes = smoothstep(0.2, 2.2, canvas.rays(34, 2.5) + 0.35 * canvas.rays(140, 1))
    canvas.paint((0.52, 0.38, 0.28), 0.35 * spokes * smoothstep(1, 3.4, canvas.radius))
    canvas.planes *= 1 + 0.02 * canvas.noise(0.25, 2)
    return canvas


def lids(rng: np.random.Generator) -> Canvas:
    """Skin stained by iodine, lashes, and the drape beyond."""
    canvas = Canvas((28, 16), 24, (0.74, 0.52, 0.36), rng)
    out = canvas.radius - anatomy.lid_margin(canvas.turn).astype(np.float32)
    stain = canvas.noise(2.2, 4)
    iodine = canvas.spot(1, 10.6, 7, 2.6) * (1 + 0.3 * stain)
    canvas.paint((0.9, 0.6, 0.2), iodine)
    canvas.paint((0.55, 0.22, 0.04), 0.55 * np.exp(-(((iodine - 0.5) / 0.07) ** 2)))  # where it dried
    canvas.paint((0.82, 0.55, 0.46), 1 - smoothstep(0.3, 0.9, out))
    lashes = []
    for turn in np.concatenate([rng.uniform(0.45, 2.7, 55), rng.uniform(-2.7, -0.45, 70)]):
        root = (anatomy.lid_margin(turn) + rng.uniform(0.7, 1.2)) * np.exp(1j * turn)
        headings = turn + rng.normal(0.25, 0.3) + np.linspace(0, rng.normal(0.5, 0.3), 8)
        points = root + np.cumsum(rng.uniform(0.08, 0.25) * np.exp(1j * headings))
        lashes.append((np.column_stack([points.real, points.imag]), rng.uniform(0.03, 0.07)))
    canvas.paint((0.12, 0.07, 0.04), 0.8 * canvas.strokes(lashes, 0.025))
    canvas.paint((0.3, 0.45, 0.3), 0.85 * smoothstep(3.4, 5, out + 0.35 * stain))
    canvas.planes *= 1 + 0.035 * canvas.noise(0.2, 2) + 0.04 * stain
    return canvas
