"""Trains the live codec with label-to-label WCT in the loop, judged by VGG-16.

./run python training/train_live.py TILES OUT.safetensors

Beside OUT it writes OUT.state.safetensors, which --resume takes.
"""

from collections.abc import Sequence
from typing import Any

import loop
import torch
from batched_wct import moments, wct_change
from batches import DEVICE, chance, load_tiles, rand, scenes
from judges import affine_error, judged, style_errors
from safetensors.torch import load_file
from torch import Tensor, nn

from surreal_native.style.codecs import LIVE
from surreal_native.style.networks import LiveNetwork
from surreal_native.style.vgg import VggEncoder

TERMS = {"colour": 1, "style": 1, "content": 1, "affine": 12, "shift": 12, "clipped": 4, "growth": 0.1}


def with_norms() -> LiveNetwork:
    """The product's network, with a batch norm at each tap."""
    network: Any = LiveNetwork()
    for stage, width in zip(network.encoder, LIVE.widths):
        stage.append(nn.BatchNorm2d(width, affine=False, momentum=0.01))
    network.reduce[0].weight.data *= 0.2
    return network


def folded(network: Any) -> dict[str, Tensor]:
    """The weights for the plain network: each norm goes into the convolution before it."""
    weights = {name: values.detach().clone() for name, values in network.named_parameters()}
    for level, stage in enumerate(network.encoder):
        name, norm = f"encoder.{level}.{len(stage) - 2}", stage[-1]
        scale = (norm.running_var + norm.eps).rsqrt()
        weights[f"{name}.weight"] *= scale[:, None, None, None]
        weights[f"{name}.bias"] = (weights[f"{name}.bias"] - norm.running_mean) * scale
    return weights


class Losses:
    def __init__(self, network: LiveNetwork, vgg: VggEncoder, tiles: Tensor, batch: int, size: int) -> None:
        self.network, self.vgg = network, vgg
        self.tiles = tiles
        self.batch, self.size = batch, size
        self.factors = torch.tensor([*TERMS.values()], device=DEVICE)
        # Whitening cancels any scale, so nothing else stops the decoder's values from growing past float16.
        self.sizes: list[Tensor] = []
        for layer in [*network.refine, *network.reduce]:
            layer.register_forward_hook(lambda _, __, out: self.sizes.append(out.square().mean()))

    def __call__(self) -> tuple[Tensor, Tensor]:
        count, size = self.batch, self.size
        third = count // 3
        with torch.no_grad():
            (content, masks), (style, style_masks) = (scenes(self.tiles, count, size, share) for share in (0.7, 0))
            target, pattern = judged(self.vgg, style, style_masks)[0], judged(self.vgg, content, masks)[1]
            area, affine = masks.mean((2, 3)).sqrt(), affine_error(content)
            levels = torch.where(chance(count, 0.2), rand(count, 1, 1, 1, low=1, high=4), 4)
            # A third of the batch is stylized again, moved a few pixels: the result must move with it.
            line = torch.arange(size, device=DEVICE)
            rows, columns = ((line + torch.randint(1, 16, (1,), device=DEVICE)) % size for _ in "yx")

        def moved(values: Tensor) -> Tensor:
            return values[:third].index_select(2, rows).index_select(3, columns)

        def again(values: Tensor) -> Tensor:
            return torch.cat([values, values[:third]])

        both, both_masks = torch.cat([content, moved(content)]), torch.cat([masks, moved(masks)])
        taps = self.network.encode(torch.cat([both, style]).contiguous(memory_format=torch.channels_last))

        def change(level: int, features: Tensor) -> Tensor:
            mean, covariance = map(again, moments(taps[level][-count:], style_masks))
            return again(levels > level) * wct_change(features, both_masks, (mean, covariance), LIVE.ridge)

        self.sizes.clear()
        out = self.network.decode(both, [tap[:-count] for tap in taps], change)
        found, structures = judged(self.vgg, out[:count], masks)
        terms = torch.stack(
            [
                *style_errors(found, target, area / area.sum(1, keepdim=True)),
                torch.stack([(a - b).square().sum(1).mean() for a, b in zip(structures, pattern)]).mean(),
                affine(out[:count]),
                (moved(out) - out[count:])[:, :, 32:-48, 32:-48].abs().mean(),
                ((out - 0.5).abs() - 0.5).relu().mean(),
                (torch.stack(self.sizes) - 2).relu().log1p().sum(),
            ]
        )
        return (self.factors * terms).sum(), terms


def main(arguments: Sequence[str] | None = None) -> None:
    parser = loop.make_parser(__doc__, batch=12, size=256, rate=1.2e-3)
    args = parser.parse_args(arguments)
    if args.batch < 3 or args.size < 96 or args.size % 16:
        parser.error("the batch is at least 3, and the size a multiple of 16 from 96 up")
    loop.start(args)
    tiles, network = load_tiles(args.tiles), with_norms().to(**loop.LAYOUT)
    if args.resume:
        network.load_state_dict(load_file(args.resume))
    print("steps", list(TERMS))
    loop.train(Losses(network, loop.open_vgg(args, tiles), tiles, args.batch, args.size), network, args)
    loop.save(network.state_dict(), args.out.with_suffix(".state.safetensors"))
    loop.save(folded(network), args.out)


if __name__ == "__main__":
    main()
