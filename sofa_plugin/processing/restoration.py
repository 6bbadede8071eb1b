"""Restoring the visibility of images and videos."""

import math
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.config.arguments import command
from sofa_plugin.io.images import write_image
from sofa_plugin.io.listing import AnyPath
from sofa_plugin.processing.report import REPORT, Report, SequenceWriter
from sofa_plugin.processing.results import Results, default_folder
from sofa_plugin.processing.sequences import ImageSequence, tracked

COMPARISON = "before_after.png"


@command
def restore(
    input: AnyPath,
    out: AnyPath | None = None,
    *,
    smoothing: float | None = None,
    keep_names: bool = False,
    overwrite: bool = False,
    backend: sn.Backend = "auto",
    progress: sn.Progress | None = None,
) -> dict[str, Any]:
    """Removes smoke and haze from images or video, and brightens what is dim, as `surreal restore` does.

    It writes `restored/` or `restored.mp4`, `before_after.png` of the frame that gained most, `metrics.csv` and, for
    several frames, `visibility.png`. For an array in memory, use `surreal_native.restore`.

    Args:
        input: an image, a folder of images, a video, or a recording, whose stylized stream is read.
        out: the folder for the results; `out/INPUT-restored` by default.
        smoothing: how much is kept of past frames, from 0 to 1; by default 0.9 for videos and recordings, else 0.
        keep_names: name the results as the input's files, which may be named after patients, and not by number.
        overwrite: replace earlier results in the folder.
        backend: auto, cuda, cpu or python.
        progress: shows the progress, as `tqdm.tqdm` does.

    Returns:
        The number of `frames`, their mean `visibility` and `restored_visibility` (each with the fields of
        `Visibility`), and the `files` written.

    Example:
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> Image.radial_gradient("L").save("dim.png")
        >>> sofa_plugin.restore("dim.png", "result")["files"]
        ['result/before_after.png', 'result/metrics.csv', 'result/restored']
    """
    sequence = ImageSequence(input)
    restorer = sn.Restorer(sequence.smoothing if smoothing is None else smoothing, backend=backend)
    names = ["restored", "restored.mp4", COMPARISON, *REPORT]
    report = Report()
    best_gain = -math.inf
    with Results("restore", out or default_folder(input, "restored"), names, [input], overwrite) as results:
        writer = SequenceWriter(results, sequence, videos=bool(sequence.video), images=not sequence.video)
        for frame in tracked(sequence, "restoring", sequence.count, progress):
            frame = frame.named(keep_names)
            restored = restorer(frame.image)
            writer.write("restored", frame, restored)
            before, after = (sn.visibility(image, backend=backend) for image in (frame.image, restored))
            report.add(frame, before, after)
            if after.score - before.score > best_gain:
                best_gain = after.score - before.score
                compared = (frame.image, restored)
        write_image(results.path(COMPARISON), np.hstack(compared))
        report.write(results)
    return report.summary(results)
