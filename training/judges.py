"""How far a stylized image is from its style, and from its content."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from batched_wct import Moments, moments
from batches import DEVICE, in_low_precision
from torch import Tensor

from surreal_native.style.vgg import VggEncoder


def judged(vgg: VggEncoder, image: Tensor, masks: Tensor) -> tuple[list[Moments], list[Tensor]]:
    """Each label's moments of the pixels and of relu1_1 to relu4_1; and the structure of the last two."""
    with in_low_precision():
        taps = vgg(vgg.normalized(image).contiguous(memory_format=torch.channels_last), 4)
    sampled = [moments(values[:, :, ::3, ::3], masks[:, :, ::3, ::3]) for values in (image, taps[0])]
    return sampled + [moments(tap, masks) for tap in taps[1:]], [structure(tap.float()) for tap in taps[2:]]


def structure(tap: Tensor) -> Tensor:
    """A tap's local pattern, free of each region's level and contrast."""
    return F.normalize(tap - F.avg_pool2d(tap, 5, 1, 2, count_include_pad=False), dim=1, eps=1.0)


def style_errors(found: Sequence[Moments], wanted: Sequence[Moments], area: Tensor) -> tuple[Tensor, Tensor]:
    """Of the colours, and of the taps. `area` (B, L) weighs the labels."""

    def spread(covariance: Tensor) -> Tensor:
        return (covariance.diagonal(dim1=-2, dim2=-1) + 1e-5).sqrt()

    errors = []
    for (mean, covariance), (aim, aim_covariance) in zip(found, wanted):
        scale, size = spread(aim_covariance).norm(dim=-1), torch.linalg.matrix_norm(aim_covariance)
        first = (mean - aim).norm(dim=-1) + (spread(covariance) - spread(aim_covariance)).norm(dim=-1)
        second = torch.linalg.matrix_norm(covariance - aim_covariance)
        errors.append(((first / (scale + scale.mean()) + second / (size + size.mean())) * area).sum(1).mean())
    return errors[0], torch.stack(errors[1:]).sum() / 2


def box(values: Tensor) -> Tensor:
    """The mean of every 5×5 window that fits."""
    return values.unfold(-2, 5, 1).mean(-1).unfold(-1, 5, 1).mean(-1)


def affine_error(guide: Tensor) -> Callable[[Tensor], Tensor]:
    """How far an image is from a locally affine recolouring of the guide."""
    wide = guide.double()  # float32 cannot invert these nearly singular covariances
    mean = box(wide)
    covariance = box(wide[:, :, None] * wide[:, None]) - mean[:, :, None] * mean[:, None]
    covariance = covariance + 1e-5 * torch.eye(3, device=DEVICE)[:, :, None, None]
    cofactors = torch.linalg.cross(covariance.roll(-1, 1), covariance.roll(-2, 1), dim=2)
    determinant = (covariance[:, 0] * cofactors[:, 0]).sum(1, keepdim=True)
    lever = (cofactors * (wide[:, :, 2:-2, 2:-2] - mean)[:, None]).sum(2) / determinant
    lever = torch.cat([1 - (lever * mean).sum(1, keepdim=True), lever], 1).float()
    basis = torch.cat([torch.ones_like(guide[:, :1]), guide], 1)

    def error(image: Tensor) -> Tensor:
        means = F.avg_pool2d((image[:, :, None] * basis[:, None]).flatten(1, 2), 5, 1).unflatten(1, (3, 4))
        return ((means * lever[:, None]).sum(2) - image[:, :, 2:-2, 2:-2]).abs().mean()

    return error
