"""Which mask or drawing belongs to which frame."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from PIL import Image

from sofa_plugin.annotations.classes import plain
from sofa_plugin.annotations.drawings import Drawing, read_drawings
from sofa_plugin.annotations.masks import Mask
from sofa_plugin.media.footage import PICTURES, files_in
from surreal_native import InputError, SurrealWarning

type Annotation = Mask | Drawing

SUFFIXES = re.compile(f"({'|'.join(map(re.escape, PICTURES))})+$")
FEW_COLOURS = 48
WORDS = "(masks?|labels?|gt|seg|segmentation|ann)"
AFFIX = re.compile(f"^{WORDS}[ _.-]|[ _.-]{WORDS}$")


def stem_of(name: str) -> str:
    return SUFFIXES.sub("", plain(name))


def masks_among(pictures: Collection[Path]) -> list[Path]:
    """Those named after another picture: a_mask.png, or an a.png of few colours beside a.jpg."""
    stems = {stem_of(path.name) for path in pictures}
    photos = {stem_of(path.name) for path in pictures if path.suffix.lower() in (".jpg", ".jpeg")}

    def is_mask(path: Path) -> bool:
        stem = stem_of(path.name)
        if path.suffix.lower() == ".png" and stem in photos:
            with suppress(OSError), Image.open(path) as image:
                return image.convert("RGB").getcolors(FEW_COLOURS) is not None
        return bool(AFFIX.search(stem)) and AFFIX.sub("", stem) in stems

    return list(filter(is_mask, pictures))


def is_elsewhere(name: str, folder: Path) -> bool:
    """Whether a name with folders, as COCO has them, is that of a frame in a neighbouring folder."""
    parents, folder = PurePosixPath(name).parent.parts, folder.resolve()
    if not parents or folder.parts[-len(parents) :] == parents:
        return False
    others = [above / name for above in [folder, *folder.parents][: len(parents) + 2]]
    return any(other.is_file() and other.parent.resolve() != folder for other in others)


def of_video(found: list[tuple[str, Annotation]], video: Path) -> list[tuple[str, Annotation]]:
    """Where several videos' masks share a folder, their names tell whose they are."""
    owners: dict[str, list[tuple[str, Annotation]]] = {}
    for name, annotation in found:
        if match := re.fullmatch(r"(.*?)[ _.-]*\d+\D*", AFFIX.sub("", stem_of(PurePosixPath(name).name))):
            owners.setdefault(match[1], []).append((name, annotation))
        else:
            warnings.warn(f"{annotation.path} is left out: {name} has no frame's number", SurrealWarning, stacklevel=1)

    def named_after(file: Path) -> list[str]:
        word = re.compile(rf"(?<![^\W_]){re.escape(plain(file.stem))}(?![^\W_])")
        return [plain(file.stem)] if plain(file.stem) in owners else list(filter(word.search, owners))

    own = named_after(video)
    others = (file for file in files_in(video.parent) if file.suffix == video.suffix)
    if not own and (len(owners.keys() - {""}) > 1 or any(map(named_after, others))):
        raise InputError(
            f"the masks in {found[0][1].path.parent} are named for {', '.join(map(repr, owners))},"
            f" not for {video.name}: start their names with the video's, or give it a folder of its own"
        )
    return [entry for owner in own or owners for entry in owners[owner]]


class Annotations:
    """Those in a file or a folder. A video's frames are known by the last number in a name, counted from 0."""

    def __init__(self, path: Path, frames: Collection[Path], video: Path | None) -> None:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        self.path, self._by_number = path, video is not None
        self._found: dict[str, list[Annotation]] = {}
        found = list(self._scan(frames))
        folder = (video or next(iter(frames))).parent
        for name, annotation in of_video(found, video) if video else found:
            if not is_elsewhere(name, folder):
                self._found.setdefault(self._key(PurePosixPath(name).name), []).append(annotation)

    def __len__(self) -> int:
        return len(self._found)

    def numbers(self) -> list[int]:
        return sorted(int(key) for key in self._found if key.isdecimal())

    def of(self, name: str) -> Annotation | None:
        found = self._found.get(self._key(name), [])
        found = [annotation for annotation in found if isinstance(annotation, Drawing)] or found
        if len(found) > 1 and found[0].path == found[1].path:
            raise InputError(
                f"{found[0].path} lists several frames named {name}: put them in the folders that it names"
            )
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
