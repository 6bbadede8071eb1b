"""Label-to-label whitening and colouring in PyTorch, for both codecs. Cells (N, C) are features, row by row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from surreal_native.backend.arrays import Floats, RGBImage

CHUNK = 2**20  # values that are worked on at once, so that they stay in the cache


def padded(frame: RGBImage, class_map: NDArray[np.int32], margin: int = 0) -> tuple[Tensor, Tensor]:
    """The image (1, 3, H, W) and the classes (H, W), their edge repeated to a multiple of 16 and then by a margin."""
    padding = [(margin, margin + -length % 16) for length in class_map.shape]
    image = torch.from_numpy(np.pad(frame, [*padding, (0, 0)], "edge"))[None].permute(0, 3, 1, 2) / 255
    return image, torch.from_numpy(np.pad(class_map, padding, "edge"))


def as_cells(features: Tensor) -> Tensor:
    return features[0].permute(1, 2, 0).flatten(0, 1)


class Region(NamedTuple):
    """The cells that a class touches, and the share of each that it covers."""

    indices: Tensor
    shares: Tensor

    @classmethod
    def of(cls, mask: Tensor, features: Tensor) -> Self:
        shares = F.avg_pool2d(mask[None].float(), mask.shape[1] // features.shape[3]).flatten()
        indices = shares.nonzero()[:, 0]
        return cls(indices, shares[indices])

    def chunks(self, cells: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Indices, their cells, and their shares (N, 1)."""
        size = len(cells) if cells.is_cuda else CHUNK // cells.shape[1]
        for indices, shares in zip(self.indices.split(size), self.shares.split(size)):
            yield indices, cells.index_select(0, indices), shares[:, None]

    def moments(self, cells: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        """The share-weighted mean and covariance in float64, from products in `dtype`; 0 without cells."""
        first, second = (cells.new_zeros([cells.shape[1]] * n, dtype=torch.float64) for n in (1, 2))
        if not len(self.indices):
            return first, second
        origin = cells[self.indices[len(self.indices) // 2]].to(dtype)  # or a flat region's variance would be lost
        for _, chunk, shares in self.chunks(cells):
            centred = chunk.to(dtype).sub_(origin)
            weighted = centred * shares.to(dtype)
            first += weighted.sum(0, dtype=torch.promote_types(dtype, torch.float32))
            second += weighted.T @ centred
        weight = self.shares.sum(dtype=torch.float64)
        return origin + first / weight, second / weight - torch.outer(first, first) / weight**2


def statistics(features: Tensor, class_map: Tensor, count: int, dtype: torch.dtype) -> tuple[Floats, Floats]:
    """Each class's mean (K, C) and covariance (K, C, C)."""
    moments = (Region.of(class_map == k, features).moments(as_cells(features), dtype) for k in range(count))
    means, covariances = (torch.stack(part).float().cpu().numpy() for part in zip(*moments))
    return means, covariances


class Transform:
    """One class at one level: x ↦ Σ_style^½ Σ^-½ (x − μ) + μ_style, with the ridge added to each Σ.

    Moments are summed from products in `dtype`, and roots taken in float32 or better.
    """

    def __init__(self, ridge: float, dtype: torch.dtype) -> None:
        self.ridge, self.dtype = ridge, dtype
        self.weight, self.scatter = 0.0, torch.zeros(())
        self.solution: tuple[Tensor, Tensor] | None = None

    def solve(self, cells: Tensor, region: Region, style_root: Tensor, smoothing: float, second_view: bool) -> None:
        if second_view and self.solution:
            return
        # Only the covariance is smoothed: whitening would amplify a stale mean into false colour.
        (mean, covariance), weight = region.moments(cells, self.dtype), region.shares.sum().item()
        kept = 1 if second_view else smoothing
        self.weight, self.scatter = kept * self.weight + weight, kept * self.scatter + weight * covariance
        self.solution = None
        if weight:
            exact = torch.promote_types(self.dtype, torch.float32)
            values, vectors = torch.linalg.eigh((self.scatter / self.weight).to(exact))
            gain = (vectors / (values.clamp(min=0) + self.ridge).sqrt()) @ vectors.T @ style_root.to(exact)
            self.solution = mean.float(), gain.float()

    def add_change(self, cells: Tensor, region: Region, style_mean: Tensor, strength: float, out: Tensor) -> None:
        """out += strength × share × (transformed − cells)"""
        if self.solution:
            mean, gain = self.solution
            step, origin = gain - torch.eye(len(gain), device=gain.device), mean.to(cells.dtype)
            offset = style_mean - mean + (origin - mean) @ step  # the last term is what rounding the mean lost
            step, offset = step.to(cells.dtype), offset.to(cells.dtype)
            for indices, chunk, shares in region.chunks(cells):
                change, amounts = torch.addmm(offset, chunk.sub_(origin), step), (strength * shares).to(cells.dtype)
                out.index_copy_(0, indices, out.index_select(0, indices).addcmul_(change, amounts))


class Transforms:
    """Those of every level and class, with their style."""

    def __init__(self, ridge: float, dtype: torch.dtype, device: str = "cpu") -> None:
        self.ridge, self.dtype, self.device = ridge, dtype, device
        self.reset()

    def set_style(self, means: Sequence[Floats], roots: Sequence[Floats]) -> None:
        self.means, self.roots = ([torch.tensor(x, device=self.device) for x in part] for part in (means, roots))

    def reset(self) -> None:
        self.past: dict[tuple[int, int], Transform] = {}

    def add_change(
        self,
        level: int,
        features: Tensor,
        class_map: Tensor,
        strengths: Sequence[float],
        smoothing: float,
        second_view: bool,
        out: Tensor,
    ) -> Tensor:
        """Adds what WCT would change in the features to `out`, which has their shape and is channels last."""
        cells = as_cells(features)
        for k, strength in enumerate(strengths):
            transform = self.past.setdefault((level, k), Transform(self.ridge, self.dtype))
            region = Region.of(class_map == (k if strength else -2), features)
            transform.solve(cells, region, self.roots[level][k], smoothing, second_view)
            transform.add_change(cells, region, self.means[level][k], strength, as_cells(out))
        return out
