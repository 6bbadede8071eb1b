"""The paper codec, the cascade of Luengo et al. 2018: encode, transform and decode at each level, coarse to fine."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.backend.classes import ClassMap
from surreal_native.errors import InputError
from surreal_native.style import vgg, vgg_file, wct
from surreal_native.style.bands import in_bands, placed, streamlined
from surreal_native.style.codecs import PAPER, Encoder

MARGIN = 16  # cut off again: VGG's zero padding marks the border
MAX_PIXELS = 4096 * 4096


def placement() -> tuple[str, torch.dtype]:
    """PyTorch's current GPU, if it has one; and 16 bits where they are faster, unless SURREAL_FLOAT32 is set."""
    exact = os.environ.get("SURREAL_FLOAT32")
    if torch.cuda.is_available():
        return f"cuda:{torch.cuda.current_device()}", torch.float32 if exact else torch.float16
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return "cpu", torch.bfloat16 if has_bfloat16 and not exact else torch.float32


class Networks:
    """For each level: the layers from the image to its tap, and those back."""

    def __init__(self, path: Path, device: str, dtype: torch.dtype) -> None:
        def ready(layers: Any, scale: Tensor | None = None) -> list[nn.Module]:
            return [placed(layer, device, dtype) for layer in streamlined(layers, scale)]

        packed = load_file(PAPER.file)
        whole = vgg.load_encoder(vgg_file.read(path), packed)
        self.encoders = [ready(whole.features[:end], scale) for end, scale in zip(whole.ends[1:], whole.scales)]
        self.decoders = [ready(decoder) for decoder in vgg.load_decoders(packed)]
        self.stages = [ready(whole.stage(level)) for level in range(len(whole.scales))]  # from tap to tap, unscaled
        self.scales = [scale.flatten().numpy() for scale in whole.scales]


networks = lru_cache(maxsize=1)(Networks)


class PaperCoder(wct.TorchCoder):
    """`alpha` mixes the features at each level, as in the paper."""

    def __init__(self, encoder: Encoder) -> None:
        device, self.precision = placement()
        # Sums of float16 products would overflow.
        super().__init__(PAPER.ridge, self.precision if device == "cpu" else torch.float32, device)
        self.networks = networks(vgg_file.find(encoder), device, self.precision)

    def measure(self, frame: RGBImage, which: ClassMap, count: int, mapped: int) -> list[tuple[Floats, Floats]]:
        image, class_map = self._padded(frame, which, 0)
        features, levels = self._normalized(image), []
        for stage, scale in zip(self.networks.stages, self.networks.scales):
            features = in_bands(stage, features)
            means, covariances = wct.statistics(features, class_map, count, torch.float32)
            levels.append((means * scale, covariances * np.outer(scale, scale)))
        return levels

    def restyle(self, frame: RGBImage, which: ClassMap, alpha: Floats, levels: int, past: wct.Past) -> RGBImage:
        image, class_map = self._padded(frame, which, MARGIN)
        strengths = alpha.tolist()
        for level in reversed(range(levels)):
            tap = in_bands(self.networks.encoders[level], self._normalized(image))
            tap = self.add_change(level, tap, class_map, strengths, past, tap.clone(memory_format=torch.channels_last))
            image = (in_bands(self.networks.decoders[level], tap).float() + 0.5).clamp(0, 1)
            del tap
        result = image[0, :, MARGIN:, MARGIN:][:, : frame.shape[0], : frame.shape[1]]
        styled = (result * 255).round().byte().permute(1, 2, 0).cpu().numpy()
        return np.where(np.append(alpha > 0, False).take(which)[..., None], styled, frame)  # class -1 takes the False

    def _padded(self, frame: RGBImage, class_map: ClassMap, margin: int) -> tuple[Tensor, Tensor]:
        if class_map.size > MAX_PIXELS:
            raise InputError(
                f"a frame must be at most {MAX_PIXELS:,} pixels for the paper codec, got {class_map.size:,}"
            )
        image, classes = wct.padded(frame, class_map, margin)
        return image.to(self.device), classes.to(self.device)

    def _normalized(self, image: Tensor) -> Tensor:
        return vgg.VggEncoder.normalized(image).to(self.precision).contiguous(memory_format=torch.channels_last)
