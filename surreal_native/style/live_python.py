"""The live codec in plain PyTorch: the fallback, and the reference for cpp/style/live_codec.cpp."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from surreal_native.arrays import Floats, Frame, LabelMap
from surreal_native.style.classes import ClassTable
from surreal_native.style.networks import LiveNetwork


def padded(frame: Frame, class_map: NDArray[np.int32]) -> tuple[Tensor, Tensor]:
    """The image (1, 3, H, W) and the classes (H, W), their edge repeated down and right to a multiple of 16."""
    padding = [(0, -length % 16) for length in class_map.shape]
    image = torch.from_numpy(np.pad(frame, [*padding, (0, 0)], "edge")).permute(2, 0, 1)[None] / 255
    return image, torch.from_numpy(np.pad(class_map, padding, "edge"))


def cells_of(features: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The cells that a mask touches: their indices (N,), features (N, C) and the share of each that it covers (N,)."""
    shares = F.avg_pool2d(mask[None].float(), mask.shape[1] // features.shape[3]).flatten()
    indices = shares.nonzero()[:, 0]
    return indices, features[0].flatten(1).T[indices], shares[indices]


def moments(cells: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
    """The share-weighted mean and covariance; 0 without cells."""
    weights = (shares / shares.sum()).double()
    mean = weights @ cells.double()
    centred = cells - mean
    return mean, (centred.T * weights) @ centred


class Transform:
    """Whitening and colouring of one class at one level: x ↦ Σ_style^½ Σ^-½ (x − μ) + μ_style."""

    def __init__(self, style_mean: Floats, style_root: Floats, ridge: float) -> None:
        self.style_mean, self.style_root = torch.tensor(style_mean).double(), torch.tensor(style_root).double()
        self.ridge = ridge
        self.forget()

    def forget(self) -> None:
        self.weight, self.scatter = 0.0, torch.zeros_like(self.style_root)
        self.solution: tuple[Tensor, Tensor] | None = None

    def change(self, cells: Tensor, shares: Tensor, smoothing: float, second_view: bool) -> Tensor:
        if not (second_view and self.solution):
            self.solution = self.solve(cells, shares, 1 if second_view else smoothing)
        if self.solution is None:
            return cells  # there are none
        mean, gain = self.solution
        return shares[:, None] * ((cells - mean) @ gain + self.style_mean.float() - cells)

    def solve(self, cells: Tensor, shares: Tensor, smoothing: float) -> tuple[Tensor, Tensor] | None:
        # Only the covariance is smoothed: whitening would amplify a stale mean into false colour.
        mean, covariance = moments(cells, shares)
        self.weight = smoothing * self.weight + shares.sum().item()
        self.scatter = smoothing * self.scatter + shares.sum() * covariance
        if not len(cells):
            return None
        values, vectors = torch.linalg.eigh(self.scatter / self.weight)
        gain = (vectors / (values + self.ridge).sqrt()) @ vectors.T @ self.style_root
        return mean.float(), gain.float()


class LiveCodec:
    """Implements `live.Codec`."""

    def __init__(self, weights: Mapping[str, Floats], ridge: float) -> None:
        with torch.device("meta"):  # so that making the layers draws nothing from the user's random numbers
            self.network = LiveNetwork()
        self.network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()}, assign=True)
        self.ridge = ridge
        self.transforms: list[list[Transform]] = []

    @torch.no_grad()
    def statistics(
        self, frame: Frame, labels: LabelMap, values: NDArray[np.int64], classes: NDArray[np.int32], count: int
    ) -> tuple[list[Floats], list[Floats]]:
        image, class_map = padded(frame, ClassTable(values, classes).lookup(labels))
        means, covariances = [], []
        for tap in self.network.encode(image):
            mean, covariance = zip(*(moments(*cells_of(tap, class_map == k)[1:]) for k in range(count)))
            means.append(torch.stack(mean).float().numpy())
            covariances.append(torch.stack(covariance).float().numpy())
        return means, covariances

    def set_style(self, means: Sequence[Floats], roots: Sequence[Floats]) -> None:
        self.transforms = [[Transform(*style, self.ridge) for style in zip(*level)] for level in zip(means, roots)]

    def reset(self) -> None:
        for level in self.transforms:
            for transform in level:
                transform.forget()

    @torch.no_grad()
    def stylize(
        self,
        frame: Frame,
        labels: LabelMap,
        values: NDArray[np.int64],
        classes: NDArray[np.int32],
        alpha: Floats,
        depth: int,
        smoothing: float,
        second_view: bool,
    ) -> Frame:
        image, class_map = padded(frame, ClassTable(values, classes).lookup(labels))

        def wct_change(level: int, features: Tensor) -> Tensor:
            change = torch.zeros_like(features[0].flatten(1).T)
            for k, transform in enumerate(self.transforms[level]):
                indices, cells, shares = cells_of(features, class_map == k)
                change[indices] += transform.change(cells, shares, smoothing, second_view)
            return change.T.reshape(features.shape)

        styled = self.network.decode(image, self.network.encode(image, depth), wct_change).clamp(0, 1)
        strength = torch.tensor([*alpha.tolist(), 0.0])[class_map]  # class -1 takes the 0
        result = image.lerp(styled, strength)[0, :, : frame.shape[0], : frame.shape[1]]
        return (result * 255).round().byte().permute(1, 2, 0).contiguous().numpy()
