"""Trains the paper codec's five decoders to reconstruct pixels and features.

./run python training/train_vgg.py TILES OUT.safetensors
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import loop
import torch
import torch.nn.functional as F
from batches import chance, crops, in_low_precision, load_tiles, scenes
from safetensors.torch import load_file
from torch import Tensor, nn

from surreal_native.style.vgg import STAGES, VggEncoder, load_decoders, vgg_decoder

PIXEL_WEIGHTS = (100, 50, 30, 20, 20)


def new_decoders() -> nn.ModuleList:
    decoders: list[Any] = [vgg_decoder(level) for level in range(len(STAGES))]
    for decoder in decoders:
        for layer in decoder[:-1]:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)
        decoder[-1].weight.data *= 0.1
    return nn.ModuleList(decoders)


def losses(vgg: VggEncoder, decoders: nn.ModuleList, tiles: Tensor, count: int, size: int) -> tuple[Tensor, Tensor]:
    """And each decoder's PSNR."""
    with torch.no_grad():
        drawn, photographed = scenes(tiles, count, size, 0.6)[0], crops(tiles, count, size, 0.2, 0.65)
        image = torch.where(chance(count, 0.25), drawn, photographed).contiguous(memory_format=torch.channels_last)
    terms, errors = [], []
    with in_low_precision(cache_enabled=False):
        taps = vgg(vgg.normalized(image))
        for level, decoder in enumerate(decoders):
            out = decoder(taps[level]).float() + 0.5
            errors.append(F.mse_loss(out, image))
            # The tap below counts too: without it a deep decoder leaves a grid pattern.
            pairs = list(zip(vgg(vgg.normalized(out), level + 1), taps))[-2:]
            terms += [PIXEL_WEIGHTS[level] * errors[-1], *(F.mse_loss(*pair) for pair in pairs)]
    return torch.stack(terms).sum(), -10 * torch.stack(errors).log10()


def packed(vgg: VggEncoder, decoders: nn.ModuleList) -> dict[str, Tensor]:
    """Large layers get 8 bits, and a step for each output."""
    tensors = {f"scale{level}": scale for level, scale in enumerate(vgg.scales, 1)}
    for name, values in decoders.state_dict().items():
        if name.endswith("weight") and values.numel() > 50_000:
            step = tensors[f"{name}.step"] = values.abs().amax((1, 2, 3), keepdim=True).clamp_min(1e-12) / 127
            values = (values / step).round().to(torch.int8)
        tensors[name] = values
    return tensors


def main(arguments: Sequence[str] | None = None) -> None:
    args = loop.make_parser(__doc__, batch=16, size=160, rate=4e-4).parse_args(arguments)
    loop.start(args)
    tiles, earlier = load_tiles(args.tiles), load_file(args.resume) if args.resume else None
    vgg = loop.open_vgg(args, tiles, earlier)
    decoders = (load_decoders(earlier) if earlier else new_decoders()).to(**loop.LAYOUT)
    print("steps [PSNR of decoders 1 to 5]")
    loop.train(partial(losses, vgg, decoders, tiles, args.batch, args.size), decoders, args)
    loop.save(packed(vgg, decoders), args.out)


if __name__ == "__main__":
    main()
