"""WCT for training: on batches, differentiable, and with no wait for the host. Masks are one-hot (B, L, H, W)."""

import torch
import torch.nn.functional as F
from torch import Tensor

type Moments = tuple[Tensor, Tensor]  # mean (B, L, C) and covariance (B, L, C, C)


def pool_to(masks: Tensor, features: Tensor) -> Tensor:
    """Each label's share of every cell."""
    return F.avg_pool2d(masks, masks.shape[-1] // features.shape[-1])


def moments(features: Tensor, masks: Tensor) -> Moments:
    cells, weights = features.permute(0, 2, 3, 1).flatten(1, 2), pool_to(masks, features).flatten(2)
    weights = weights / (weights.sum(2, keepdim=True) + 1e-6)
    mean = weights.to(cells.dtype) @ cells
    centred = (cells[:, None] - mean[:, :, None]) * weights.sqrt().to(cells.dtype)[..., None]
    return mean.float(), (centred.mT @ centred).float()


def roots(matrices: Tensor, steps: int = 18) -> tuple[Tensor, Tensor]:
    """The square root and its inverse, by Newton-Schulz."""
    flat = matrices.flatten(0, -3)
    norm = torch.linalg.matrix_norm(flat, keepdim=True)
    eye = torch.eye(flat.shape[-1], device=flat.device).expand_as(flat)
    y, z = flat / norm, eye
    for _ in range(steps):
        step = torch.baddbmm(eye, z, y, beta=1.5, alpha=-0.5)
        y, z = y @ step, step @ z
    return (y * norm.sqrt()).view(matrices.shape), (z / norm.sqrt()).view(matrices.shape)


def wct_change(features: Tensor, masks: Tensor, style: Moments, ridge: float) -> Tensor:
    (mean, covariance), (style_mean, style_covariance) = moments(features, masks), style
    eye = torch.eye(mean.shape[-1], device=mean.device)
    root, inverse_root = roots(torch.stack([style_covariance, covariance]) + ridge * eye)
    gain = root[0] @ inverse_root[1]
    offset = style_mean - (gain @ mean[..., None])[..., 0]
    change = features.permute(0, 2, 3, 1).flatten(1, 2)[:, None] @ (gain - eye).mT + offset[:, :, None]
    change = (change * pool_to(masks, features).flatten(2)[..., None]).sum(1)
    return change.unflatten(1, features.shape[2:]).permute(0, 3, 1, 2)
