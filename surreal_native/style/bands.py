"""Runs VGG's stacks of layers fast: rewritten for inference, and a band of rows at a time."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.backends import nnpack

BAND = 2**22  # values in a band's largest layer
WIDE = 128  # channels, from which Winograd's transforms pay


def streamlined(layers: Iterable[nn.Module], scale: Tensor | None = None) -> list[nn.Module]:
    """New layers that give the same result, times a scale for each channel, with less work."""
    result: list[nn.Module] = []
    for layer in deepcopy(list(layers)):
        if isinstance(layer, nn.MaxPool2d) and result and isinstance(result[-1], nn.ReLU):
            result.insert(-1, Pooling(2))
        elif isinstance(layer, nn.Conv2d) and result and isinstance(result[-1], nn.Upsample):
            result[-1] = upsampling(layer)
        else:
            result.append(layer)
    if scale is not None:  # which is positive, so it passes through the last ReLU
        for parameter, factor in zip(result[-2].parameters(), (scale[..., None], scale.flatten())):
            parameter.data *= factor
    return result


class Pooling(nn.MaxPool2d):
    """Of an even height and width. PyTorch's own also writes down where each maximum was, in 64 bits."""

    def forward(self, values: Tensor) -> Tensor:
        rows = torch.maximum(values[:, :, 0::2], values[:, :, 1::2])
        return torch.maximum(rows[..., 0::2], rows[..., 1::2])


class Winograd(nn.Conv2d):
    """A 3×3 convolution by NNPACK, with a fifth of the products. It has float32 on AVX2 alone."""

    def forward(self, values: Tensor) -> Tensor:
        return torch._nnpack_spatial_convolution(values.contiguous(), self.weight, self.bias, 1)


def placed(layer: nn.Module, device: str, dtype: torch.dtype) -> nn.Module:
    """In the form that is fastest there."""
    suits = (device, dtype, torch.backends.cpu.get_cpu_capability()) == ("cpu", torch.float32, "AVX2")
    if suits and type(layer) is nn.Conv2d and min(layer.weight.shape[:2]) >= WIDE and nnpack.is_available():
        fast = Winograd(layer.in_channels, layer.out_channels, 3, device="meta")
        fast.weight, fast.bias = layer.weight, layer.bias
        return fast
    layout: dict[str, Any] = {"device": device, "dtype": dtype, "memory_format": torch.channels_last}
    return layer.to(**layout)


def upsampling(conv: nn.Conv2d) -> nn.Module:
    """Doubling and then a 3×3 convolution reads 2×2 different values: 4 products instead of 9."""
    merge = torch.tensor([[0.0, 0, 1], [0, 1, 1], [1, 1, 0], [1, 0, 0]])
    layer = nn.ConvTranspose2d(conv.in_channels, conv.out_channels, 4, 2, 1, device="meta")
    layer.weight, layer.bias = nn.Parameter(merge @ conv.weight.transpose(0, 1) @ merge.T), conv.bias
    return layer


def in_bands(layers: Sequence[nn.Module], values: Tensor) -> Tensor:
    """The same as running streamlined layers in turn, but the largest are never in memory whole."""
    for segment in segments(layers):
        values = nn.Sequential(*segment)(values) if values.is_cuda else run_segment(segment, values)
    return values


def segments(layers: Sequence[nn.Module]) -> Iterator[Sequence[nn.Module]]:
    """Cut where the values are fewest: after pooling, and before upsampling."""
    start = 0
    for index in range(1, len(layers)):
        if isinstance(layers[index - 1], nn.MaxPool2d) or isinstance(layers[index], nn.ConvTranspose2d):
            yield layers[start:index]
            start = index
    yield layers[start:]


def run_segment(layers: Sequence[nn.Module], values: Tensor) -> Tensor:
    convolutions = [layer for layer in layers if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d)]
    up = 2 if isinstance(layers[0], nn.ConvTranspose2d) else 1
    down = 2 if isinstance(layers[-1], nn.MaxPool2d) else 1
    height, width = values.shape[2:]
    channels = max(max(layer.in_channels, layer.out_channels) for layer in convolutions)
    margin = math.ceil(len(convolutions) / (up * down)) * down
    rows = max(BAND // (width * up * up * channels), 32 * margin // up) // 2 * 2
    shape = 1, convolutions[-1].out_channels, height * up // down, width * up // down
    result = torch.empty(shape, dtype=values.dtype, memory_format=torch.channels_last)
    for top in range(0, height, rows):
        start, bottom = max(top - margin, 0), min(top + rows, height)
        band = nn.Sequential(*layers)(values[:, :, start : bottom + margin])
        first, last = top * up // down, bottom * up // down
        skipped = (top - start) * up // down
        result[:, :, first:last] = band[:, :, skipped : skipped + last - first]
    return result
