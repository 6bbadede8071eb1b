"""Seeded images with labels, and measures of how alike two images are."""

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


def image(height=96, width=128, seed=0, texture=20):
    labels = regions(height, width, seed)
    return painted(labels, seed, texture), labels


def hard_cases(height=90, width=130):
    rng = np.random.default_rng(0)
    labels = regions(height, width)
    glint = np.zeros((height, width, 3), np.uint8)
    glint[40, 60] = 255
    lonely = np.ones_like(labels)
    lonely[31, 47] = 5
    checks = (np.indices((height, width)).sum(0) % 2 * 255).astype(np.uint8)
    return {
        "1x1": (np.full((1, 1, 3), 90, np.uint8), np.full((1, 1), 3)),
        "black": (np.zeros_like(glint), labels),
        "white": (np.full_like(glint, 255), labels),
        "flat regions": (painted(labels, texture=0), labels),
        "smooth": (cv2.GaussianBlur(painted(labels, texture=0), (0, 0), 6), labels),
        "one glint": (glint, np.ones_like(labels)),
        "one-pixel label": (painted(labels), lonely),
        "checkerboard": (np.dstack([checks] * 3), labels),
        "noise": (rng.integers(0, 256, glint.shape, np.uint8), rng.integers(0, 7, labels.shape)),
    }


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-10))


def worst(a, b):
    return np.abs(a.astype(int) - b).max()


def tissue(height=270, width=480, seed=0):
    """Red, with vessels and shadows, as a clear surgical frame is."""
    rng = np.random.default_rng(seed)

    def field(count):
        return cv2.resize(rng.normal(size=(count, 2 * count)), (width, height), interpolation=cv2.INTER_CUBIC)

    vessels = np.exp(-((field(12) / 0.15) ** 2))[..., None]
    light = 1 / (1 + np.exp(-1.3 * field(4) - 1.2 - 0.1 * field(40)))
    return ((np.array([235, 130, 110]) - vessels * [70, 110, 90]) * light[..., None]).astype(np.uint8)
