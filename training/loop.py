"""What both recipes share: their options, VGG-16 as the judge, and the optimizer's loop."""

import argparse
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from batches import DEVICE, crops
from safetensors.torch import save_file
from torch import Tensor, nn

from surreal_native import replacing
from surreal_native.style import vgg, vgg_file

LAYOUT: dict[str, Any] = {"device": DEVICE, "memory_format": torch.channels_last}
WARM_UP = 200  # steps


def make_parser(description: str | None, batch: int, size: int, rate: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tiles", type=Path, help="a folder of 512×512 photographs")
    parser.add_argument("out", type=Path, help="the .safetensors file to write")
    parser.add_argument("--seconds", type=float, default=500)
    parser.add_argument("--steps", type=int, help="in place of --seconds")
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--size", type=int, default=size)
    parser.add_argument("--rate", type=float, default=rate)
    parser.add_argument("--resume", type=Path, help="an earlier run's file to go on from")
    parser.add_argument("--encoder", help="the folder of VGG-16; it is downloaded otherwise")
    parser.add_argument("--overwrite", action="store_true")
    return parser


def start(args: argparse.Namespace) -> None:
    if args.out.exists() and not args.overwrite:
        raise SystemExit(f"{args.out} exists: pass --overwrite to replace it")
    args.out.parent.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True


def open_vgg(args: argparse.Namespace, tiles: Tensor, packed: dict[str, Tensor] | None = None) -> vgg.VggEncoder:
    """With the scales of a decoders' file, or else with new ones from the tiles."""
    encoder = vgg.load_encoder(vgg_file.read(vgg_file.find(args.encoder)), packed).to(**LAYOUT)
    if packed is None:
        for scale, tap in zip(encoder.scales, encoder(encoder.normalized(crops(tiles, 8 * args.batch, args.size)))):
            rms = tap.square().mean((0, 2, 3)).sqrt()
            scale /= rms.clamp_min(0.2 * rms.mean())[:, None, None]
    return encoder


def save(tensors: dict[str, Tensor], path: Path) -> None:
    with replacing(path) as partial:
        save_file({name: tensor.detach().contiguous().cpu() for name, tensor in tensors.items()}, partial)


def train(losses: Callable[[], tuple[Tensor, Tensor]], module: nn.Module, args: argparse.Namespace) -> None:
    """Minimizes losses()[0] with Adam on a cosine schedule, and now and then prints the mean of losses()[1]."""
    on_gpu, rate = DEVICE != "cpu", torch.tensor(0.0, device=DEVICE)
    optimizer = torch.optim.Adam(module.parameters(), rate, (0.9, 0.99), fused=on_gpu, capturable=on_gpu)

    def step() -> Tensor:
        optimizer.zero_grad()
        total, report = losses()
        total.backward()
        for parameter in module.parameters():
            if parameter.grad is not None:
                parameter.grad.nan_to_num_(0, 0, 0)
        nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        optimizer.step()
        return report.detach()

    run = as_graph(step) if on_gpu else step
    began = time.monotonic()
    steps = shown = 0
    recent: list[Tensor] = []
    while (done := steps / args.steps if args.steps else (time.monotonic() - began) / args.seconds) < 1:
        steps += 1
        rate.fill_(args.rate * min(1, steps / WARM_UP) * (0.005 + 0.995 * (1 + math.cos(math.pi * done)) / 2))
        recent.append(run().cpu())
        if done * 8 > shown + 0.95 or steps == args.steps:
            print(steps, torch.stack(recent[-200:]).mean(0).double().round(decimals=4).tolist(), flush=True)
            shown, recent = shown + 1, []


def as_graph(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """A step has so many small kernels that launching them would take most of its time."""
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        report = step()

    def replay() -> Tensor:
        graph.replay()
        return report

    return replay
