"""Makes a data set: probe, plan, episodes, summaries."""

import json
import math
import os
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from sofa_plugin.config.arguments import command
from sofa_plugin.datasets import jobs
from sofa_plugin.datasets.digests import scene_digest, stages_digest
from sofa_plugin.datasets.folder import files_of, is_done, resumes, subfolders, summaries_of
from sofa_plugin.datasets.layout import MANIFEST, RUNS, VERSION, Layout
from sofa_plugin.datasets.plan import Episode, plan, wanted_phases
from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.datasets.sampling import Probe
from sofa_plugin.datasets.splits import in_order
from sofa_plugin.datasets.summaries import summarize
from sofa_plugin.datasets.twins import remove_twins
from sofa_plugin.errors import SceneError
from sofa_plugin.experiments.workers import Failure, Workers
from sofa_plugin.installation import own_version
from sofa_plugin.io.folder import OutputFolder
from sofa_plugin.io.json import plain, read_json, write_json
from sofa_plugin.io.metrics import OURS
from surreal_native import InputError, SurrealError, SurrealWarning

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
    failed: dict[int, str] = field(default_factory=dict)  # seed -> why its episode kept failing


type Watcher = Callable[[Outcome, Iterator[Any], int], Iterable[Any]]


@command
def make_dataset(
    folder: str | PathLike[str],
    recipe: Recipe | str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    estimate: bool = False,
    watch: Watcher = lambda planned, episodes, count: episodes,
    **entries: Any,
) -> Outcome:
    """Writes a data set, or what it still lacks if an earlier call was stopped, as `surreal dataset` does.

    Args:
        folder: the data set's.
        recipe: a `Recipe` or a TOML file.
        workers: how many processes; by default one a core.
        ray: the address of a Ray cluster to find them on.
        overwrite: whether a data set in the folder is replaced.
        estimate: only plans, and writes nothing.
        watch: gets the plan, the episodes as they end and their number, and passes those on; for a progress bar.
        **entries: those of a `Recipe`, on top of `recipe`.

    Returns:
        The `count` of frames planned, the `patients` in each split, an estimate of the `bytes_needed`, how many frames
        were `resumed`, the `frames` that the folder holds now, and why the episodes that `failed` did, by seed.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.make_dataset("out/organs", scene="organ", count=1, size=(64, 48), duration=0.2).frames
        1
    """
    recipe = Recipe.of(recipe, entries)
    layout = Layout(Path(folder).expanduser().absolute(), recipe.jpeg)
    with (
        OutputFolder(layout.folder) as output,
        Workers(workers, ray, min(recipe.patients or recipe.count, recipe.count)) as pool,
    ):
        probe = take_probe(pool, recipe)
        episodes = plan(recipe, probe.durations, probe.alike)
        writer = jobs.Writer(recipe, probe.table, layout)
        sizes = {stream: math.ceil(len(content) / BLOCK) * BLOCK for stream, content in writer.files(probe.sample)}
        manifest = describe(recipe, probe, episodes, list(sizes))
        earlier = read_json(layout.folder / MANIFEST)
        resuming = not overwrite and resumes(layout, earlier, manifest, refuse=not estimate)
        done = {episode.seed for episode in episodes if resuming and is_done(layout, episode, list(sizes))}
        if probe.sources["scene_digest"]:  # other episodes than the first may have meshes of their own
            digests = pool.map(partial(scene_digest, recipe), sorted(done))
            done = {seed for seed, digest in digests if next(layout.records([seed])).get("scene_digest") == digest}
        left = [episode for episode in episodes if episode.seed not in done]

        missing = sum(episode.count for episode in left)
        record = len(json.dumps(probe.sample.record, default=plain))
        needed = round(MARGIN * missing * (sum(sizes.values()) + 2 * record))  # COCO repeats the records
        present = recipe.count - missing
        outcome = Outcome(layout.folder, recipe.count, manifest["patients"], needed, present, present)
        if estimate:
            return outcome
        require_space(layout, needed, files_of(layout.folder, earlier, done))

        outdated = [*summaries_of(layout.folder, earlier), *files_of(layout.folder, earlier, done)]
        output.remove([*outdated, *(layout.episode(episode.seed) for episode in left)], subfolders(layout.folder))
        write_json(layout.folder / MANIFEST, manifest)
        (layout.folder / RUNS).mkdir(exist_ok=True)
        ended = watch(outcome, pool.map(writer, left), len(left))
        failures = dict(sorted((episode.seed, result) for episode, result in ended if isinstance(result, Failure)))
        outcome.failed = {seed: failure.reason for seed, failure in failures.items()}

        made = remove_twins(layout, [episode for episode in episodes if episode.seed not in failures], list(sizes))
        output.remove(files_of(layout.folder, manifest, but=made), subfolders(layout.folder))
        outcome.frames = sum(made.values())
        for split, seeds in manifest["splits"].items():
            outcome.patients[split] = min(outcome.patients[split], sum(made.get(seed) != 0 for seed in seeds))
        failed = {seed: type(failure.error).__name__ for seed, failure in failures.items()}  # messages may name files
        manifest |= {"finished": not failed, "frames": outcome.frames, "failed": failed}
        summarize(layout, recipe, probe.table, [episode for episode in episodes if made.get(episode.seed)], manifest)
        write_json(layout.folder / MANIFEST, manifest)
    return outcome


def take_probe(pool: Workers, recipe: Recipe) -> Probe:
    """In a worker too, so that this process needs no SOFA and outlives a scene that crashes."""
    ((_, probe),) = pool.map(jobs.probe, [recipe])
    if isinstance(probe, Failure):
        error = probe.error if isinstance(probe.error, SurrealError) else None
        raise error or SceneError(f"the scene fails with seed {recipe.seed}: {probe.reason}")
    if probe.alike and len(recipe.splits) > 1:
        message = "nothing differs between the episodes of this scene, so it is one patient, in one split"
        warnings.warn(message, SurrealWarning, stacklevel=3)
    return probe


def describe(recipe: Recipe, probe: Probe, episodes: Sequence[Episode], streams: Sequence[str]) -> dict[str, Any]:
    """The manifest, as JSON gives it back."""
    splits: dict[str, list[int]] = {name: [] for name in in_order({episode.split: 1 for episode in episodes})}
    for episode in episodes:
        splits[episode.split].append(episode.seed)
    patients = {split: 1 if probe.alike else len(seeds) for split, seeds in splits.items()}
    unfilled = [split for split in recipe.splits if split not in patients]
    if unfilled and sum(patients.values()) >= len(recipe.splits):
        message = f"none of these patients belongs to {' or '.join(unfilled)}: take more --patients"
        warnings.warn(message, SurrealWarning, stacklevel=3)
    phases = [probe.table.phases.get(phase, phase) for phase in wanted_phases(recipe, probe.durations) if phase]
    manifest = {
        "version": VERSION,
        "finished": False,
        "frames": 0,
        "failed": {},
        "recipe": recipe.to_json(),
        "streams": streams,
        "visibility_score": OURS,
        "table": asdict(probe.table),
        "phases": list(dict.fromkeys(phases)),
        **probe.sources,
        "surreal": own_version(),
        "splits": splits,
        "patients": patients,
    }
    if recipe.settings.get("stages"):
        manifest["stages_digest"] = stages_digest(recipe)
    return dict(json.loads(json.dumps(manifest, default=plain)))


def require_space(layout: Layout, needed: int, doomed: Iterable[Path]) -> None:
    free = shutil.disk_usage(layout.folder).free
    if needed > free and needed > free + sum(map(os.path.getsize, doomed)):
        raise InputError(
            f"this needs about {needed / 1e9:.1f} GB, and {layout.folder} has {free / 1e9:.1f} GB free: "
            "try --jpeg, --save none, or a smaller --count or --size"
        )
