"""The paper codec's networks: VGG-16 up to relu5_1, and a decoder for each of its five levels.

Images are float RGB in [0, 1], (B, 3, H, W), H and W multiples of 16.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

POOL = 0, 0
STAGES = (  # the inputs and outputs of each layer up to relu1_1, on to relu2_1, ...
    [(3, 64)],
    [(64, 64), POOL, (64, 128)],
    [(128, 128), POOL, (128, 256)],
    [(256, 256), (256, 256), POOL, (256, 512)],
    [(512, 512), (512, 512), POOL, (512, 512)],
)
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's


def rectified_conv(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]


class VggEncoder(nn.Module):
    """Its layers are numbered as in `timm/vgg16.tv_in1k`. `scales` bring each tap to an RMS of 1 in each channel."""

    def __init__(self) -> None:
        super().__init__()
        self.features, self.ends = nn.Sequential(), [0]
        for stage in STAGES:
            for size in stage:
                self.features.extend([nn.MaxPool2d(2)] if size == POOL else rectified_conv(*size))
            self.ends.append(len(self.features))
        self.scales = nn.ParameterList(torch.ones(stage[-1][1], 1, 1) for stage in STAGES)
        self.requires_grad_(False)

    @staticmethod
    def normalized(image: Tensor) -> Tensor:
        return (image - image.new_tensor(MEAN)[:, None, None]) / image.new_tensor(DEVIATION)[:, None, None]

    def stage(self, level: int) -> list[nn.Module]:
        return list(self.features)[self.ends[level] : self.ends[level + 1]]

    def forward(self, values: Tensor, levels: int = len(STAGES)) -> list[Tensor]:
        """The taps of a normalized image."""
        taps = []
        for level in range(levels):
            values = nn.Sequential(*self.stage(level))(values)
            taps.append(values * self.scales[level].to(values.dtype))
        return taps


def vgg_decoder(level: int) -> nn.Sequential:
    """The mirror image of the encoder up to a level, counted from 0. Add 0.5 to its output."""
    layers: list[nn.Module] = []
    for size in reversed([size for stage in STAGES[: level + 1] for size in stage]):
        layers += [nn.Upsample(scale_factor=2)] if size == POOL else rectified_conv(size[1], size[0])
    return nn.Sequential(*layers[:-1])


def load_encoder(features: Mapping[str, Tensor], packed: Mapping[str, Tensor] | None = None) -> VggEncoder:
    """From VGG-16's weights; the scales come from the decoders' file, if there is one."""
    with torch.device("meta"):  # so that making the layers draws nothing from the user's random numbers
        encoder = VggEncoder()
    scales = {
        f"scales.{level}": packed[f"scale{level + 1}"] if packed else torch.ones(scale.shape)
        for level, scale in enumerate(encoder.scales)
    }
    encoder.load_state_dict({**features, **scales}, assign=True)
    return encoder


def load_decoders(packed: Mapping[str, Tensor]) -> nn.ModuleList:
    """From their file, where a weight is a whole number times its output's step."""
    with torch.device("meta"):
        decoders = nn.ModuleList(vgg_decoder(level) for level in range(len(STAGES)))
    state = {name: packed[name] * packed.get(f"{name}.step", 1) for name in decoders.state_dict()}
    decoders.load_state_dict(state, assign=True)
    return decoders
