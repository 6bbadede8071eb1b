"""Where a data set keeps its frames and their annotations."""

import re
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from sofa_plugin.media.footage import pictures_in, read_manifest
from surreal_native import SurrealWarning

FRAMES = ("frames", "images", "img", "imgs", "jpegimages")
MASKS = ("ann", "labels", "masks", "annotations", "segmentationclass", "label", "mask", "gt")
DEEPEST = 4


class Part(NamedTuple):
    """One surgery, as a rule."""

    name: str
    frames: Path
    masks: Path | None
    preset: str | None = None


def parts_of(path: Path, masks: Path | None, look_beside: bool) -> list[Part]:
    """With `look_beside`, a folder named like frames/ takes the masks/ that lies next to it."""
    name = path.resolve().stem if path.is_file() else path.resolve().name
    if not path.is_dir() or read_manifest(path):
        return [Part(name, path, masks)]
    parts = [] if masks else structured(path, DEEPEST)
    if masks is None and look_beside and name.lower() in FRAMES:
        parts = [part for part in structured(path.resolve().parent, 0) if part.frames.is_relative_to(path.resolve())]
    if presets := [part for part in parts if part.preset]:
        return presets  # Cataract-1K has each case twice, once with COCO's annotations
    parts = parts or split(name, subfolder(path, FRAMES) or path, masks or subfolder(path, MASKS))
    if unused := list(passed_over(path, parts, DEEPEST)):
        more = f" and {len(unused) - 1} more folders" * (len(unused) > 1)
        message = f"the pictures in {unused[0]}{more} are left out: to use a folder, name it as an input"
        warnings.warn(message, SurrealWarning, stacklevel=1)
    return parts


def passed_over(path: Path, parts: Collection[Part], depth: int) -> Iterator[Path]:
    """Folders of pictures that are no part's. What lies beside a part's masks counts as more masks."""
    used = {part.frames.resolve() for part in parts}
    masks = {part.masks.resolve() for part in parts if part.masks}
    for child in subfolders(path) if depth else ():
        place = child.resolve()
        if place not in used and not any(place.parent == folder.parent for folder in masks):
            yield from [child] if pictures_in(child) else passed_over(child, parts, depth - 1)


def subfolders(path: Path) -> list[Path]:
    return sorted(child for child in path.iterdir() if child.is_dir() and not child.name.startswith((".", "__")))


def subfolder(path: Path, names: tuple[str, ...]) -> Path | None:
    children = {child.name.lower(): child for child in subfolders(path)}
    return next((children[name] for name in names if name in children), None)


def structured(path: Path, depth: int) -> list[Part]:
    """The folders in a tree that have a folder of frames and one of annotations."""
    frames, masks, name = subfolder(path, FRAMES), subfolder(path, MASKS), path.resolve().name
    if not (frames and masks):
        return [part for child in (subfolders(path) if depth else ()) for part in structured(child, depth - 1)]
    if re.fullmatch(r"Video\d\d", name) and (frames.name, masks.name) == ("Images", "Labels"):
        return [Part(name, frames, masks, "cadis")]
    if re.fullmatch(r"case_\d+", name) and (frames.name, masks.name) == ("img", "ann"):
        return [Part(name, frames, masks, "cataract-1k")]
    return split(name, frames, masks)


def split(name: str, frames: Path, masks: Path | None) -> list[Part]:
    """A folder with at most one stray picture may have a folder for each surgery, and its masks likewise."""
    own = len(pictures_in(frames))
    surgeries = [child for child in subfolders(frames) if child != masks and len(pictures_in(child)) > own]
    children = surgeries if own == 0 or (own == 1 and len(surgeries) > 1) else []
    if own and children:
        warnings.warn(
            f"{pictures_in(frames)[0]} is left out, as it is in no surgery's folder", SurrealWarning, stacklevel=1
        )
    parts = [Part(c.name, c, masks / c.name if masks and (masks / c.name).is_dir() else masks) for c in children]
    return parts or [Part(name, frames, masks)]
