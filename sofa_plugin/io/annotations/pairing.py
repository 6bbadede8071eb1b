"""Which mask or drawing belongs to which frame."""

import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from PIL import Image

from sofa_plugin.io.annotations.classes import plain
from sofa_plugin.io.annotations.drawings import Drawing, read_drawings
from sofa_plugin.io.annotations.masks import Mask
from sofa_plugin.io.images import require_header_size
from sofa_plugin.io.listing import IMAGES, JPEGS, OVERLAYS, files_in, is_image
from surreal_native import InputError, SurrealWarning

type Annotation = Mask | Drawing

SUFFIXES = re.compile(f"({'|'.join(map(re.escape, IMAGES))})+$")
FEW_COLOURS = 48
WORDS = "(masks?|labels?|gt|seg|segmentation|ann)"
ROLE = re.compile(f"{WORDS}|images?|imgs?|frames?|photos?|rgb|raw")
AFFIX = re.compile(f"^{WORDS}[ _.-]|[ _.-]{WORDS}$")
SEPARATOR = re.compile("[ _.-]")


def stem_of(name: str) -> str:
    return SUFFIXES.sub("", plain(name))


def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", stem_of(name)))


def core_of(name: str) -> tuple[str, ...]:
    """What img_001 and Mask1 have in common: their words and numbers, but for those that say what a file is."""
    return tuple(word for word in words_of(name) if not ROLE.fullmatch(word))


def numbers_of(name: str) -> tuple[str, ...]:
    return tuple(filter(str.isdecimal, words_of(name)))


def grouped[Key](names: Iterable[str], key: Callable[[str], Key]) -> dict[Key, list[str]]:
    groups: dict[Key, list[str]] = {}
    for name in names:
        groups.setdefault(key(name), []).append(name)
    return groups


def masks_among(images: Collection[Path]) -> list[Path]:
    """a_mask.png beside a.png, and mask_1.png beside img_1.png.

    With few colours, also a.png beside a.jpg, a_anything.png beside a.png, and one channel among colour photographs.
    """
    one_channel = {path for path in images if path.suffix.lower() not in JPEGS and has_one_channel(path)}
    worded = {path for path in images if any(re.fullmatch(WORDS, word) for word in words_of(path.name))}
    stems = {stem_of(path.name) for path in images}
    cores = {core_of(path.name) for path in images if path not in worded}
    photos = {stem_of(path.name) for path in images if path.suffix.lower() in (*JPEGS, ".avif", ".webp")}

    def is_mask(path: Path) -> bool:
        stem = stem_of(path.name)
        if path.suffix.lower() == ".png" and stem in photos:
            return has_few_colours(path)
        if AFFIX.search(stem) and AFFIX.sub("", stem) in stems:
            return True
        extends = any(stem[: match.start()] in stems for match in SEPARATOR.finditer(stem))
        if (extends or (path in one_channel and len(one_channel) < len(images))) and has_few_colours(path):
            return True
        return path in worded and bool(cores) and (core_of(path.name) in cores or has_few_colours(path))

    return list(filter(is_mask, images))


def has_one_channel(path: Path) -> bool:
    with suppress(OSError, SyntaxError, ValueError, Image.DecompressionBombError), Image.open(path) as image:
        return len(image.getbands()) == 1
    return False


def has_few_colours(path: Path) -> bool:
    require_header_size(path)
    with suppress(OSError), Image.open(path) as image:
        return image.convert("RGB").getcolors(FEW_COLOURS) is not None
    return False


def partners(frames: Collection[str], masks: Collection[str]) -> dict[str, str]:
    """The mask's name for each frame's that has one: the same, the same core, its numbers, or it and more words."""
    pairs = {name: name for name in frames if name in masks}
    for key in (core_of, numbers_of):
        taken = set(pairs.values())
        wanting = grouped((name for name in frames if name not in pairs), key)
        offered = grouped((name for name in masks if name not in taken), core_of)
        for core, names in wanting.items():
            if core and core in offered:
                if len(names) + len(offered[core]) > 2:
                    raise InputError(
                        f"it is not clear how the frames {', '.join(names)} pair with the masks"
                        f" {', '.join(offered[core])}: give each mask its frame's name"
                    )
                pairs[names[0]] = offered[core][0]
    taken = set(pairs.values())
    longer: dict[str, list[str]] = {}
    for name in (name for name in masks if name not in taken):
        for match in SEPARATOR.finditer(name):
            if not re.search(r"\d", name[match.start() :]):
                longer.setdefault(name[: match.start()], []).append(name)
    pairs |= {name: longer[name][0] for name in frames if name not in pairs and len(longer.get(name, ())) == 1}
    return pairs


def counted_apart(frames: Collection[str], masks: Collection[str]) -> dict[str, str]:
    """The pairs, if one side is numbered from 0 to n - 1 and the other from 1 to n, as ffmpeg numbers frames."""

    def by_number(names: Collection[str]) -> dict[int, str]:
        return {int(numbers[-1]): name for name in names if (numbers := re.findall(r"\d+", name))}

    ours, theirs = by_number(frames), by_number(masks)
    count = len(frames)
    if len(masks) != count or sorted([sorted(ours), sorted(theirs)]) != [[*range(count)], [*range(1, count + 1)]]:
        return {}
    return {ours[one]: theirs[other] for one, other in zip(sorted(ours), sorted(theirs))}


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
    """Those in a file or a folder. A video's frames are known by the last number in a name."""

    def __init__(self, path: Path, frames: Collection[Path], video: Path | None) -> None:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        self.path = path
        self._by_number = video is not None
        self._found: dict[str, list[Annotation]] = {}
        found = list(self._scan(frames))
        folder = (video or next(iter(frames))).parent
        for name, annotation in of_video(found, video) if video else found:
            if not is_elsewhere(name, folder):
                self._found.setdefault(self._key(PurePosixPath(name).name), []).append(annotation)
        names = dict.fromkeys(self._key(frame.name) for frame in frames)
        self._partners = counted_apart(names, self._found) or partners(names, self._found)

    def __len__(self) -> int:
        return len(self._found)

    def numbers(self) -> list[int]:
        return sorted(int(key) for key in self._found if key.isdecimal())

    def count_from(self, first: int) -> None:
        """Gives a video's first frame the annotation with this number."""
        self._partners = {str(number - first): str(number) for number in self.numbers()}

    def of(self, name: str) -> Annotation | None:
        key = self._partners.get(self._key(name))
        found = [] if key is None else self._found[key]
        found = [annotation for annotation in found if isinstance(annotation, Drawing)] or found
        if len(found) > 1 and found[0].path == found[1].path:
            advice = "put them in the folders that it names"
            raise InputError(f"{found[0].path} lists several frames named {name}: {advice}")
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
        # One file for one image needs no matching name.
        only = next(iter(frames)).name if len(frames) == 1 and not self.path.is_dir() else None
        for path in files:
            if is_image(path) and not path.name.endswith(OVERLAYS) and path.resolve() not in own:
                yield only or path.name, Mask(path)
            elif path.suffix.lower() == ".json":
                try:
                    drawings = read_drawings(path)
                except InputError as error:
                    if path == self.path or self._key(path.stem) in keys:
                        raise
                    warnings.warn(f"{error}; it is left out", SurrealWarning, stacklevel=1)
                    continue
                for name, drawing in drawings:
                    yield (only if only and len(drawings) == 1 else name), drawing
