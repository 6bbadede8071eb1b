"""Seeded pictures with labels, and measures of how alike two pictures are."""

import cv2
import numpy as np

CLASSES = {1: "skin", 2: "sclera", 3: "iris", 4: "pupil", 5: "instrument", 6: "speculum"}


def regions(height, width, seed=0, count=6):
    """A label map of blobs with the values 0 to count."""
    rng = np.random.default_rng(seed)
    fields = [cv2.resize(rng.random((5, 6)), (width, height), interpolation=cv2.INTER_CUBIC) for _ in range(count + 1)]
    return np.argmax(fields, 0).astype(np.uint8)


def painted(labels, seed=0, texture=20):
    """A colour for each label, with coarse and fine noise of about `texture` levels."""
    rng = np.random.default_rng(seed + 1000)
    colours = rng.uniform(50, 200, (labels.max() + 1, 3))
    coarse = cv2.resize(rng.normal(size=(9, 12, 3)), labels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    noise = coarse + 0.3 * rng.normal(size=(*labels.shape, 1))
    return (colours[labels] + texture * noise).clip(0, 255).astype(np.uint8)


def picture(height=96, width=128, seed=0, texture=20):
    labels = regions(height, width, seed)
    return painted(labels, seed, texture), labels


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-10))


def worst(a, b):
    return np.abs(a.astype(int) - b).max()
