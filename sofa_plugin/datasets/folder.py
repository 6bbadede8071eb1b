"""A data set's folder: whether work there can go on, which runs are done, and which files are ours."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from sofa_plugin.datasets.layout import COCO, FOLDERS, FRAMES, MANIFEST, REPORT, RUNS, YOLO, Layout
from sofa_plugin.datasets.plan import Run
from sofa_plugin.recording.folder import remove_if_empty
from surreal_native import InputError

PROGRESS = ("finished", "frames", "failed")  # the manifest's entries that change as the work goes on


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty if there is none, or it is damaged."""
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return {}


def summaries(folder: Path, splits: Collection[str]) -> list[Path]:
    """The files that are made from all runs, at the end."""
    coco = [path for path in folder.glob(f"{COCO}/*.json") if path.stem in splits]
    return [path for path in (folder / FRAMES, folder / REPORT, folder / YOLO, *coco) if path.exists()]


def resumes(layout: Layout, manifest: Mapping[str, Any], overwrite: bool) -> bool:
    """Whether the folder holds this very data set, or a part of it. Anything else in its way is refused."""
    folder, earlier = layout.folder, read_manifest(layout.folder)
    if overwrite:
        return False
    if earlier:
        ours, theirs = ({**x.get("recipe", {}), **x, "recipe": None} for x in (manifest, earlier))
        for name in (name for name in ours if name not in PROGRESS and ours[name] != theirs.get(name)):
            raise InputError(
                f"{folder} holds a data set whose {name} differs: "
                "choose another folder with --out, or replace it with --overwrite"
            )
        return True
    for name in (MANIFEST, FRAMES, REPORT, YOLO, RUNS, COCO, *FOLDERS.values()):
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists: choose another folder with --out, or go on with --overwrite")
    return False


def is_done(layout: Layout, run: Run, streams: Sequence[str]) -> bool:
    try:
        records = list(layout.records([run.seed]))
        present = all(layout.picture(stream, record).stat().st_size for record in records for stream in streams)
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return False
    return present and len(records) == run.count


def sweep_up(layout: Layout, keep: Collection[int]) -> None:
    """Removes the files of all runs but these, the summaries, and what a killed worker left. Nothing else."""
    folder, splits = layout.folder, read_manifest(layout.folder).get("splits")
    for path in summaries(folder, splits if isinstance(splits, dict) else ()):
        path.unlink()
    for path in folder.glob(f"{RUNS}/*.jsonl"):
        if path.stem.isdecimal() and int(path.stem) not in keep:
            path.unlink()
    for path in layout.frame_files():
        if int(path.name.partition("_")[0]) not in keep:
            path.unlink()
    inner = [path for name in FOLDERS.values() for path in [*folder.glob(f"{name}/*/"), folder / name]]
    for place in (*inner, folder / RUNS, folder / COCO):
        for path in place.glob(".*.partial"):
            path.unlink(missing_ok=True)
        remove_if_empty(place)
    for path in folder.glob(".*.partial"):
        path.unlink()
