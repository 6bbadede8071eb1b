"""Trains the network with which `surreal match` finds the classes in real video. Needs torch and onnx.

./run python training/train_classes.py FOLDER --work out/classes

It learns from scratch, on frames of the scene in the style `any-clinic`, recoloured class by class, and on the real
frames in FOLDER. That holds frames/, labels/ and instrument-masks/; CREDITS.md says which they are.
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from disguises import SIZE, disguised, no_eye
from torch import Tensor, nn
from tqdm import trange

import sofa_plugin
from sofa_plugin.io.images import decode_image, read_image
from sofa_plugin.matching.classes import INSTRUMENT, NAMES, WEIGHTS, filled, standardized
from sofa_plugin.scenes.operation.phases import PHASES

WIDTHS, BATCH, IGNORED = (16, 32, 56, 80), 12, 255
RECIPE: dict[str, Any] = {
    "count": 150,  # of each phase
    "patients": 30,
    "every": 0.05,
    "size": (416, 312),
    "splits": {"train": 1},
    "save": ["none"],
    "export": ["masks"],
    "settings": {"style": "any-clinic"},
    "vary": {"zoom": "0.8..1.7", "pupil": "3.5..9"},  # the crops zoom in further
}


def block(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """A small U-Net, from standardized planes to the logits of "no class" and of each class, at half the size."""

    def __init__(self) -> None:
        super().__init__()
        first, *_, last = WIDTHS
        steps = list(pairwise(WIDTHS))
        self.down = nn.ModuleList([block(3, first, 2), *(nn.Sequential(block(a, b, 2), block(b, b)) for a, b in steps)])
        self.context = nn.ModuleList(block(last, last, 1, dilation) for dilation in (2, 3))
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in reversed(steps))
        self.up = nn.ModuleList(block(a, a) for a, _ in reversed(steps))
        self.head = nn.Conv2d(first, len(NAMES) + 1, 1)

    def forward(self, planes: Tensor) -> Tensor:
        levels = []
        for down in self.down:
            planes = down(planes)
            levels.append(planes)
        for context in self.context:
            planes = planes + context(planes)
        for narrow, up, level in zip(self.narrow, self.up, levels[-2::-1]):
            planes = up(level + F.interpolate(narrow(planes), scale_factor=2))
        return self.head(planes)


def simulated(work: Path, phase: str, seed: int) -> list[tuple[Any, Any]]:
    """Each patient does one phase, as many patients teach more than long operations."""
    sofa_plugin.make_dataset(work, **RECIPE, seed=seed, arguments={"phase": phase, "last": phase, "pace": 2})
    frames = sofa_plugin.DataSet(work, streams=["image", "mask"])
    values, merged = {name: value for value, name in NAMES.items()}, np.zeros(256, np.uint8)
    for name, entry in frames.table.classes.items():
        merged[entry.value] = values.get({"implant": "pupil"}.get(name, name), INSTRUMENT)
    return [(frames[index]["image"], merged[frames[index]["mask"]]) for index in range(len(frames))]


def real(folder: Path) -> list[tuple[Any, Any]]:
    frames = []
    for path in sorted((folder / "frames").glob("*.png")):
        image = cv2.resize(read_image(path), RECIPE["size"], interpolation=cv2.INTER_AREA)
        regions, tools = (
            decode_image(folder / x / path.name, cv2.IMREAD_GRAYSCALE) for x in ("labels", "instrument-masks")
        )
        mask: Any = cv2.resize(
            np.where(tools, INSTRUMENT, regions).astype(np.uint8), RECIPE["size"], interpolation=cv2.INTER_NEAREST_EXACT
        )
        frames.append((image, np.where(mask == 0, filled(mask) + 100, mask).astype(np.uint8)))
    return frames


def example(sources: list[list[tuple[Any, Any]]], rng: np.random.Generator) -> tuple[Any, Any]:
    kind = rng.choice(3, p=[0.8, 0.14, 0.06])
    image, mask = no_eye(rng) if kind == 2 else disguised(*sources[kind][rng.integers(len(sources[kind]))], rng)
    return standardized(image), np.where(mask >= 100, IGNORED, mask)[::2, ::2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="for the simulated frames")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    renders = [x for n, phase in enumerate(PHASES) for x in simulated(args.work / phase.name, phase.name, 1000 * n)]
    sources, rng = [renders, real(args.folder)], np.random.default_rng(0)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    network = Network().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=args.steps, pct_start=0.08)
    weights = torch.tensor([0.5, 1, 1, 1.5, 1.5, 2.5, 2])
    for _ in (steps := trange(args.steps, mininterval=10)):
        planes, masks = (torch.from_numpy(np.stack(x)) for x in zip(*(example(sources, rng) for _ in range(BATCH))))
        loss = F.cross_entropy(network(planes), masks.long(), weights, ignore_index=IGNORED)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        steps.set_postfix(loss=loss.item(), refresh=False)
    torch.save(network.state_dict(), args.work.with_suffix(".pt"))
    free = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in ("planes", "logits")}
    names: dict[str, Any] = {"input_names": ["planes"], "output_names": ["logits"], "dynamic_axes": free}
    torch.onnx.export(network.eval(), (torch.zeros(1, 3, *SIZE[::-1]),), args.out, dynamo=False, **names)


if __name__ == "__main__":
    main()
