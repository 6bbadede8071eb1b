"""Augmentation for train_classes.py, so that its network goes by shape and texture more than by colour."""

from typing import Any

import cv2
import numpy as np

SIZE = 176, 128


def clouds(rng: np.random.Generator, cells: int, channels: int = 3) -> Any:
    """Smooth noise of about unit spread, (H, W, channels)."""
    coarse = rng.standard_normal((cells, cells * 4 // 3, channels), np.float32)
    return cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC).reshape(*SIZE[::-1], channels)


def disguised(image: Any, mask: Any, rng: np.random.Generator) -> tuple[Any, Any]:
    """A turned, warped crop, in which each class has another colour. Mask values from 100 up are unsure classes."""
    height, width = mask.shape
    scale = SIZE[1] / height * np.exp(rng.uniform(-0.05, 0.65))
    turn = rng.normal(0, 0.25) if rng.random() < 0.6 else rng.uniform(0, 2 * np.pi)
    y, x = np.ogrid[: SIZE[1], : SIZE[0]]
    places = (x - SIZE[0] / 2) * rng.choice([-1, 1]) * rng.uniform(0.94, 1.06) + 1j * (y - SIZE[1] / 2)
    centre = complex(width, height) / 2 + complex(*rng.normal(0, [0.06 * width, 0.06 * height]))
    places = (places * np.exp(1j * turn) / scale + centre).astype(np.complex64)
    maps = places.view(np.float32).reshape(*places.shape, 2) + rng.uniform(0, 4) * clouds(rng, 4, 2)
    image = cv2.remap(cv2.blur(image, (2, 2)), maps, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    mask = cv2.remap(mask, maps, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)

    spread = rng.uniform(0, 1) * np.array([0, 1, 0.5, 1.4, 1.3, 1.5, 1.5])[:, None]
    gains = np.exp(spread * (rng.normal(0, 0.25, (7, 1)) + rng.normal(0, 0.13, (7, 3)))).astype(np.float32)
    if rng.random() < 0.12:  # a white cataract, a dyed capsule, or a pupil without any reflex
        gains[4] = np.array([(1.4, 2.6, 3), (0.4, 1.1, 2.2), (0.2, 0.4, 0.5)])[rng.integers(3)]
    gain = cv2.GaussianBlur(gains[mask % 100], (0, 0), rng.uniform(0.5, 2))
    light = image.astype(np.float32) / 255 * gain * (1 + np.float32(rng.uniform(0, 0.13)) * clouds(rng, 3, 1))
    light *= 1 + np.float32(rng.uniform(0, 0.07)) * clouds(rng, int(rng.integers(6, 50)), 1)
    if rng.random() < 0.4:  # blood, which may lie over the limbus
        pool = (clouds(rng, 5, 1) + 0.3 * clouds(rng, 20, 1) - 1.2).clip(0, 1) * (mask % 100 != 4)[..., None]
        light *= 1 - pool * np.array([0.3, 0.9, 0.85], np.float32)
    return filmed(light, rng), mask


def filmed(light: Any, rng: np.random.Generator) -> Any:
    grey = light @ np.full((3, 1), 1 / 3, np.float32)
    light = cv2.pow((grey + (light - grey) * np.float32(rng.uniform(0.5, 1.5))).clip(0), np.exp(rng.normal(0, 0.2)))
    light *= np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.1, 3)).astype(np.float32)
    light += np.float32(rng.uniform(-1, 1)) * (light - cv2.GaussianBlur(light, (0, 0), rng.uniform(0.6, 1.4)))
    image = cv2.convertScaleAbs(
        np.maximum(light + np.float32(rng.uniform(0, 0.015)) * clouds(rng, 90, 1), 0), alpha=255
    )
    for _ in range(rng.poisson(0.3)):
        write(image, rng)
    return image


def write(image: Any, rng: np.random.Generator) -> None:
    text = "".join(map(chr, rng.integers(48, 123, rng.integers(3, 14))))
    colour = [255] * 3 if rng.random() < 0.7 else rng.integers(0, 256, 3).tolist()
    place = rng.integers([-10, 5], SIZE).tolist()
    cv2.putText(image, text, place, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.2, 0.5), colour, 1, cv2.LINE_AA)


def no_eye(rng: np.random.Generator) -> tuple[Any, Any]:
    """A title card, a logo or a clutter of shapes. Some of them are rings."""
    light = rng.random(3) ** 2 + rng.uniform(0, 0.2) * clouds(rng, int(rng.integers(2, 12)))
    for _ in range(rng.integers(0, 12)):
        centre, axes = rng.integers(0, SIZE), rng.integers(3, 60, 2)
        if rng.random() < 0.5:
            cv2.rectangle(light, (centre - axes).tolist(), (centre + axes).tolist(), rng.random(3).tolist(), -1)
        else:
            for radius in sorted(axes.tolist(), reverse=True):
                cv2.circle(light, centre.tolist(), radius, rng.random(3).tolist(), -1)
    light *= 1 + rng.uniform(0, 0.15) * rng.integers(2) * clouds(rng, int(rng.integers(5, 60)), 1)
    return filmed(light.astype(np.float32), rng), np.zeros(SIZE[::-1], np.uint8)
