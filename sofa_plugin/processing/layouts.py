"""Where a data set keeps its frames and their annotations."""

import json
import re
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from sofa_plugin.io.annotations.classes import IGNORE, Entries, plain
from sofa_plugin.io.annotations.drawings import well_formed
from sofa_plugin.io.annotations.tables import read_table
from sofa_plugin.io.listing import IMAGES, files_in, images_in
from sofa_plugin.processing.results import frames_in
from sofa_plugin.recording.reader import Recording
from surreal_native import SurrealWarning

FRAMES = ("frames", "images", "img", "imgs", "jpegimages")
VOC_MASKS = ("segmentationclass", "segmentationclasspng")
MASKS = (*VOC_MASKS, "ann", "labels", "masks", "annotations", "label", "mask", "gt")
TABLES = ("classes.csv", "classes.json", "labelmap.txt", "class_names.txt")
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
    if not path.is_dir() or Recording.find(path) is not None or frames_in(path) != path:
        return [Part(name, path, masks)]
    parts = [] if masks else structured(path, DEEPEST)
    if masks is None and look_beside:
        parts = around(path.resolve()) or parts
    if parts and all(map(data_set_table, parts)):
        return parts  # its other folders hold other streams of the same frames
    if presets := [part for part in parts if part.preset]:
        return presets  # Cataract-1K has each case twice, once with COCO's annotations
    parts = parts or split(name, subfolder(path, FRAMES) or path, masks or annotations_in(path))
    if unused := list(passed_over(path, parts, DEEPEST)):
        more = f" and {len(unused) - 1} more folders" if len(unused) > 1 else ""
        message = f"the images in {unused[0]}{more} are left out: to use a folder, name it as an input"
        warnings.warn(message, SurrealWarning, stacklevel=1)
    return parts


def around(frames: Path) -> list[Part]:
    """The parts in images/, with the annotations beside it; or that in images/train/, with masks/train/."""
    if frames.name.lower() in FRAMES:
        return [part for part in structured(frames.parent, 0) if part.frames.is_relative_to(frames)]
    masks = annotations_in(frames.parent.parent) if frames.parent.name.lower() in FRAMES else None
    return [Part(frames.name, frames, masks / frames.name)] if masks and (masks / frames.name).is_dir() else []


def data_set_table(part: Part) -> Entries:
    """The values in the masks, if these are of a data set that `surreal dataset` made; otherwise empty."""
    if part.masks is None or part.masks.resolve().parent.name != "masks":
        return {}
    path = part.masks.resolve().parent.parent / "dataset.json"
    try:
        manifest = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return {}
    if not {"recipe", "table"} <= manifest.keys():
        return {}
    with well_formed(path):
        entries: Entries = {int(manifest["table"].get("background", 0)): IGNORE}
        for name, entry in manifest["table"]["classes"].items():
            entries[int(entry["value"])] = name
            if entry.get("labels") and all(label.startswith("/Instrument/") for label in entry["labels"]):
                entries[plain(name)] = "instrument"  # the scene's one class for them all
    return entries


def table_beside(part: Part) -> list[Entries]:
    """A class table that lies with the masks or the frames, or in the folder that holds both."""
    folders = [place for place in (part.masks, part.frames) if place and place.is_dir()]
    if len(folders) == 2 and folders[0].parent == folders[1].parent:
        folders.append(part.frames.parent)
    found = [file for folder in folders for file in files_in(folder) if file.name.lower() in TABLES]
    return [read_table(str(found[0]))] if found else []


def passed_over(path: Path, parts: Collection[Part], depth: int) -> Iterator[Path]:
    """Folders of images that are no part's. What lies beside a part's masks counts as more masks."""
    used = {part.frames.resolve() for part in parts}
    masks = {part.masks.resolve() for part in parts if part.masks}
    for child in subfolders(path) if depth else ():
        place = child.resolve()
        if place not in used and not any(place.parent == folder.parent for folder in masks):
            yield from [child] if images_in(child) else passed_over(child, parts, depth - 1)


def subfolders(path: Path) -> list[Path]:
    return sorted(child for child in path.iterdir() if child.is_dir() and not child.name.startswith((".", "__")))


def subfolder(path: Path, names: tuple[str, ...]) -> Path | None:
    children = {child.name.lower(): child for child in subfolders(path)}
    return next((children[name] for name in names if name in children), None)


def annotations_in(path: Path) -> Path | None:
    """A folder of them, or else COCO's files. YOLO's labels/ and VOC's Annotations/ hold none that can be read."""
    children = {child.name.lower(): child for child in subfolders(path)}
    folders = [children[name] for name in MASKS if name in children]
    for folder in folders:
        if any(file.suffix.lower() in (*IMAGES, ".json") for file in folder.rglob("[!.]*")):
            return folder
    if subfolder(path, FRAMES) and any(map(is_coco, files_in(path))):
        return path
    return folders[0] if folders else None


def is_coco(file: Path) -> bool:
    """A damaged one counts too, so that it is reported."""
    return file.suffix.lower() == ".json" and b'"file_name"' in file.read_bytes()


def structured(path: Path, depth: int) -> list[Part]:
    """The folders in a tree that have a folder of frames and one of annotations."""
    name = path.resolve().name
    frames, masks = subfolder(path, FRAMES), annotations_in(path)
    if not (frames and masks):
        return [part for child in (subfolders(path) if depth else ()) for part in structured(child, depth - 1)]
    if re.fullmatch(r"Video\d\d", name) and (frames.name, masks.name) == ("Images", "Labels"):
        return [Part(name, frames, masks, "cadis")]
    if re.fullmatch(r"case_\d+", name) and (frames.name, masks.name) == ("img", "ann"):
        return [Part(name, frames, masks, "cataract-1k")]
    return split(name, frames, masks)


def split(name: str, frames: Path, masks: Path | None) -> list[Part]:
    """A folder with at most one stray image may have a folder for each surgery, and its masks likewise."""
    own = len(images_in(frames))
    surgeries = [child for child in subfolders(frames) if child != masks and len(images_in(child)) > own]
    children = surgeries if own == 0 or (own == 1 and len(surgeries) > 1) else []
    if own and children:
        message = f"{images_in(frames)[0]} is left out, as it is in no surgery's folder"
        warnings.warn(message, SurrealWarning, stacklevel=1)
    parts = [Part(c.name, c, masks / c.name if masks and (masks / c.name).is_dir() else masks) for c in children]
    return parts or [Part(name, frames, masks)]
