"""Which mask or drawing belongs to which frame."""

import re
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path

from sofa_plugin.annotations.classes import plain
from sofa_plugin.annotations.drawings import Drawing, read_drawings
from sofa_plugin.annotations.masks import Mask
from sofa_plugin.media.footage import PICTURES, files_in
from surreal_native import InputError, SurrealWarning

Annotation = Mask | Drawing

SUFFIXES = re.compile(f"({'|'.join(map(re.escape, PICTURES))})+$")
WORDS = "(masks?|labels?|gt|seg|segmentation|ann)"
AFFIX = re.compile(f"^{WORDS}[ _.-]|[ _.-]{WORDS}$")


def stem_of(name: str) -> str:
    return SUFFIXES.sub("", plain(name))


def masks_among(pictures: Collection[Path]) -> list[Path]:
    """Those named after another picture in the same folder, as a_mask.png is."""
    stems = {stem_of(path.name) for path in pictures}
    return [path for path in pictures if AFFIX.search(stem := stem_of(path.name)) and AFFIX.sub("", stem) in stems]


class Annotations:
    """Those in a file or a folder. A video's frames are known by the last number in a name, counted from 0."""

    def __init__(self, path: Path, frames: Collection[Path], by_number: bool) -> None:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        self.path, self._by_number = path, by_number
        self._found: dict[str, list[Annotation]] = {}
        for name, annotation in self._scan(frames):
            self._found.setdefault(self._key(name), []).append(annotation)

    def __len__(self) -> int:
        return len(self._found)

    def numbers(self) -> list[int]:
        return sorted(int(key) for key in self._found if key.isdecimal())

    def of(self, name: str) -> Annotation | None:
        found = self._found.get(self._key(name), [])
        found = [annotation for annotation in found if isinstance(annotation, Drawing)] or found
        if len(found) > 1:
            raise InputError(f"{found[0].path} and {found[1].path} both annotate the frame {name}: remove one")
        return found[0] if found else None

    def _key(self, name: str) -> str:
        stem = AFFIX.sub("", stem_of(name))
        numbers = re.findall(r"\d+", stem) if self._by_number else []
        return str(int(numbers[-1])) if numbers else stem

    def _scan(self, frames: Collection[Path]) -> Iterator[tuple[str, Annotation]]:
        files = files_in(self.path) if self.path.is_dir() else [self.path]
        own, keys = {frame.resolve() for frame in frames}, {self._key(frame.name) for frame in frames}
        # One file for one picture needs no matching name.
        only = next(iter(frames)).name if len(frames) == 1 and not self.path.is_dir() else None
        for path in files:
            if path.suffix.lower() in PICTURES and path.resolve() not in own:
                yield only or path.name, Mask(path)
            elif path.suffix.lower() == ".json":
                try:
                    drawings = read_drawings(path)
                except InputError as error:
                    if path == self.path or self._key(path.stem) in keys:
                        raise
                    warnings.warn(f"{error}; it is left out", SurrealWarning, stacklevel=1)
                    continue
                yield from [(only, drawings[0][1])] if only and len(drawings) == 1 else drawings
