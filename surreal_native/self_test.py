"""Runs every operation on two back ends and compares them. `auto` does this once before it trusts a GPU."""

from collections.abc import Callable, Iterator
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import Floats, RGBImage
from surreal_native.backend.choice import Backend
from surreal_native.style.model import Style
from surreal_native.style.stylizer import Stylizer
from surreal_native.vision.guided import guided_filter
from surreal_native.vision.luo import luo_visibility
from surreal_native.vision.optics import Degradation, Optics
from surreal_native.vision.restoration import restore
from surreal_native.vision.stereo import disparity
from surreal_native.vision.visibility import visibility

CLASSES = {1: "left", 2: "right", 3: "disc"}


class Check(NamedTuple):
    """One operation on a sample, and how far two back ends may differ in it."""

    name: str
    run: Callable[[Backend], Any]
    error: Callable[[Floats, Floats], float]  # of the differences, and the reference
    tolerance: float


def sample(height: int, width: int, seed: int = 0) -> tuple[RGBImage, NDArray[np.uint8]]:
    """Three regions with waves and grain, and their labels."""
    rng = np.random.default_rng(seed)
    y, x = np.indices((height, width))
    labels = np.where(2 * x > width, 2, 1).astype(np.uint8)
    labels[np.hypot(y - height / 2, x - width / 2) < height / 3] = 3
    waves = 25 * np.sin(x[..., None] / rng.uniform(2, 9, 3)) * np.cos(y[..., None] / rng.uniform(2, 9, 3))
    return (rng.uniform(50, 200, (4, 3))[labels] + waves + rng.uniform(-9, 9, waves.shape)).astype(np.uint8), labels


def sample_style(backend: Backend) -> Style:
    frame, labels = sample(96, 128, 1)
    return Style.fit([frame], [labels], CLASSES, rank=None, backend=backend)


def largest(apart: Floats, _: Floats) -> float:
    return float(apart.max())


def largest_relative(apart: Floats, expected: Floats) -> float:
    return float((apart / np.maximum(expected, 1e-3)).max())


def root_mean_square(apart: Floats, _: Floats) -> float:
    return float(np.sqrt(np.mean(apart**2)))


def share_of_outliers(apart: Floats, _: Floats) -> float:
    return float(np.mean(~(apart < 0.01)))  # NaN is an outlier too


def checks(height: int, width: int, reference: Backend) -> Iterator[Check]:
    frame, labels = sample(height, width)
    style = sample_style(reference)

    def stylize(backend: Backend) -> RGBImage:
        stylizer = Stylizer(style, CLASSES, {"left": 0.7}, backend=backend)
        stylizer(frame[::-1], labels[::-1])
        return stylizer(frame, labels)  # with a past, and on a GPU as a graph

    optics = Optics(0.8, 5, 1, 0.3, 2, {"disc": 1.4})
    view: dict[str, Any] = {"depth": labels * 50.0, "focus": 120, "label_map": labels, "classes": CLASSES}
    right = np.roll(frame, -3, 1) // 2 + np.roll(frame, -4, 1) // 2
    yield Check("stylizing", stylize, root_mean_square, 255 * 10 ** (-50 / 20))  # 50 dB
    yield Check("guided filter", lambda b: guided_filter(frame, right / 255, 8, 1e-6, backend=b), largest, 1e-3)
    yield Check("optics", lambda b: optics(frame, **view, backend=b), largest, 1)
    yield Check("degradation", lambda b: Degradation(0.7, 0.5, 0.2, 1.5, 3)(frame, backend=b), largest, 1)
    yield Check("visibility", lambda b: astuple(visibility(frame, backend=b))[:-1], largest, 1e-3)
    yield Check("Luo's score", lambda b: astuple(luo_visibility(frame, backend=b)), largest_relative, 1e-5)
    yield Check("smoke", lambda b: restore(Degradation(smoke=0.5)(frame, backend=reference), backend=b), largest, 1)
    yield Check("restoration", lambda b: restore(frame // 3, backend=b), largest, 1)
    yield Check("stereo", lambda b: disparity(frame, right, 6, backend=b), share_of_outliers, 5e-3)


def error_of(check: Check, backend: Backend, reference: Backend) -> float:
    found, expected = np.asarray(check.run(backend), float), np.asarray(check.run(reference), float)
    return check.error(abs(found - expected), expected)


def mismatch(backend: Backend, reference: Backend) -> str:
    """The first operation that the two disagree on; empty if there is none."""
    # Small frames are stylized more precisely than large ones, so that is tried both ways.
    for check in [*checks(75, 131, reference), next(checks(355, 371, reference))]:
        error = error_of(check, backend, reference)
        if not error <= check.tolerance:
            return f"its {check.name} is off by {error:.2g}, where {check.tolerance:.2g} is allowed"
    return ""
