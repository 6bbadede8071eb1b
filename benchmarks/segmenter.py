"""A small segmenter and its training, the same for every kind of frame that transfer.py compares."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from transformers import ResNetForImageClassification

CLASSES = ("skin", "sclera", "iris", "pupil", "instrument", "speculum")  # values 1 to 6 in the masks; 0 is ignored
WIDTH, CROP, BATCH = 384, 192, 8  # a frame is seen at about this width, and trained on in squares of that side
LAYOUT: dict[str, Any] = {"memory_format": torch.channels_last}


def block(inputs: int, outputs: int, side: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Segmenter(nn.Module):
    """ImageNet's ResNet-18 under a feature pyramid."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = ResNetForImageClassification.from_pretrained("microsoft/resnet-18").resnet
        self.sides = nn.ModuleList(block(channels, 64, 1) for channels in (512, 256, 128, 64))
        self.mixers = nn.ModuleList(block(64, 64, 3) for _ in range(3))
        self.head = nn.Conv2d(64, 4 * len(CLASSES), 1)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """From uint8 (N, H, W, 3) to the classes' logits at half the size."""
        scaled = (images / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            levels = self.encoder(scaled.permute(0, 3, 1, 2), output_hidden_states=True).hidden_states[:0:-1]
            merged, *finer = (side(level) for side, level in zip(self.sides, levels))
            for mixer, level in zip(self.mixers, finer):
                merged = mixer(level + F.interpolate(merged, level.shape[2:]))
            return F.pixel_shuffle(self.head(merged).float(), 2)


def augmented(image: Any, mask: Any, rng: np.random.Generator) -> tuple[Any, Any]:
    """A turned, scaled and perhaps mirrored crop; with another exposure, white balance, saturation, focus and noise."""
    height, width = mask.shape
    centre = np.array([width, height]) * rng.uniform(0.22, 0.78, 2)
    scale = WIDTH / width * np.exp(rng.uniform(-0.25, 0.25))
    warp: Any = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 25), scale)
    warp[:, 2] -= centre
    warp[0] *= rng.choice([-1, 1])
    warp[:, 2] += CROP / 2
    crop = cv2.warpAffine(image, warp, (CROP, CROP)).astype(np.float32) / 255
    warp[:, 2] -= 0.5
    mask = cv2.warpAffine(mask, warp / 2, (CROP // 2, CROP // 2), flags=cv2.INTER_NEAREST)
    grey = crop.mean(2, keepdims=True)
    crop = (grey + (crop - grey) * rng.uniform(0.7, 1.3)).clip(0) ** np.float32(np.exp(rng.normal(0, 0.15)))
    crop *= np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.05, 3)).astype(np.float32)
    crop += np.float32(rng.uniform(-1, 1)) * (crop - cv2.GaussianBlur(crop, (0, 0), 1))
    crop += rng.standard_normal(crop.shape, np.float32) * np.float32(rng.uniform(0, 0.02))
    return (255 * crop.clip(0, 1)).astype(np.uint8), mask


def loss_of(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    """Cross entropy, and Dice, to which a thin instrument counts as much as the skin."""
    targets = masks.long() - 1
    known = (targets >= 0)[:, None]
    shares, truth = logits.softmax(1) * known, targets[:, None] == torch.arange(len(CLASSES))[:, None, None]
    dice = (2 * (shares * truth).sum((0, 2, 3)) + 1) / ((shares + truth).sum((0, 2, 3)) + 1)
    return F.cross_entropy(logits, targets, ignore_index=-1) + 1 - dice.mean()


def train(images: Sequence[Any], masks: Sequence[Any], steps: int, seed: int) -> Segmenter:
    """One seed gives every kind of frame the same start, the same crops and the same augmentation."""
    torch.manual_seed(seed)
    rng, model = np.random.default_rng(seed), Segmenter().to(**LAYOUT).train()
    new = [value for name, value in model.named_parameters() if not name.startswith("encoder")]
    optimizer = torch.optim.AdamW([{"params": model.encoder.parameters()}, {"params": new}], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, [3e-4, 3e-3], total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        pairs = [augmented(images[i], masks[i], rng) for i in rng.integers(len(masks), size=BATCH).tolist()]
        crops, targets = (torch.from_numpy(np.stack(part)) for part in zip(*pairs))
        optimizer.zero_grad()
        loss_of(model(crops), targets).backward()
        optimizer.step()
        schedule.step()
    return model.eval()


@torch.no_grad()
def predict(model: Segmenter, image: Any) -> Any:
    """A mask of the image's size."""
    small = cv2.resize(image, (WIDTH, WIDTH * len(image) // image.shape[1]), interpolation=cv2.INTER_AREA)
    logits = F.interpolate(model(torch.from_numpy(small)[None]), image.shape[:2], mode="bilinear")
    return logits[0].max(0).indices.numpy().astype(np.uint8) + 1
