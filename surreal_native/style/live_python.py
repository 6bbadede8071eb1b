"""The live codec in plain PyTorch: the fallback, and the reference for cpp/style/live_codec.cpp."""

import torch
from torch import Tensor

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.backend.classes import ClassMap
from surreal_native.style import wct
from surreal_native.style.codecs import LIVE
from surreal_native.style.networks import LiveNetwork


class LiveCoder(wct.TorchCoder):
    """WCT is at full strength; `alpha` then mixes frame and result pixel by pixel."""

    def __init__(self) -> None:
        super().__init__(LIVE.ridge, torch.float64)
        with torch.device("meta"):  # so that making the layers draws nothing from the user's random numbers
            self.network = LiveNetwork()
        self.network.load_state_dict({name: torch.tensor(x) for name, x in LIVE.weights.items()}, assign=True)

    def measure(self, frame: RGBImage, which: ClassMap, count: int, mapped: int) -> list[tuple[Floats, Floats]]:
        image, class_map = wct.padded(frame, which)
        taps = self.network.encode(image)
        met = list(taps)

        def wct_change(level: int, features: Tensor) -> Tensor:
            met[level] = features
            return self._change(level, features, class_map, count, wct.Past(0, False))

        if mapped:
            self.network.decode(image, taps[:mapped], wct_change)
        return [wct.statistics(features, class_map, count, self.dtype) for features in met]

    def restyle(self, frame: RGBImage, which: ClassMap, alpha: Floats, levels: int, past: wct.Past) -> RGBImage:
        image, class_map = wct.padded(frame, which)

        def wct_change(level: int, features: Tensor) -> Tensor:
            return self._change(level, features, class_map, len(alpha), past)

        styled = self.network.decode(image, self.network.encode(image, levels), wct_change).clamp(0, 1)
        strength = torch.tensor([*alpha.tolist(), 0.0])[class_map]  # class -1 takes the 0
        result = image.lerp(styled, strength)[0, :, : frame.shape[0], : frame.shape[1]]
        return (result * 255).round().byte().permute(1, 2, 0).contiguous().numpy()

    def _change(self, level: int, features: Tensor, class_map: Tensor, count: int, past: wct.Past) -> Tensor:
        change = torch.zeros_like(features, memory_format=torch.channels_last)
        return self.add_change(level, features, class_map, [1] * count, past, change)
