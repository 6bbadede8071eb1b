"""Shapes drawn on a frame, in the JSON of LabelMe, of Supervisely (which Cataract-1K uses) or of COCO."""

import base64
import io
import json
import math
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from sofa_plugin.io.annotations.classes import IGNORE, Classes
from sofa_plugin.io.annotations.masks import require_size
from surreal_native import InputError, SurrealWarning

IN_FRONT = ("speculum", "instrument")  # of any tissue that they overlap
FARTHEST = 10**5  # of a point, in pixels
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OSError, OverflowError, RecursionError, zlib.error)

type Area = NDArray[np.bool_]
type Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Drawing:
    """`shapes` are names and their records, which `area` draws."""

    path: Path
    size: Size
    shapes: Sequence[tuple[str, Any]]
    area: Callable[[Any, Size], Area]
    ordered: bool = False  # whether later shapes are meant to cover earlier ones

    def classes(self, table: Classes) -> list[str]:
        return [table.of_name(name) for name, _ in self.shapes]

    def label_map(self, shape: tuple[int, int], table: Classes, ids: Mapping[str, int]) -> NDArray[np.uint8]:
        """A small shape lies on a large one, as a pupil does on the disc of the cornea."""
        require_size(self.path, self.size, shape)
        names, top = self.classes(table), np.full(shape, -1)
        with well_formed(self.path):
            areas = [np.flatnonzero(self.area(record, self.size)) for _, record in self.shapes]

        def paint(indices: Sequence[int]) -> None:
            for index in indices:
                top.flat[areas[index]] = index

        by_size = sorted(range(len(areas)), key=lambda index: -len(areas[index]))
        paint(range(len(areas)) if self.ordered else by_size)
        paint([index for index in by_size if not (top.flat[areas[index]] == index).any()])
        under = top.copy()
        paint([index for name in IN_FRONT for index in by_size if names[index] == name])
        if self.ordered:  # a gap that was drawn into an instrument stays
            gaps = np.array([*(name == IGNORE for name in names), False]).take(under) & (under > top)
            top[gaps] = under[gaps]
        return np.array([*(ids.get(name, 0) for name in names), 0], np.uint8).take(top)


@contextmanager
def well_formed(path: Path) -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} holds annotations that cannot be read: {cause}") from None


def read_drawings(path: Path) -> list[tuple[str, Drawing]]:
    """Each with the name of its frame, after any folders; none if the file is other JSON."""
    with well_formed(path):
        content = json.loads(path.read_bytes())
        keys = content.keys() if isinstance(content, dict) else set()
        if "shapes" in keys:
            shapes = [(str(shape["label"]), shape) for shape in content["shapes"]]
            return [(path.stem, Drawing(path, size_of(content, "imageWidth", "imageHeight"), shapes, labelme, True))]
        if {"objects", "size"} <= keys:
            shapes = [(str(shape["classTitle"]), shape) for shape in content["objects"]]
            return [(path.stem, Drawing(path, size_of(content["size"]), shapes, supervisely))]
        if not {"images", "annotations", "categories"} <= keys:
            return []
        names = {category["id"]: str(category["name"]) for category in content["categories"]}
        of_image: dict[Any, list[tuple[str, Any]]] = {image["id"]: [] for image in content["images"]}
        for shape in outlined(path, content["annotations"]):
            of_image.get(shape["image_id"], []).append((names[shape["category_id"]], shape["segmentation"]))
        return [
            (PureWindowsPath(image["file_name"]).as_posix(), Drawing(path, size_of(image), of_image[image["id"]], coco))
            for image in content["images"]
        ]


def size_of(record: Any, width: str = "width", height: str = "height") -> Size:
    return int(record[width]), int(record[height])


def outlined(path: Path, objects: Sequence[Any]) -> list[Any]:
    """Those of COCO's objects that have a segmentation. A box does not say which pixels are its object's."""
    kept = [shape for shape in objects if any(shape.get("segmentation") or ())]
    if objects and not kept:
        raise ValueError("its objects have boxes but no outlines: export the segmentation")
    if len(kept) < len(objects):
        message = f"{path}: {len(objects) - len(kept)} of {len(objects)} objects are left out, having no segmentation"
        warnings.warn(message, SurrealWarning, stacklevel=1)
    return kept


def points_of(numbers: Any) -> list[tuple[float, float]]:
    points = np.array(numbers, float).reshape(-1, 2)
    if not (abs(points) < FARTHEST).all():
        raise ValueError("a point lies far outside the frame")
    return [(x, y) for x, y in points.tolist()]


def labelme(shape: Any, size: Size) -> Area:
    """Lines and points have no area."""
    image = Image.new("1", size)
    pen = ImageDraw.Draw(image)
    points = points_of(shape["points"])
    kind = shape.get("shape_type") or "polygon"
    if kind == "rectangle" and len(points) == 2:
        pen.rectangle([*np.min(points, 0).tolist(), *np.max(points, 0).tolist()], 1)
    elif kind == "circle":
        (x, y), radius = points[0], math.dist(*points)
        pen.ellipse([x - radius, y - radius, x + radius, y + radius], 1)
    elif kind == "mask":
        patch = Image.open(io.BytesIO(base64.b64decode(shape["mask"])))
        covered = np.atleast_3d(np.asarray(patch))[..., -1] > 0
        image.paste(Image.fromarray(covered), (int(points[0][0]), int(points[0][1])))
    elif kind not in ("line", "linestrip", "point", "points") and len(points) > 2:
        pen.polygon(points, 1)
    return np.asarray(image, bool)


def supervisely(shape: Any, size: Size) -> Area:
    if "bitmap" in shape:
        packed = base64.b64decode(shape["bitmap"]["data"])
        patch = base64.b64encode(zlib.decompressobj().decompress(packed, 4 * size[0] * size[1] + 2**16))
        return labelme({"shape_type": "mask", "points": [shape["bitmap"]["origin"]], "mask": patch}, size)
    rings = shape["points"]
    area = labelme({"points": rings["exterior"], "shape_type": shape.get("geometryType")}, size)
    for hole in rings.get("interior", ()):
        area = area & ~labelme({"points": hole}, size)
    return area


def coco(segmentation: Any, size: Size) -> Area:
    from pycocotools import mask

    width, height = size
    if isinstance(segmentation, list):
        polygons = [np.ravel(points).tolist() for points in map(points_of, segmentation) if len(points) > 2]
        runs = mask.merge(mask.frPyObjects(polygons, height, width)) if polygons else None
    elif list(segmentation["size"]) != [height, width]:
        raise ValueError("an object's mask has another size than its image")
    elif isinstance(segmentation["counts"], list):
        runs = mask.frPyObjects(segmentation, height, width)
    else:
        runs = segmentation
    return mask.decode(runs) > 0 if runs else np.zeros((height, width), bool)
