"""Restoration's steps on pixels: the fallback, and the reference for cpp/vision/restoration.cpp."""

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.vision.exposure import OFFSET
from surreal_native.vision.guided_python import LocalModel, apply
from surreal_native.vision.planes_python import LUMA, box_mean, downscale, gaussian, upscale

SIGMAS = (15, 80, 250)
DOWNSCALE = 8  # the surrounds are blurred at this fraction of the size
EVENING = 0.5  # 1 would light the shade as brightly as the average
KAPPA, ETA = 125, 46
BINS, BIN_WIDTH = 1024, 2


class Restoration:
    """One view. `measure` a frame, then `fuse` the same frame."""

    def measure(self, frame: RGBImage, black: int) -> Floats:
        """The histogram of the retinex image's luminance, over every fourth pixel."""
        lit = frame.max(2) > black
        around, self.lighting = surround(frame, lit), lighting(frame, lit)
        self.position = np.clip(retinex(frame, around) @ LUMA / BIN_WIDTH + BINS / 2, 0, BINS - 0.5)
        sampled = np.zeros_like(lit)
        sampled[::2, ::2] = lit[::2, ::2]
        return np.bincount(self.position[sampled].astype(int), minlength=BINS).astype(float)

    def fuse(
        self, frame: RGBImage, curve: Floats, least: float, most: float, in_shade: float, average_lighting: float
    ) -> RGBImage:
        """The three limits of the gain are those of `gain_limits`."""
        # One gain for R, G and B, below clipping, keeps each pixel's hue.
        luma = np.maximum(frame @ LUMA, 0.1) / 255
        headroom = np.float32(255) / np.maximum(frame.max(2), 1)
        wanted = np.interp(self.position, np.arange(BINS + 1), curve).astype(np.float32) / 255
        shade = np.exp(EVENING * np.maximum(average_lighting - self.lighting, 0))
        shade, limit = upscale(shade, DOWNSCALE, frame.shape), np.minimum(headroom, in_shade)
        floor = luma * np.minimum(least * shade, limit)
        equalized = np.clip(wanted, floor, luma * np.minimum(most * shade, limit))
        gain = np.clip(fusion(floor, equalized) / luma, 1, headroom)
        return (frame * gain[..., None] + 0.5).astype(np.uint8)


def surround(frame: RGBImage, lit: NDArray[np.bool_]) -> Floats:
    """Downscaled: the mean logarithm of three blurs of the lit pixels."""
    values = frame.astype(np.float32) + OFFSET
    small = downscale(np.dstack([values, np.ones_like(values[..., 0])]) * lit[..., None], DOWNSCALE)
    total = np.zeros_like(small[..., :3])
    for sigma in SIGMAS:
        blurred = gaussian(small, sigma / DOWNSCALE, border=cv2.BORDER_CONSTANT)
        total += np.log((blurred[..., :3] + 1e-9 * OFFSET) / (blurred[..., 3:] + 1e-9)) / len(SIGMAS)
    return total


def lighting(frame: RGBImage, lit: NDArray[np.bool_]) -> Floats:
    """Downscaled: a blur of the logarithm of luma, in which a glint counts for little."""
    small = downscale(np.dstack([np.log(frame @ LUMA + OFFSET) * lit, lit]), DOWNSCALE)
    blurred = gaussian(small, SIGMAS[1] / DOWNSCALE, border=cv2.BORDER_CONSTANT)
    return blurred[..., 0] / (blurred[..., 1] + 1e-9)


def retinex(frame: RGBImage, around: Floats) -> Floats:
    """Multiscale retinex with colour recovery."""
    values = frame.astype(np.float32) + OFFSET
    colour = ETA * (np.log(KAPPA * values) - np.log(values.sum(2, keepdims=True)))
    return colour * (np.log(values) - upscale(around, DOWNSCALE, frame.shape))


def fusion(plain: Floats, equalized: Floats) -> Floats:
    """Li, Kang and Hu 2013, on luma. Saliency alone would pick the equalized image everywhere."""
    claim, rival = (saliency(image) * exposure(image) for image in (equalized, plain))
    weight = claim / (claim + rival)
    guide = plain[..., None]
    for_base = apply(upscale(LocalModel(downscale(guide, 4), 11, 0.3).fit(downscale(weight, 4)), 4, plain.shape), guide)
    for_detail = apply(LocalModel(guide.astype(float), 7, 1e-6).fit(weight.astype(float)), guide).astype(np.float32)
    difference = equalized - plain
    base = box_mean(difference, 15)
    return plain + for_base.clip(0, 1) * base + for_detail.clip(0, 1) * (difference - base)


def saliency(luma: Floats) -> Floats:
    return gaussian(np.abs(cv2.Laplacian(luma, -1, borderType=cv2.BORDER_REPLICATE)), 5, radius=5) + 1e-3


def exposure(luma: Floats) -> Floats:
    """1 at mid-grey, and nearly 0 at black and white."""
    return (4 * luma * (1 - luma) + 0.02) ** 2
