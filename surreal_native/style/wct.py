"""Label-to-label whitening and colouring in PyTorch, for both codecs. Cells (N, C) are features, row by row."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from surreal_native.backend.arrays import Floats, LabelMap, RGBImage
from surreal_native.backend.classes import ClassMap, ClassTable

CHUNK = 2**20  # values that are worked on at once, so that they stay in the cache


def padded(frame: RGBImage, class_map: ClassMap, margin: int = 0) -> tuple[Tensor, Tensor]:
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
        first = cells.new_zeros(cells.shape[1], dtype=torch.float64)
        second = first.new_zeros(len(first), len(first))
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


class Past(NamedTuple):
    """What a frame takes from those before it."""

    smoothing: float
    second_view: bool


class Transform:
    """One class at one level: x ↦ Σ_style^½ Σ^-½ (x − μ) + μ_style, with the ridge added to each Σ.

    Moments are summed from products in `dtype`, and roots taken in float32 or better.
    """

    def __init__(self, ridge: float, dtype: torch.dtype) -> None:
        self.ridge, self.dtype = ridge, dtype
        self.weight, self.scatter = 0.0, torch.zeros(())
        self.solution: tuple[Tensor, Tensor] | None = None

    def solve(self, cells: Tensor, region: Region, style_root: Tensor, past: Past) -> None:
        if past.second_view and self.solution:
            return
        # Only the covariance is smoothed: whitening would amplify a stale mean into false colour.
        mean, covariance = region.moments(cells, self.dtype)
        weight = region.shares.sum().item()
        kept = 1 if past.second_view else past.smoothing
        self.weight = kept * self.weight + weight
        self.scatter = kept * self.scatter + weight * covariance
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
    """Those of every level and class, with their style. Lists have an array for each level, and a row a class."""

    def __init__(self, ridge: float, dtype: torch.dtype, device: str = "cpu") -> None:
        self.ridge, self.dtype = ridge, dtype
        self.device = device
        self.reset()

    def set_style(self, means: Sequence[Floats], roots: Sequence[Floats]) -> None:
        """Sets each class's mean and the root of its covariance plus the ridge. New classes need a reset."""
        self.means = [torch.tensor(level, device=self.device) for level in means]
        self.roots = [torch.tensor(level, device=self.device) for level in roots]
        self.gains: list[Tensor] = []

    def set_maps(self, offsets: Sequence[Floats], gains: Sequence[Floats]) -> None:
        """Sets each class's fixed map, x ↦ x gain + offset, which takes the place of whitening and colouring."""
        self.means = [torch.tensor(level, device=self.device) for level in offsets]
        self.gains = [torch.tensor(level, device=self.device) for level in gains]

    def reset(self) -> None:
        """Forgets past frames."""
        self.transforms: dict[tuple[int, int], Transform] = {}

    def add_change(
        self, level: int, features: Tensor, class_map: Tensor, strengths: Sequence[float], past: Past, out: Tensor
    ) -> Tensor:
        """Adds what WCT would change in the features to `out`, which has their shape and is channels last."""
        cells = as_cells(features)
        for k, strength in enumerate(strengths):
            transform = self.transforms.setdefault((level, k), Transform(self.ridge, self.dtype))
            region = Region.of(class_map == (k if strength else -2), features)  # no pixel has the class -2
            if self.gains:
                transform.solution = torch.zeros_like(self.means[level][k]), self.gains[level][k]
            else:
                transform.solve(cells, region, self.roots[level][k], past)
            transform.add_change(cells, region, self.means[level][k], strength, as_cells(out))
        return out


class TorchCoder(Transforms, ABC):
    """Has the methods of the native cores' LiveCodec. `values` and `classes` are a ClassTable."""

    @abstractmethod
    def measure(self, frame: RGBImage, which: ClassMap, count: int, mapped: int) -> list[tuple[Floats, Floats]]:
        """The classes' means and covariances at each level."""

    @abstractmethod
    def restyle(self, frame: RGBImage, which: ClassMap, alpha: Floats, levels: int, past: Past) -> RGBImage:
        """Encodes the frame, calls `add_change` at each level, and decodes."""

    @torch.no_grad()
    def statistics(
        self,
        frame: RGBImage,
        labels: LabelMap,
        values: NDArray[np.int64],
        classes: NDArray[np.int32],
        count: int,
        mapped: int,
    ) -> tuple[list[Floats], list[Floats]]:
        """The features' means and covariances; 0 for a class that is not in the frame.

        The finest `mapped` levels are measured as stylizing at that depth meets them: after the coarser fixed maps.
        """
        levels = self.measure(frame, ClassTable(values, classes).lookup(labels), count, mapped)
        return [means for means, _ in levels], [covariances for _, covariances in levels]

    @torch.no_grad()
    def stylize(
        self,
        frame: RGBImage,
        labels: LabelMap,
        values: NDArray[np.int64],
        classes: NDArray[np.int32],
        alpha: Floats,
        levels: int,
        smoothing: float,
        second_view: bool,
    ) -> RGBImage:
        """WCT at the finest `levels` levels. Pixels without a class, or with an `alpha` of 0, stay as they are.

        The second view of a stereo pair takes the first one's transforms, for the classes that it had.
        """
        which = ClassTable(values, classes).lookup(labels)
        return self.restyle(frame, which, alpha, levels, Past(smoothing, second_view))
