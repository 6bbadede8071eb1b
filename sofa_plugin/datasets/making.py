"""Makes a data set: probe, plan, runs, summaries."""

import csv
import json
import os
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from sofa_plugin.datasets import coco, jobs, report, yolo
from sofa_plugin.datasets.digests import scene_digest
from sofa_plugin.datasets.folder import files_of, is_done, read_manifest, resumes, subfolders, summaries_of
from sofa_plugin.datasets.layout import COCO, FRAMES, MANIFEST, REPORT, RUNS, VERSION, YOLO, Layout
from sofa_plugin.datasets.plan import Run, plan, wanted_phases
from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.datasets.sampling import Probe
from sofa_plugin.datasets.splits import in_order
from sofa_plugin.datasets.twins import remove_twins
from sofa_plugin.errors import SceneError
from sofa_plugin.experiments.workers import Failure, Workers
from sofa_plugin.installation import own_version
from sofa_plugin.io.folder import OutputFolder
from sofa_plugin.io.json import plain, write_json
from sofa_plugin.io.metrics import PARTS, as_text
from surreal_native import InputError, SurrealError, SurrealWarning, replacing

BLOCK = 4096  # a file takes whole blocks of the disk
MARGIN = 1.1  # on the estimate, as later frames show more than the first


@dataclass
class Outcome:
    """What is planned, and then how it went."""

    folder: Path
    count: int
    patients: dict[str, int]  # of each split
    bytes_needed: int  # an estimate, for the frames that are still to make
    resumed: int  # frames that an earlier call made
    frames: int = 0  # that the folder holds
    failed: dict[int, str] = field(default_factory=dict)  # seed -> why its run kept failing


type Watcher = Callable[[Outcome, Iterator[Any], int], Iterable[Any]]


def make_dataset(
    folder: str | PathLike[str],
    recipe: Recipe | str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    estimate: bool = False,
    watch: Watcher = lambda planned, runs, count: runs,
    **entries: Any,
) -> Outcome:
    """Writes a data set, or what it still lacks if an earlier call was stopped.

    Args:
        recipe: a Recipe or a TOML file. `entries` change it, or make one.
        workers, ray: how many processes, and the address of a Ray cluster to find them on.
        overwrite: whether a data set in the folder is replaced.
        estimate: only plans, and writes nothing.
        watch: gets the plan, the runs as they end and their number, and passes the runs on; for a progress bar.
    """
    recipe = Recipe.of(recipe, entries)
    layout = Layout(Path(folder).expanduser().absolute(), recipe.jpeg)
    with (
        OutputFolder(layout.folder) as output,
        Workers(workers, ray, min(recipe.patients or recipe.count, recipe.count)) as pool,
    ):
        probe = take_probe(pool, recipe)
        runs, writer = plan(recipe, probe.durations, probe.alike), jobs.Writer(recipe, probe.table, layout)
        sizes = {stream: -(-len(content) // BLOCK) * BLOCK for stream, content in writer.files(probe.sample)}
        manifest = describe(recipe, probe, runs, list(sizes))
        earlier = read_manifest(layout.folder)
        resuming = not overwrite and resumes(layout, earlier, manifest, refuse=not estimate)
        done = {run.seed for run in runs if resuming and is_done(layout, run, list(sizes))}
        if probe.sources["scene_digest"]:  # other patients than the first may have meshes of their own
            digests = pool.map(partial(scene_digest, recipe), sorted(done))
            done = {seed for seed, digest in digests if next(layout.records([seed])).get("scene_digest") == digest}
        left = [run for run in runs if run.seed not in done]

        missing, record = sum(run.count for run in left), len(json.dumps(probe.sample.record, default=plain))
        needed = round(MARGIN * missing * (sum(sizes.values()) + 2 * record))  # COCO repeats the records
        patients = manifest["patients"]
        unfilled = [split for split in recipe.splits if split not in patients]
        if unfilled and sum(patients.values()) >= len(recipe.splits):
            message = f"none of these patients belongs to {' or '.join(unfilled)}: take more --patients"
            warnings.warn(message, SurrealWarning, stacklevel=2)
        outcome = Outcome(layout.folder, recipe.count, patients, needed, recipe.count - missing, recipe.count - missing)
        if estimate:
            return outcome
        require_space(layout, needed, files_of(layout.folder, earlier, done))

        outdated = [*summaries_of(layout.folder, earlier), *files_of(layout.folder, earlier, done)]
        output.remove([*outdated, *(layout.run(run.seed) for run in left)], subfolders(layout.folder))
        write_json(layout.folder / MANIFEST, manifest)
        (layout.folder / RUNS).mkdir(exist_ok=True)
        for run, result in watch(outcome, pool.map(writer, left), len(left)):
            if isinstance(result, Failure):
                outcome.failed[run.seed] = result.reason
                manifest["failed"][run.seed] = type(result.error).__name__  # its message may name files
            else:
                done.add(run.seed)
                outcome.frames += run.count
        outcome.failed = dict(sorted(outcome.failed.items()))
        made = [run for run in runs if run.seed in done]
        lost = remove_twins(layout, made, list(sizes))
        if lost:
            outcome.frames -= sum(lost.values())
            message = f"{sum(lost.values())} frames are left out, as another split shows the very same"
            warnings.warn(f"{message}: let the seed change the scene's shapes", SurrealWarning, stacklevel=2)
        output.remove(files_of(layout.folder, manifest, done), subfolders(layout.folder))
        failed = dict(sorted(manifest["failed"].items()))
        manifest |= {"finished": not failed, "frames": outcome.frames, "failed": failed}
        emptied = {run.seed for run in made if lost.get(run.seed) == run.count}
        for split, seeds in manifest["splits"].items():
            patients[split] = min(patients[split], len({*seeds} - emptied))
        summarize(layout, recipe, probe, [run for run in made if run.seed not in emptied], manifest)
        write_json(layout.folder / MANIFEST, manifest)
    return outcome


def take_probe(pool: Workers, recipe: Recipe) -> Probe:
    """In a worker too, so that this process needs no SOFA and outlives a scene that crashes."""
    ((_, probe),) = pool.map(jobs.probe, [recipe])
    if isinstance(probe, Failure):
        error = probe.error if isinstance(probe.error, SurrealError) else None
        raise error or SceneError(f"the scene fails with seed {recipe.seed}: {probe.reason}")
    if probe.alike and len(recipe.splits) > 1:
        message = "the scene takes no seed and no argument varies over a range, so it is one patient, in one split"
        warnings.warn(message, SurrealWarning, stacklevel=3)
    return probe


def describe(recipe: Recipe, probe: Probe, runs: Sequence[Run], streams: Sequence[str]) -> dict[str, Any]:
    """The manifest, as JSON gives it back."""
    splits: dict[str, list[int]] = {name: [] for name in in_order({run.split: 1 for run in runs})}
    for run in runs:
        splits[run.split].append(run.seed)
    phases = [probe.table.phases.get(phase, phase) for phase in wanted_phases(recipe, probe.durations) if phase]
    manifest = {
        "version": VERSION,
        "finished": False,
        "frames": 0,
        "failed": {},
        "recipe": recipe.to_json(),
        "streams": streams,
        "table": asdict(probe.table),
        "phases": list(dict.fromkeys(phases)),
        **probe.sources,
        "surreal": own_version(),
        "splits": splits,
        "patients": {split: 1 if probe.alike else len(seeds) for split, seeds in splits.items()},
    }
    return dict(json.loads(json.dumps(manifest, default=plain)))


def require_space(layout: Layout, needed: int, doomed: Iterable[Path]) -> None:
    free = shutil.disk_usage(layout.folder).free
    if needed > free and needed > free + sum(map(os.path.getsize, doomed)):
        raise InputError(
            f"this needs about {needed / 1e9:.1f} GB, and {layout.folder} has {free / 1e9:.1f} GB free: "
            "try --jpeg, --save none, or a smaller --count or --size"
        )


def summarize(layout: Layout, recipe: Recipe, probe: Probe, runs: Sequence[Run], manifest: dict[str, Any]) -> None:
    splits = {name: [run.seed for run in runs if run.split == name] for name in manifest["splits"]}
    splits = {name: own for name, own in splits.items() if own}
    seeds = [run.seed for run in runs]
    if "coco" in recipe.export:
        (layout.folder / COCO).mkdir(exist_ok=True)
        for split, own in splits.items():
            coco.write(layout.folder / COCO / f"{split}.json", layout, own, probe.table, manifest["style_credit"])
    if "yolo" in recipe.export:
        with replacing(layout.folder / YOLO) as hidden:
            hidden.write_text(yolo.description(list(probe.table.classes), splits), "utf-8")
    with replacing(layout.folder / FRAMES) as hidden, hidden.open("w", encoding="utf-8", newline="") as file:
        table, columns = csv.writer(file, lineterminator="\n"), ["split", "seed", "frame", "time", "phase", *PARTS]
        table.writerow(["image", *columns, *map(as_text, recipe.vary)])
        for record in layout.records(seeds):
            cells = [*(record[name] for name in columns), *(record["varied"][name] for name in recipe.vary)]
            table.writerow(
                [layout.relative("image", record), *(as_text(x) if isinstance(x, str) else x for x in cells)]
            )
    report.write(layout.folder / REPORT, layout, seeds, probe.table, manifest)
