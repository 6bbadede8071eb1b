"""Where a data set keeps its frames and their annotations."""

import re
from pathlib import Path
from typing import NamedTuple

from sofa_plugin.media.footage import PICTURES, files_in, read_manifest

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
    parts = structured(path, DEEPEST)
    if masks is None and look_beside and name.lower() in FRAMES:
        parts = structured(path.resolve().parent, 0)
    if masks is not None:
        return split(name, subfolder(path, FRAMES) or path, masks)
    # Cataract-1K has each case twice, once with COCO's annotations.
    parts = [part for part in parts if part.preset] or parts
    return parts or split(name, subfolder(path, FRAMES) or path, subfolder(path, MASKS))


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
    """A folder without pictures of its own may have a folder for each surgery, and its masks likewise."""

    def has_pictures(folder: Path) -> bool:
        return any(file.suffix.lower() in PICTURES for file in files_in(folder))

    children = [] if has_pictures(frames) else [child for child in subfolders(frames) if has_pictures(child)]
    parts = [Part(c.name, c, masks / c.name if masks and (masks / c.name).is_dir() else masks) for c in children]
    return parts or [Part(name, frames, masks)]
