"""The live codec's network in PyTorch. Images are float RGB in [0, 1], (B, 3, H, W), H and W multiples of 16."""

from collections.abc import Callable
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from surreal_native.style.codecs import LIVE

WIDTHS = LIVE.widths  # at 1/2, 1/4, 1/8 and 1/16 of the frame


def edge_conv(inputs: int, outputs: int, stride: int = 1, bias: bool = True) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, 1, bias=bias, padding_mode="replicate")


class LiveNetwork(nn.Module):
    """A one-pass codec that runs WCT at four scales, coarse to fine.

    The decoder has no biases and sees only what WCT changed, and its result is added to the frame. So no change gives
    the frame back exactly, and no detail passes through a bottleneck.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList([nn.Sequential(edge_conv(12, WIDTHS[0]))])
        for finer, width in pairwise(WIDTHS):
            self.encoder.append(
                nn.Sequential(nn.ReLU(), edge_conv(finer, width, 2), nn.ReLU(), edge_conv(width, width))
            )
        self.refine = nn.ModuleList(
            nn.Sequential(edge_conv(n, n, bias=False), nn.ReLU(), nn.Conv2d(n, n, 1, bias=False)) for n in WIDTHS
        )
        self.reduce = nn.ModuleList(edge_conv(n, finer, bias=False) for n, finer in zip(WIDTHS, (12, *WIDTHS)))

    def encode(self, image: Tensor, levels: int = len(WIDTHS)) -> list[Tensor]:
        taps = [F.pixel_unshuffle(image - 0.5, 2)]
        for level in range(levels):
            taps.append(self.encoder[level](taps[-1]))
        return taps[1:]

    def decode(self, image: Tensor, taps: list[Tensor], wct_change: Callable[[int, Tensor], Tensor]) -> Tensor:
        """`wct_change(level, features)` is what WCT would add to the features."""
        change = torch.zeros_like(taps[-1])
        for level in reversed(range(len(taps))):
            change = change + wct_change(level, taps[level] + change)
            change = self.reduce[level](change + self.refine[level](change))
            if level:
                change = F.interpolate(change, scale_factor=2, mode="bilinear")
        return image + F.pixel_shuffle(change, 2)
