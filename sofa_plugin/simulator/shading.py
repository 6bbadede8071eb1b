"""The numbers and the textures with which material.frag shades each mesh."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config import Settings
from sofa_plugin.config.materials import Material, material_of
from sofa_plugin.config.viewing import Laparoscope, Light
from sofa_plugin.frames.labels import last_match

SIDE, CELLS = 64, 8  # of a texture, and the lobules along it
OWN_COLOURS = Material("own", (1, 1, 1), wetness=0.25)
HEADLAMP = Light(azimuth=-14, elevation=19)


def is_shaded(settings: Settings) -> bool:
    return bool(settings.materials or settings.scope or settings.light or settings.tint)


@cache
def shader() -> str:
    return Path(__file__).with_name("material.frag").read_text()


@cache
def textures() -> NDArray[np.uint8]:
    """Two cubes that repeat: smooth noise, and lobules. Each mesh and each seed reads them at another place."""
    rng = np.random.default_rng(0)
    squares = np.fft.fftfreq(SIDE) ** 2
    bell = np.exp(-2 * (np.pi * 2.1) ** 2 * (squares[:, None, None] + squares[:, None] + squares[: SIDE // 2 + 1]))
    fields = np.fft.irfftn(
        np.fft.rfftn(rng.standard_normal((4, *[SIDE] * 3), np.float32), axes=(1, 2, 3)) * bell, axes=(1, 2, 3)
    )
    noise = 0.5 + 0.5 * np.tanh(0.42 * np.moveaxis(fields, 0, -1) / fields.std())

    step = SIDE // CELLS
    middles = rng.uniform(0.1, 0.9, (3, CELLS, 1, CELLS, 1, CELLS, 1)).astype(np.float32)
    within = (np.indices((step,) * 3, np.float32)[:, None, :, None, :, None, :] + 0.5) / step
    nearest = np.full((CELLS, step) * 3, 9, np.float32)
    second = nearest.copy()
    for shift in np.ndindex(3, 3, 3):
        moved = np.roll(middles, 1 - np.array(shift), (1, 3, 5)) + np.float32(shift).reshape(3, *[1] * 6) - 1
        distance = np.square(moved - within).sum(0)
        second, nearest = np.minimum(second, np.maximum(distance, nearest)), np.minimum(nearest, distance)
    height = np.tanh(3 * (np.sqrt(second) - np.sqrt(nearest))).reshape((SIDE,) * 3)
    slopes = [0.5 + 0.55 * (np.roll(height, -1, axis) - np.roll(height, 1, axis)) for axis in (2, 1, 0)]
    return (255 * np.stack([noise, np.stack([*slopes, height], -1)]).clip(0, 1) + 0.5).astype(np.uint8).ravel()


def lamp_numbers(light: Light | None, scope: Laparoscope | None, reach: float) -> list[float]:
    """A scope's light comes from just above its lens. `reach` is the distance to what it looks at."""
    light = light or (Light() if scope else HEADLAMP)
    right, up = math.radians(light.azimuth), math.radians(light.elevation)
    lamp = np.array([math.sin(right) * math.cos(up), math.sin(up), math.cos(right) * math.cos(up)])
    colour = np.exp(light.warmth * np.array([0.12, 0, -0.22])) * light.brightness
    if not scope:
        return [*lamp, 0, *colour, 0, 0, 0, 0, 0]
    cone = -math.log(max(1 - scope.vignette, 1e-3)) / 2 / (1.45 * math.tan(math.radians(scope.field_of_view) / 2)) ** 2
    return [*(reach * (lamp - [0, -0.04, 1])), reach, *(0.85 * colour), scope.falloff, cone, 0, 0, 0]


def material_numbers(path: str, given: str | Material | None, settings: Settings, seed: int) -> list[float]:
    """The first says who shades the mesh: 0 is SOFA, 1 our lamp on its own colours, and 2 a material."""
    material = OWN_COLOURS if given is None else material_of(given)
    kind = 2 if given is not None else 1 if settings.scope or settings.light or settings.tint else 0
    rng = np.random.default_rng([seed, crc32(path.encode())])
    offset, changes = rng.uniform(0, 8, 3), rng.uniform(-1, 1, 6)
    if given is None:
        material = replace(material, patches=rng.uniform(0.1, 0.9, 3).tolist(), vessels=0.7 * settings.tint)
    variety = 0.35 * settings.tint + 0.05 * (given is not None and not material.metal)
    tint = np.exp(variety * (changes[0] + 0.6 * changes[1:4]))
    return [
        *(kind, *offset),
        *(*(tint * material.colour), material.size * 1.2 ** changes[4]),
        *(*(tint * material.patches), material.vessels * 1.25 ** changes[5]),
        *(*material.blood, material.lobes),
        *(material.fibres, material.relief, material.wetness, material.metal),
    ]


def material_rows(
    paths: Sequence[str], materials: Mapping[str, str | Material], settings: Settings, seed: int
) -> NDArray[np.float32]:
    rows = [material_numbers(path, last_match(materials, path), settings, seed) for path in paths]
    return np.array(rows, np.float32).reshape(len(paths), 20)
