"""Doing a practice attempt again."""

import warnings
from collections.abc import Mapping
from os import PathLike
from typing import Any

from sofa_plugin.config import Settings
from sofa_plugin.config.arguments import command
from sofa_plugin.config.privacy import WITHHELD, public_scene
from sofa_plugin.io.listing import as_path
from sofa_plugin.procedures.attempts import Attempt
from sofa_plugin.procedures.debrief import SIZE, Debrief
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec, Source
from surreal_native import InputError, Progress, SurrealWarning


def run_of(attempt: Attempt, scene: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options with which an attempt was made. Its scene may be a program, so the user has to name that."""
    if attempt.scene not in (scene, public_scene(scene)):
        own = "a scene of your own" if attempt.scene == WITHHELD else f"the scene {attempt.scene}"
        raise InputError(f"the attempt was made in {own}, not {scene}: name that one")
    run: dict[str, Any] = {"seed": attempt.seed, "fps": attempt.fps, "dt": None}
    arguments = dict(given.get("arguments") or {})
    withheld = {name for name, value in attempt.arguments.items() if WITHHELD in repr(value)}
    if arguments.keys() - withheld or any(given.get(name, value) != value for name, value in run.items()):
        raise InputError("an attempt has its own --set, --seed, --fps and --dt: leave them out")
    if missing := sorted(withheld - arguments.keys()):
        raise InputError(f"an attempt holds no text that may name a file: give it again, with --set {missing[0]}=...")
    return run | {"arguments": attempt.arguments | arguments}


@command
def debrief(
    attempt: str | PathLike[str],
    scene: SceneSpec = "cataract",
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Replays an attempt, and writes its debrief page beside it, as `surreal debrief` does.

    Args:
        attempt: its file.
        scene: the scene that it was made in.
        overwrite: whether an earlier page of this attempt is replaced.
        progress: wraps the loop over the frames, as `tqdm.tqdm` does.
        **options: for `Simulation`, such as the `style` or the `size` of the images.

    Returns:
        The path of the `page`, and the replay's `score` sheet.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.debrief("out/live/attempt-001.json")["page"]  # doctest: +SKIP
    """
    path = as_path(attempt)
    saved, page = Attempt.load(path), path.with_suffix(".html")
    if page.exists() and not overwrite:
        raise InputError(f"{page} exists: open it, or replace it with --overwrite")
    options = {"size": SIZE} | options | run_of(saved, Source.find(scene).name, options)
    with Simulation(scene, **Settings.parsed(options)) as simulation:
        saved.replay(simulation)
        notes, steps = Debrief(), range(saved.frames - 1)
        for _ in progress(steps, "replaying", len(steps)) if progress else steps:
            simulation.step()
            notes.note(simulation.procedure.score_sheet(), simulation.draw)
        sheet = simulation.procedure.score_sheet()
        doubt = saved.doubt(sheet)
        notes.write(path, saved, sheet, simulation.draw(), doubt)
    if doubt:
        warnings.warn(f"{path}: {doubt}", SurrealWarning, stacklevel=2)
    return {"page": str(page), "score": sheet}
