"""What stylizing is timed against, in PyTorch."""

from collections.abc import Callable
from itertools import pairwise


def pca_kd_stack(width: int, height: int, dtype_name: str, device: str = "cpu") -> Callable[[], object]:
    """The convolutions of PCA-KD (Chiu and Gurari 2022) alone, without its WCT: less than it really costs."""
    import torch
    from torch import nn

    stages = [(3, 10, 10), (10, 20, 20), (20, 58, 58, 58, 58), (58, 64)]
    layers: list[nn.Module] = []
    for half, resize in ((stages, nn.MaxPool2d(2)), ([s[::-1] for s in stages[::-1]], nn.Upsample(scale_factor=2))):
        for index, stage in enumerate(half):
            layers += [resize] if index else []
            for inputs, outputs in pairwise(stage):
                layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]
    layout = {"device": device, "dtype": getattr(torch, dtype_name), "memory_format": torch.channels_last}
    network, image = nn.Sequential(*layers).to(**layout).eval(), torch.rand(1, 3, height, width).to(**layout)
    return torch.inference_mode()(lambda: network(image))
