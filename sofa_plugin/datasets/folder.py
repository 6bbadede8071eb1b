"""A data set's folder: whether work there can go on, which episodes are done, and which files are ours."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sofa_plugin.datasets.layout import COCO, FOLDERS, FRAMES, MANIFEST, REPORT, RUNS, YOLO, Layout
from sofa_plugin.datasets.plan import Episode
from surreal_native import InputError

PROGRESS = ("finished", "frames", "failed", "patients")  # the manifest's entries that change as the work goes on
DAMAGED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
DIGESTS = {
    "stages_digest": "code of a stage, or one of its attributes,",
    "settings": "list of settings",
    "scene_digest": "scene, or a file that it loads,",
    "sources_digest": "scene's code, or a file in its recipe,",
}


def summaries_of(folder: Path, manifest: Mapping[str, Any]) -> Iterator[Path]:
    """The files that this manifest's data set made from all episodes, at the end."""
    with suppress(*DAMAGED):
        export = manifest["recipe"]["export"]
        yield from (folder / FRAMES, folder / REPORT)
        if "yolo" in export:
            yield folder / YOLO
        if "coco" in export:
            yield from (path for path in folder.glob(f"{COCO}/*.json") if path.stem in manifest["splits"])


def files_of(folder: Path, manifest: Mapping[str, Any], but: Collection[int]) -> Iterator[Path]:
    """The records and images of this manifest's episodes, but for some seeds'."""
    with suppress(*DAMAGED):
        layout = Layout(folder, manifest["recipe"]["jpeg"])
        for split, own in manifest["splits"].items():
            seeds = {int(seed) for seed in own} - {*but}
            yield from filter(Path.exists, map(layout.episode, seeds))
            for stream in manifest["streams"] if seeds else ():
                yield from layout.frame_files(stream, split, seeds)


def resumes(layout: Layout, earlier: Mapping[str, Any], manifest: Mapping[str, Any], refuse: bool) -> bool:
    """Whether the folder holds this very data set, or a part of it. `refuse` is for anything else in its way."""
    folder = layout.folder
    if isinstance(earlier.get("recipe"), dict):
        ours, theirs = ({**x["recipe"], **x, "recipe": None} for x in (manifest, earlier))
        differing = (name for name in ours if name not in PROGRESS and ours[name] != theirs.get(name))
        obstacles = [f"{folder} holds a data set whose {DIGESTS.get(name, name)} differs" for name in differing]
    else:
        names = (MANIFEST, FRAMES, REPORT, YOLO, RUNS, COCO, *FOLDERS.values())
        obstacles = [f"{folder / name} exists" for name in names if (folder / name).exists()]
    if obstacles and refuse:
        raise InputError(f"{obstacles[0]}: choose another folder with --out, or write over it with --overwrite")
    return bool(earlier) and not obstacles


def is_done(layout: Layout, episode: Episode, streams: Sequence[str]) -> bool:
    try:
        records = list(layout.records([episode.seed]))
        present = all(layout.image(stream, record).stat().st_size for record in records for stream in streams)
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return False
    return present and len(records) == episode.count


def subfolders(folder: Path) -> list[Path]:
    """Those that a data set may have made, the innermost first."""
    of_streams = [path for name in FOLDERS.values() for path in [*folder.glob(f"{name}/*/"), folder / name]]
    return [*of_streams, folder / RUNS, folder / COCO]
