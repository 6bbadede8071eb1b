"""Images side by side with captions, and classes drawn over a frame."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sofa_plugin.io.colours import colour_labels

type RGBImage = NDArray[np.uint8]
type Panel = tuple[RGBImage, str] | None  # with its caption
GAP, CAPTION = 6, 22


@cache
def font() -> Any:
    """Pillow's own lacks accents."""
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 14)


def thumbnail(image: NDArray[Any], width: int) -> NDArray[Any]:
    """Within a square of that width. A label map keeps its values."""
    scale = width / max(image.shape[:2])
    size = [max(1, round(length * scale)) for length in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if image.ndim == 3 else cv2.INTER_NEAREST_EXACT)


def sheet(panels: Sequence[Panel], columns: int, width: int = 400) -> RGBImage:
    """Row by row; None leaves a place empty."""
    small = {index: (thumbnail(panel[0], width), panel[1]) for index, panel in enumerate(panels) if panel}
    height = max(len(image) for image, _ in small.values())
    down = height + GAP + (CAPTION if any(caption for _, caption in small.values()) else 0)
    rows = math.ceil(len(panels) / columns)
    page = Image.new("RGB", (min(columns, len(panels)) * (width + GAP) + GAP, rows * down + GAP), "white")
    for index, (image, caption) in small.items():
        cell = Image.new("RGB", (width, down - GAP), "white")
        cell.paste(Image.fromarray(image), ((width - image.shape[1]) // 2, 0))
        ImageDraw.Draw(cell).text((0, height + 3), " ".join(caption.split()), "black", font())
        page.paste(cell, (GAP + index % columns * (width + GAP), GAP + index // columns * down))
    return np.asarray(page)


def overlay(frame: RGBImage, labels: NDArray[Any] | None, classes: Mapping[int, str], width: int = 400) -> RGBImage:
    """A thumbnail with each class tinted, and its name where it is widest."""
    if labels is None:
        return thumbnail(frame, width)
    frame, labels = thumbnail(frame, width), thumbnail(labels, width)
    tinted = np.where(labels[..., None] > 0, cv2.addWeighted(frame, 0.6, colour_labels(labels), 0.4, 0), frame)
    image = Image.fromarray(tinted)
    pen = ImageDraw.Draw(image)
    for value in np.unique(labels[labels > 0]).tolist():
        inside = cv2.distanceTransform(np.pad(labels == value, 1).view(np.uint8), cv2.DIST_L2, 3)
        y, x = divmod(int(inside.argmax()), inside.shape[1])
        half = pen.textlength(classes[value], font()) / 2
        place = min(max(x, half), image.width - half), min(max(y, 8), image.height - 8)
        pen.text(place, classes[value], "white", font(), "mm", stroke_width=2, stroke_fill="black")
    return np.asarray(image)
