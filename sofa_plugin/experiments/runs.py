"""Running one scene from start to end: into a recording, or for a list of its labels."""

import time
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.config import Settings
from sofa_plugin.config.arguments import command
from sofa_plugin.experiments.replays import run_of
from sofa_plugin.io.listing import as_path
from sofa_plugin.procedures.attempts import Attempt
from sofa_plugin.recording.recorder import Recorder
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec, Source
from surreal_native import Progress, SurrealWarning, as_whole_number


@command
def record(
    scene: SceneSpec = "cataract",
    out: str | PathLike[str] | None = None,
    *,
    frames: int | None = None,
    save: Sequence[str] = (),
    replay: str | PathLike[str] | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Runs a scene and writes it as a recording, as `surreal record` does.

    Args:
        scene: a bundled scene's name, a .scn or .py file, or a `createScene(root)` function.
        out: the recording's folder; by default out/SCENE.
        frames: how many; by default the whole procedure, or 180.
        save: the streams to keep as an image a frame, beside the video.
        replay: the file of a practice attempt, which is done again.
        overwrite: whether an earlier recording in the folder is replaced.
        progress: wraps the loop over the frames, as `tqdm.tqdm` does.
        **options: for `Simulation`: the options of the run, and the settings, as values or as text.

    Returns:
        The `folder`, its `files`, the number of `frames`, their `duration` in simulated seconds, the mean `visibility`
        and `restored_visibility`, the `score` sheet of a finished procedure, and the `frames_per_second` achieved.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.record("organ", "out/organ", frames=3, size=(64, 48), save=["labels"])["files"][:3]
        ['stylized.mp4', 'preview.png', 'metrics.csv']
    """
    name = Source.find(scene).name
    folder = as_path(out or Path("out") / Path(replay or name).stem)
    attempt = Attempt.load(replay) if replay else None
    if attempt:
        options |= run_of(attempt, name, options)
    count = attempt.frames if attempt else None
    count = count if frames is None else as_whole_number("frames", frames, 1)
    with Simulation(scene, poses="poses" in save, **Settings.parsed(options)) as simulation:
        if attempt:
            attempt.replay(simulation)
        procedure, count = simulation.attachment.procedure, count or simulation.length
        start = time.perf_counter()
        visibility = restored = 0.0
        with Recorder(simulation, folder, save, overwrite) as recorder:
            made = simulation.frames_ahead(count)
            for frame in progress(made, "recording", count) if progress else made:
                recorder.write(frame)
                visibility += frame.visibility.score / count
                restored += (frame.restored_visibility or frame.visibility).score / count
    sheet = procedure.score_sheet() if procedure and (procedure.finished or attempt) else None
    if attempt and count == attempt.frames and (doubt := attempt.doubt(sheet or {})):
        warnings.warn(f"{replay}: {doubt}", SurrealWarning, stacklevel=2)
    return {
        "folder": str(folder),
        "frames": count,
        "duration": count / simulation.fps,
        "visibility": visibility,
        "restored_visibility": restored if simulation.settings.restore else None,
        "score": sheet,
        "files": recorder.main_files,
        "frames_per_second": count / (time.perf_counter() - start),
    }


def list_labels(scene: SceneSpec = "cataract", **options: Any) -> dict[str, Any]:
    """Finds a scene's labels, as `surreal labels` does.

    Args:
        scene: a bundled scene's name, a .scn or .py file, or a `createScene(root)` function.
        **options: for `Simulation`: the options of the run, and the settings, as values or as text.

    Returns:
        Under `labels`, each one's `id`, `name` (its path), `class`, `pixels` in the first frame, and `see_through`.

    Example:
        >>> import sofa_plugin
        >>> [label["class"] for label in sofa_plugin.list_labels("organ", size=(64, 48))["labels"][:2]]
        ['liver', 'gallbladder']
    """
    with Simulation(scene, **Settings.parsed(options)) as simulation:
        frame = simulation.draw()
    pixels = np.bincount(frame.labels.ravel(), minlength=len(frame.legend) + 1).tolist()
    return {"labels": [x.to_json() | {"pixels": pixels[x.id], "see_through": x.see_through} for x in frame.legend]}
