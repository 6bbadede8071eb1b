"""Runs a user's stage so that it can change the image, and nothing else."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sofa_plugin.frames import Frame
from sofa_plugin.pipeline.stage import Stage
from surreal_native import InputError


def run_own(stage: Stage, views: Sequence[Frame]) -> list[Frame]:
    results = stage.process([protected(view) for view in views])
    kinds = [type(result).__name__ for result in (results if isinstance(results, Sequence) else [results])]
    if not isinstance(results, Sequence) or len(results) != len(views) or {*kinds} != {"Frame"}:
        raise InputError(f"{stage.name}.process must return a list with a Frame for each view, got {', '.join(kinds)}")
    for view, result in zip(views, results):
        image, shape = result.stylized, view.raw.shape
        if getattr(image, "dtype", None) != np.uint8 or image.shape != shape:
            given = f"{image.dtype} of shape {image.shape}" if hasattr(image, "dtype") else type(image).__name__
            raise InputError(f"the stage {stage.name} must return uint8 of shape {shape}, got {given}")
    # A copy, as the stage may draw into the same buffer again while this frame is still being recorded.
    return [replace(view, stylized=result.stylized.copy()) for view, result in zip(views, results)]


def protected(view: Frame) -> Frame:
    arrays = {name: read_only(getattr(view, name)) for name in ("raw", "labels", "depth")}
    return replace(view, **arrays, layers={path: read_only(mask) for path, mask in view.layers.items()})


def read_only(array: Any) -> Any:
    return np.broadcast_to(array, array.shape) if isinstance(array, np.ndarray) else array
