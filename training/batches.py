"""Training batches, made on the device: crops of photographs, and scenes of three regions with their masks."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from sofa_plugin.io.images import read_image
from sofa_plugin.io.listing import list_images
from surreal_native.style.paper import placement

DEVICE, PRECISION = placement()


def in_low_precision(**options: Any) -> torch.autocast:
    """bfloat16, except on a processor that would have to emulate it."""
    return torch.autocast(DEVICE, torch.bfloat16, enabled=torch.float32 != PRECISION, **options)


def rand(*shape: int, low: float = 0, high: float = 1) -> Tensor:
    return torch.rand(*shape, device=DEVICE) * (high - low) + low


def chance(n: int, p: float) -> Tensor:
    return rand(n, 1, 1, 1) < p


def load_tiles(folder: Path) -> Tensor:
    """A folder of square images of one size, 512 pixels as a rule, as one uint8 tensor."""
    with ThreadPoolExecutor() as pool:
        tiles = list(pool.map(read_image, list_images(folder)))
    sides = sorted({side for tile in tiles for side in tile.shape[:2]})
    if len(sides) > 1:
        raise SystemExit(f"the images in {folder} must be squares of one size, got the sides {sides}")
    return torch.from_numpy(np.stack(tiles)).permute(0, 3, 1, 2).to(DEVICE)


def crops(tiles: Tensor, n: int, size: int, low: float = 0.3, high: float = 1) -> Tensor:
    """Random crops that span low..high of a tile, turned, mirrored and recoloured."""
    picked = tiles[torch.randint(len(tiles), (n,), device=DEVICE)].float() / 255
    span, angle = rand(n, low=low, high=high), rand(n, high=2 * math.pi)
    cos, sin = angle.cos() * span, angle.sin() * span
    flip = (rand(n) - 0.5).sign()
    shift = rand(n, 2, low=-1) * (1 - span[:, None])
    x, y = plane(size)
    u = (cos * flip)[:, None, None] * x - sin[:, None, None] * y + shift[:, :1, None]
    v = (sin * flip)[:, None, None] * x + cos[:, None, None] * y + shift[:, 1:, None]
    image = F.grid_sample(picked, torch.stack([u, v], -1), "bicubic", "reflection", False).clamp(0, 1)
    image = torch.where(chance(n, 0.2), image.flip(1), image)
    tint = torch.where(chance(n, 0.3), rand(n, 3, 1, 1, low=0.4, high=1.3), rand(n, 3, 1, 1, low=0.9, high=1.1))
    return (image ** rand(n, 1, 1, 1, low=0.75, high=1.4) * tint).clamp(0, 1)


def plane(size: int) -> tuple[Tensor, Tensor]:
    line = (torch.arange(size, device=DEVICE) + 0.5) * 2 / size - 1
    return line[None, None, :], line[None, :, None]


def noise(n: int, channels: int, size: int, cells: int) -> Tensor:
    return F.interpolate(torch.randn(n, channels, cells, cells, device=DEVICE), size=size, mode="bicubic")


def rendered(n: int, size: int) -> Tensor:
    """Surfaces as a rasterizer draws them: one material, smooth light, a texture, veins, a highlight."""
    texture = torch.stack([noise(n, 3, size, size // k) * rand(n, 1, 1, 1) ** 2 for k in (2, 4, 8, 16, 32)]).sum(0)
    texture = torch.lerp(texture[:, :1], texture, rand(n, 1, 1, 1, high=0.4))
    fields = noise(n, 3, size, 3)
    ridge = noise(n, 1, size, 6) + 0.25 * noise(n, 1, size, 20)
    veins = (-((ridge / rand(n, 1, 1, 1, low=0.02, high=0.1)) ** 2)).exp() * chance(n, 0.4)
    material = (
        rand(n, 3, 1, 1, low=0.05) * (1 + 0.3 * texture * rand(n, 1, 1, 1) ** 1.5) * (1 - veins * rand(n, 3, 1, 1))
    )
    light = (0.8 + fields[:, :1] * rand(n, 1, 1, 1, high=0.3)).clamp_min(0.05)
    highlight = (-(fields[:, 1:].square().sum(1, keepdim=True)) * 200).exp() * chance(n, 0.4)
    return (material * light + highlight).clamp(0, 1)


def regions(n: int, size: int) -> tuple[Tensor, Tensor]:
    """One-hot masks for a ground, a blob and a tool-like bar; and their coverage when anti-aliased."""
    x, y = plane(size)
    angle = rand(n, 1, 1, high=2 * math.pi)
    along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    bar = rand(n, 1, 1, low=0.03, high=0.25) - (across - rand(n, 1, 1, low=-0.6, high=0.6)).abs()
    bar = torch.minimum(bar, along + rand(n, 1, 1, high=0.7))
    radius = ((x - rand(n, 1, 1, low=-0.6, high=0.6)) ** 2 + (y - rand(n, 1, 1, low=-0.6, high=0.6)) ** 2).sqrt()
    blob = rand(n, 1, 1, low=0.5, high=0.9) - radius + 0.08 * noise(n, 1, size, 5)[:, 0]

    def layers(b: Tensor, t: Tensor) -> Tensor:
        return torch.stack([(1 - b) * (1 - t), b * (1 - t), t], 1)

    masks = layers((blob > 0).float(), (bar > 0).float())
    sharpness = size / 2 / rand(n, 1, 1, low=0.7, high=3)
    smooth = layers((blob * sharpness + 0.5).clamp(0, 1), (bar * sharpness + 0.5).clamp(0, 1))
    return masks, torch.where(chance(n, 0.3), masks, smooth)


def scenes(tiles: Tensor, n: int, size: int, share_rendered: float) -> tuple[Tensor, Tensor]:
    """Three-region 8-bit images and their masks."""
    masks, coverage = regions(n, size)
    fills = torch.where(chance(3 * n, share_rendered), rendered(3 * n, size), crops(tiles, 3 * n, size))
    image = (fills.view(n, 3, 3, size, size) * coverage[:, :, None]).sum(1)
    return (image * 255).round() / 255, masks
