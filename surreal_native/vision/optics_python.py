"""Optics and degradations: the fallback, and the reference for cpp/vision/optics.cpp."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.vision.effects import Effects
from surreal_native.vision.planes_python import downscale, gaussian, upscale

DEFOCUS_STEPS = (0, 1, 2, 4, 8, 16)
DOWNSCALE = 8
DETAIL = 1 / 400  # the σ of sharpening, as a share of the height
GLARE_THRESHOLD = HAZE_LEVEL = 200


def apply_effects(frame: RGBImage, depth: Floats | None, gains: Floats | None, effects: Effects) -> RGBImage:
    height, width = frame.shape[:2]
    light = frame.astype(np.float32) * (1 if gains is None else gains[..., None])
    image = lens_blur(light, effects.blur, effects.sharpen) if depth is None else defocus(light, depth, effects)
    if effects.glare:
        highlights = gaussian(downscale(np.maximum(light - GLARE_THRESHOLD, 0), DOWNSCALE), height / 30 / DOWNSCALE)
        image = image + effects.glare * upscale(highlights, DOWNSCALE, frame.shape)

    dy, dx = np.ogrid[:height, :width]
    dy, dx = dy - (height - 1) / 2, dx - (width - 1) / 2
    along = 0.5 - 0.8 * dx / width - 0.2 * dy / height
    vignette = 1 - effects.vignette * (dx**2 + dy**2) / ((height**2 + width**2) / 4)
    lamp = effects.light * vignette * (1 - effects.uneven * along**2 * (3 - 2 * along))
    image = lamp[..., None] * (image + effects.haze * (HAZE_LEVEL - image))
    if effects.noise:
        image += effects.noise * unit_noise(frame.size, effects.key).reshape(frame.shape)
    return (image.clip(0, 255) + 0.5).astype(np.uint8)


def lens_blur(light: Floats, sigma: float, sharpen: float) -> Floats:
    """A Gaussian blur, and an unsharp mask along each axis in turn, as a video camera has."""
    if not sharpen:
        return gaussian(light, sigma)
    own, wider = (
        cv2.getGaussianKernel(2 * math.ceil(3 * x) + 1, x)[:, 0]
        for x in (sigma, math.hypot(sigma, len(light) * DETAIL))
    )
    own = np.pad(own, (len(wider) - len(own)) // 2)
    weights = own + sharpen * (own - wider)
    return cv2.sepFilter2D(light, -1, weights, weights, borderType=cv2.BORDER_REPLICATE)  # type: ignore[return-value]


def defocus(light: Floats, depth: Floats, effects: Effects) -> Floats:
    """Each pixel mixes the two steps of blur around its own."""
    with np.errstate(divide="ignore"):
        sigma = np.fmin(effects.aperture * abs(1 - effects.focus / depth), DEFOCUS_STEPS[-1])
    image = np.zeros_like(light)
    for step in DEFOCUS_STEPS:
        share = np.interp(sigma, DEFOCUS_STEPS, np.equal(DEFOCUS_STEPS, step))
        if share.any():
            image += share[..., None] * lens_blur(light, math.hypot(effects.blur, step), effects.sharpen)
    return image


def unit_noise(count: int, key: int) -> Floats:
    """Nearly normal: the sum of the four bytes of a hash of each index. Every back end gets the same."""
    bits = scramble(scramble(np.arange(count, dtype=np.uint32)) + np.uint32(key))
    return (bits.view(np.uint8).reshape(-1, 4).sum(1, np.float32) - 510) / 147.8


def scramble(bits: NDArray[Any]) -> NDArray[Any]:
    bits = (bits ^ bits >> 16) * np.uint32(0x7FEB352D)
    bits = (bits ^ bits >> 15) * np.uint32(0x846CA68B)
    return bits ^ bits >> 16
