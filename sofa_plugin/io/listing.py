"""Which files are images, and in which order a folder has them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path

from PIL import Image

from surreal_native import InputError

type AnyPath = str | PathLike[str]

JPEGS = {".jpg", ".jpeg", ".jfif", ".jpe"}
IMAGES = {*JPEGS, ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".jp2", ".gif", ".ppm", ".pgm", ".pbm", ".pnm"}
UNREADABLE = {".heic", ".heif", ".jxl", ".dcm", ".dng", ".exr", ".tga"}  # images too, so they must not be passed over
OVERLAYS = ".overlays.png"  # how the sheet beside a fitted style ends


def as_path(path: AnyPath) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"expected the path of a file or a folder, got {type(path).__name__}")
    return Path(path).expanduser()


def as_paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """One path or several."""
    if isinstance(paths, str | PathLike) or not isinstance(paths, Iterable):
        return [as_path(paths)]
    return [as_path(path) for path in paths]


def files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))


def is_image(file: Path) -> bool:
    """An animated GIF is a video."""
    if file.suffix.lower() == ".gif":
        with suppress(OSError, EOFError, Image.DecompressionBombError), Image.open(file) as image:
            return not getattr(image, "is_animated", False)
    return file.suffix.lower() in IMAGES


def images_in(folder: Path) -> list[Path]:
    """But for the sheets that fitting a style leaves."""
    return [file for file in files_in(folder) if is_image(file) and not file.name.endswith(OVERLAYS)]


def list_images(folder: Path) -> list[Path]:
    """In the order that people expect: 2 comes before 10."""
    files = images_in(folder)
    stems = {file.stem for file in files}
    for file in files_in(folder):
        if file.suffix.lower() in UNREADABLE and file.stem not in stems:
            raise InputError(f"{file} is in a format that cannot be read: save it as PNG or JPEG, or move it away")
    if not files:
        raise InputError(f"{folder} holds no image ({', '.join(sorted(IMAGES))})")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name.lower()), file))
