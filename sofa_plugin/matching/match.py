"""From video of a clinic to a style that makes the simulator look like it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.config import Settings
from sofa_plugin.config.arguments import command
from sofa_plugin.config.schema import require_among
from sofa_plugin.io.annotations.tables import Tables
from sofa_plugin.io.listing import AnyPath
from sofa_plugin.matching.fitting import closeness, fit_colours, fit_statistics, measure_clinic
from sofa_plugin.matching.frames import read_surgeries
from sofa_plugin.matching.framing import fit_incision
from sofa_plugin.matching.laparoscopy import fit_scene, read_frames
from sofa_plugin.matching.report import report, scene_report
from sofa_plugin.processing.examples import Examples
from sofa_plugin.processing.results import claimed, require_free
from sofa_plugin.processing.styles import style_path
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.sources import SceneSpec

# By which factor an area may be off, and by how many levels a colour: before a doubt, and before a refusal.
DOUBTFUL, REFUSED = (1.25, 15), (2, 40)
SCENE_OPTIONS = ("data", "arguments", "camera", "host", "materials")
NO_HANDS = "Too few instruments were seen to tell where the surgeon sits. That is taken to be below the image."


@command
def match(
    inputs: AnyPath | Sequence[AnyPath],
    out: AnyPath | None = None,
    *,
    scene: SceneSpec | None = None,
    masks: AnyPath | Sequence[AnyPath] = (),
    classes: Tables = (),
    first_frame: int | None = None,
    credit: str = "",
    overwrite: bool = False,
    progress: sn.Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Fits a style, a microscope and a camera to video of cataract surgery, as `surreal match` does.

    With a `scene`, the video is of a laparoscopy, and the colours, the light and the camera are fitted for that scene.
    It writes the style, which holds only statistics, and beside it a report, which shows frames of the video.

    Args:
        inputs: one or more videos or folders of frames, each of one surgery. They need no labels.
        out: the style's file, or its folder; `out/clinic.style` by default.
        scene: any other than the cataract scene, as for `Simulation`.
        masks: for each input, its masks, as `fit_style` takes them. Then only frames with a mask are used.
        classes: what the masks' values stand for, as `fit_style` takes it.
        first_frame: the number that masks give a video's first frame, 0 or 1, where their numbers do not show it.
        credit: whose images these are, under which licence.
        overwrite: replace an earlier style and its report.
        progress: shows the progress, as `tqdm.tqdm` does.
        **options: for the `scene`: `data`, `arguments`, `camera`, `host` and `materials`.

    Returns:
        The paths of the `style` and the `report`; how many frames were `looked_at`, and in how many `eyes` were found;
        whether `masks` were used; the `clinic`'s ranges; for each of the `classes`, its real and matched area and
        colour; and `doubts`, a sentence for each thing that is far off or was guessed. With a `scene`, it has the
        two paths, `looked_at`, the `clinic`, and what was `measured` in the real and in the matched frames.

    Raises:
        InputError: if the video shows no eye, or the scene cannot be made to look like it. Nothing is written then.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.match("surgery.mp4", "clinic.style")["classes"]["iris"]  # doctest: +SKIP
    """
    path = style_path(out, "clinic")
    require_free([path, path.with_suffix(".html")], overwrite)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise sn.InputError(f"cannot write {path}, as {folder} is no folder that you may write to: change --out")
    host()  # says so if there is no SOFA, before the video is read
    require_among("option of a match", options, SCENE_OPTIONS)
    if scene not in (None, "cataract"):
        if masks or classes:
            raise sn.InputError("a scene is matched without masks: leave out --masks and --classes")
        frames = read_frames(Examples(inputs, (), (), use_masks=False, skipping="always"), progress)
        style, images, measured = fit_scene(scene, Settings.parsed(options), frames, credit)
        assert style.clinic
        summary = {"looked_at": len(frames), "clinic": style.clinic.to_json(), "measured": measured}
        return saved(style, scene_report(frames, images, summary), path, overwrite, summary)
    if options:
        raise sn.InputError(f"{next(iter(options))} is for a scene of your own: name that with --scene")
    examples = Examples(
        inputs, masks, classes, use_masks=bool(masks or classes), skipping="always", first_frame=first_frame
    )
    surgeries = read_surgeries(examples, progress)
    eyes = [surgery.eyes for surgery in surgeries]
    clinic = measure_clinic(eyes)
    found = fit_colours(fit_statistics(eyes, credit, progress), clinic, [x for own in eyes for x in own], progress)
    measures = closeness(found)
    if faults := misses(measures, *REFUSED):
        raise sn.InputError(f"the scene cannot be made to look like this video. {' '.join(faults)}")
    assert found.style.clinic
    result = {
        "looked_at": sum(surgery.looked_at for surgery in surgeries),
        "eyes": sum(surgery.found for surgery in surgeries),
        "masks": examples.labelled,
        "clinic": found.style.clinic.to_json(),
        "classes": measures,
        "doubts": misses(measures, *DOUBTFUL) + ([NO_HANDS] if any(fit_incision(x) is None for x in eyes) else []),
    }
    return saved(found.style, report(found, result), path, overwrite, result)


def saved(style: sn.Style, text: str, path: Path, overwrite: bool, result: Mapping[str, Any]) -> dict[str, Any]:
    page = path.with_suffix(".html")
    with claimed(path, overwrite), sn.replacing(page) as partial:
        partial.write_text(text, "utf-8")
        style.save(path)
    return {"style": str(path), "report": str(page), **result}


def misses(measures: Mapping[str, Mapping[str, Any]], factor: float, levels: float) -> list[str]:
    found = []
    for name in ("sclera", "iris", "pupil"):
        real, matched = measures[name]["real_area"], measures[name]["matched_area"]
        if not real / factor <= matched <= real * factor:
            found.append(f"The {name} takes {real:.0%} of the real frames, but {matched:.0%} of the matched ones.")
        elif (
            apart := abs(np.subtract(measures[name]["real_colour"], measures[name]["matched_colour"])).max()
        ) > levels:
            found.append(f"The colour of the {name} is {apart} levels off.")
    return found
