"""Scoring how visible the field is in images and videos."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.config.arguments import command
from sofa_plugin.config.schema import require_among
from sofa_plugin.io.listing import AnyPath
from sofa_plugin.io.metrics import OURS, SCORES, Score, as_text, metrics_columns, metrics_row
from sofa_plugin.processing.report import REPORT, Report, mean_of
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sequences import ImageSequence, InputFrame, numbered, tracked

BY_CLASS = "classes.csv"


@command
def score_visibility(
    input: AnyPath,
    out: AnyPath | None = None,
    *,
    score: str | None = None,
    by_class: bool = False,
    keep_names: bool = False,
    overwrite: bool = False,
    backend: sn.Backend = "auto",
    progress: sn.Progress | None = None,
) -> dict[str, Any]:
    """Scores how visible the field is in images or a video, as `surreal visibility` does.

    For an array in memory, use `surreal_native.visibility`.

    Args:
        input: an image, a folder of images, a video, or a recording, which is scored by its frames as they were before
            the video's compression.
        out: a folder for each frame's score in `metrics.csv`, and a plot over time. Without it, nothing is written.
        score: "surreal", or "luo2018" for the paper's formula. By default ours, or the one that a recording holds.
        by_class: also score each class, into `classes.csv`. It needs a recording that saved labels and stylized.
        keep_names: name the rows as the input's files, which may be named after patients, and not by number.
        overwrite: replace earlier results in the folder.
        backend: auto, cuda, cpu or python.
        progress: shows the progress, as `tqdm.tqdm` does.

    Returns:
        The number of `frames`, their mean `visibility` (with the fields of `Visibility`), the same for each of the
        `classes`, which `score` that is, and the `files` written.

    Example:
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> Image.new("RGB", (64, 48), "black").save("dark.png")
        >>> sofa_plugin.score_visibility("dark.png")["visibility"]["score"]
        0.0
    """
    sequence = ImageSequence(input)
    recording = sequence.recording
    if by_class and (recording is None or not {"labels", "stylized"} <= {*recording.saved}):
        raise sn.InputError(f"--by-class needs a recording made with --save labels,stylized, and {input} is none")
    score = score or (recording.visibility_score if recording and not by_class else OURS)
    require_among("score", [score], SCORES)
    if by_class and score != OURS:
        raise sn.InputError(f"--by-class gives the score {OURS}, got {score}")
    report = Report()
    class_scores: list[dict[str, sn.Visibility]] = []
    rows: list[list[object]] = []
    with Results("visibility", out, [*REPORT, BY_CLASS], [input], overwrite) if out else nullcontext() as results:
        for frame, seen in tracked(scored(sequence, score, backend), "scoring", sequence.count, progress):
            report.add(frame.named(keep_names), seen)
            if by_class and recording:
                classes = {label.id: label.class_name for label in recording.labels}
                scores = sn.visibility_by_class(frame.image, recording[frame.index].labels, classes, backend=backend)
                class_scores.append(scores)
                rows += [[frame.index, as_text(name), *metrics_row(frame.time, x, None)] for name, x in scores.items()]
        curves = {name: [scores.get(name) for scores in class_scores] for name in sorted(set().union(*class_scores))}
        if results:
            report.write(results, curves)
            if by_class:
                results.write_table(BY_CLASS, ["frame", "class", *metrics_columns(False)], rows)
    return report.summary(results) | {"score": score, "classes": {x: mean_of(curve) for x, curve in curves.items()}}


def scored(sequence: ImageSequence, score: str, backend: sn.Backend) -> Iterator[tuple[InputFrame, Score]]:
    """A recording's video has lost its grain and fine edges, but its table has the scores of the frames themselves."""
    if sequence.recording and sequence.video and sequence.recording.visibility_score == score:
        unread = np.empty((0, 0, 3), np.uint8)
        return ((InputFrame(x.index, numbered(x.index), x.time, unread), x.visibility) for x in sequence.recording)
    formula = sn.visibility if score == OURS else sn.luo_visibility
    return ((frame, formula(frame.image, backend=backend)) for frame in sequence)
