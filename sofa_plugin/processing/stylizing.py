"""Giving a style to images, a video or an earlier recording."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

import surreal_native as sn
from sofa_plugin.config import Settings
from sofa_plugin.config.arguments import command
from sofa_plugin.config.schema import require_among
from sofa_plugin.config.streams import RIGHT, with_right
from sofa_plugin.frames import Capture, Label
from sofa_plugin.io.annotations.classes import as_known, plain
from sofa_plugin.io.annotations.tables import Tables, as_tables
from sofa_plugin.io.colours import preview
from sofa_plugin.io.images import write_image
from sofa_plugin.io.listing import AnyPath, as_path, as_paths
from sofa_plugin.pipeline.pipeline import Pipeline
from sofa_plugin.processing import restyling
from sofa_plugin.processing.examples import Examples
from sofa_plugin.processing.report import REPORT, Report, SequenceWriter
from sofa_plugin.processing.results import Results, default_folder
from sofa_plugin.processing.sequences import InputFrame, tracked
from sofa_plugin.recording.layout import PREVIEW
from sofa_plugin.recording.reader import RecordedFrame, Recording
from surreal_native.backend.classes import WHOLE
from surreal_native.style.model import as_style

STREAMS = with_right(["stylized", "restored"], stereo=True)
FILES = [*STREAMS, *(f"{stream}.mp4" for stream in STREAMS), PREVIEW, *REPORT]
SETTINGS = [*Settings.names(appearance=True), "encoder", "backend"]


@command
def stylize(
    input: AnyPath,
    out: AnyPath | None = None,
    *,
    masks: AnyPath | Sequence[AnyPath] = (),
    classes: Tables = (),
    no_masks: bool = False,
    pictures: bool = False,
    keep_names: bool = False,
    overwrite: bool = False,
    progress: sn.Progress | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Gives a style to images, a video or an earlier recording, as `surreal stylize` does. It needs no SOFA.

    It writes `stylized/` or `stylized.mp4`, `preview.png`, `metrics.csv` and, for several frames, `visibility.png`.
    A recording gets the frames that it would have had with these settings on top of its own. For an array in memory,
    use `surreal_native.Stylizer`.

    Args:
        input: an image, a folder of images, a video, or a recording that saved raw and labels.
        out: the folder for the results; `out/INPUT-stylized` by default.
        masks: a mask, a folder of masks or of LabelMe files, or a COCO file. The usual layouts need none named.
        classes: what the masks' values stand for: a mapping such as `{1: "iris"}`, a CSV or JSON file, a preset, or a
            list of those. For a recording's own labels, it maps paths to classes, as the setting does.
        no_masks: style each frame as a whole.
        pictures: also keep an image for each frame of a video or a recording.
        keep_names: name the results as the input's files, which may be named after patients, and not by number.
        overwrite: replace earlier results in the folder.
        progress: shows the progress, as `tqdm.tqdm` does.
        **settings: those of `Settings` that decide the pixels, such as `style`, `alpha` and `optics`; and `backend`,
            `encoder` and `stages`. A recording that was made with stages of your own needs them again, or `stages=[]`.
            Stages get a recording's camera, and its depth if that was saved. Otherwise using the depth is an error.

    Returns:
        The number of `frames`, the mean `visibility` of the stylized ones (with the fields of `Visibility`), their
        `restored_visibility` or None, and the `files` written.

    Example:
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> Image.radial_gradient("L").save("render.png")
        >>> sofa_plugin.stylize("render.png", "result", alpha=0.5)["files"]
        ['result/metrics.csv', 'result/preview.png', 'result/stylized']
    """
    require_among("setting", settings, SETTINGS)
    recording = Recording.find(as_path(input))
    own_labels = recording is not None and not (no_masks or masks)
    if own_labels and classes:
        settings["classes"] = classes if isinstance(classes, Mapping) else ",".join(as_tables(classes))
    settings = Settings.parsed(settings)
    views = open_views(input, recording, own_labels, masks, classes, no_masks)
    examples = views[""]
    sequence = examples.sources[0].sequence

    if recording is None:
        timeline = {0: Settings(smoothing=sequence.smoothing).updated(**settings)}
    else:
        timeline = restyling.settings_by_frame(recording, settings)
    timeline = {index: with_known_classes(x, examples) for index, x in timeline.items()}
    legends = restyling.labels_by_frame(recording, timeline) if recording and own_labels else {}
    transparency_known = recording and own_labels and "label_changes" in recording.manifest
    aperture = any(x.optics and x.optics.aperture for x in timeline.values())
    if aperture and not (recording and "depth" in recording.saved):
        raise sn.InputError("an aperture needs a recording made with --save depth: pass --optics aperture=0")
    shallow = any(map(has_clinic_aperture, timeline.values()))
    if shallow and not (recording and "depth" in recording.saved):
        message = "the clinic's depth of field is left out, as that needs a recording made with --save depth"
        warnings.warn(message, sn.SurrealWarning, stacklevel=2)
        timeline = {index: x.updated(optics={"aperture": 0}) for index, x in timeline.items()}
    with_geometry = aperture or shallow or bool(settings.get("stages"))
    frames = zip(*(captures(view, side, own_labels, with_geometry) for side, view in views.items()))

    pipeline = Pipeline(timeline[0])
    report = Report()
    folder = out or default_folder(input, "stylized")
    moving = sequence.fps is not None
    last_time = 0.0
    with Results("stylize", folder, FILES, [input, *as_paths(masks)], overwrite) as results:
        writer = SequenceWriter(results, sequence, videos=moving, images=pictures or not moving)
        for (frame, capture), *right in tracked(frames, "stylizing", len(examples.picks), progress):
            frame = frame.named(keep_names)
            if frame.index in timeline or frame.index in legends:
                pipeline.configure(timeline.get(frame.index, pipeline.settings))
                labels = legends.get(frame.index) or labels_of(examples, pipeline)
                if not transparency_known:  # a class that the style lacks is reported only once it shows
                    labels = [replace(x, see_through=x.class_name not in pipeline.style.statistics) for x in labels]
            if not transparency_known:
                labels = [replace(x, see_through=x.see_through and x.id not in capture.labels) for x in labels]
            if capture.time < last_time:  # the scene was reset
                pipeline.reset()
            last_time = capture.time
            state = state_of(recording[frame.index]) if recording and pipeline.settings.stages else {}
            result = pipeline(capture, labels, *(other for _, other in right), **state)
            for side, view in zip(views, (result, result.right or result)):
                writer.write(f"stylized{side}", frame, view.stylized)
                if view.restored is not None:
                    writer.write(f"restored{side}", frame, view.restored)
            if frame.index == 0:
                write_image(results.path(PREVIEW), preview(result))
            report.add(frame, result.visibility, result.restored_visibility)
        report.write(results)
    return report.summary(results)


def has_clinic_aperture(settings: Settings) -> bool:
    clinic = as_style(settings.style).clinic
    return bool(clinic and "aperture" in settings.clinic_camera and "aperture" in clinic.camera)


def state_of(frame: RecordedFrame) -> dict[str, Any]:
    return {"phase": frame.phase, "instruments": frame.instruments, "events": frame.events}


def open_views(
    input: AnyPath, recording: Recording | None, own_labels: bool, masks: Any, classes: Tables, no_masks: bool
) -> dict[str, Examples]:
    """By how their streams' names end. A recording's own labels are no masks: they keep their ids."""
    sides = [""]
    if recording is not None:
        for stream in ("raw", "labels") if own_labels else ("raw",):
            if stream not in recording.saved:
                raise sn.InputError(f"{input} has no {stream} frames to restyle: record it with --save raw,labels")
        if f"raw{RIGHT}" in recording.saved:
            sides.append(RIGHT)
    tables = () if own_labels else classes
    views = {x: Examples(input, masks, tables, use_masks=not (own_labels or no_masks), stream=f"raw{x}") for x in sides}
    first, *others = views[""].sources
    if others:
        raise sn.InputError(f"{input} holds several sets of frames: name one, such as {first.sequence.path}")
    return views


class MissingDepth(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands for a depth that the input lacks, so that a stage which needs one fails instead of going wrong."""

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise sn.InputError("a stage uses the depth, which only a recording made with --save depth has")

    __array__ = __array_ufunc__ = __array_function__ = __getitem__ = __getattr__ = _refuse


def captures(
    examples: Examples, side: str, own_labels: bool, with_geometry: bool
) -> Iterator[tuple[InputFrame, Capture]]:
    """Depth and cameras are read only `with_geometry`: of the built-in stages, only an aperture needs any."""
    recording = examples.sources[0].sequence.recording
    times = recording.times() if recording else []
    for frame, mask in examples:
        size = frame.image.shape[:2]
        time = frame.index / 30 if frame.time is None else frame.time
        labels = np.ones(size, np.uint16) if mask is None else mask.astype(np.uint16)
        depth: Any = MissingDepth()
        camera = None
        if recording:
            time = times[frame.index]
            recorded = RecordedFrame(recording, frame.index, side)
            if own_labels:
                labels = recorded.labels
            if with_geometry:
                camera = recorded.camera
                depth = recorded.depth if "depth" in recording.saved else depth
        yield frame, Capture(time, frame.image, labels, depth, cast(Any, camera))


def with_known_classes(settings: Settings, examples: Examples) -> Settings:
    """Alpha names classes as freely as a class table does. One that only the masks have is unstyled at any strength."""
    if not isinstance(settings.alpha, Mapping):
        return settings
    style = as_style(settings.style)
    known = as_known([*settings.alpha, *settings.classes.values(), *style.classes])
    unstyled = {*examples.classes.values()} - {*map(plain, style.classes)}
    alpha = {plain(name): sn.as_number(f"alpha for {name}", x, 0, 1) for name, x in settings.alpha.items()}
    return replace(settings, style=style, alpha={known[name]: x for name, x in alpha.items() if name not in unstyled})


def labels_of(examples: Examples, pipeline: Pipeline) -> Sequence[Label]:
    optics = pipeline.settings.optics
    classes = examples.classes_among([*(optics.gain if optics else ()), *pipeline.style.classes])
    return [Label(value, name, name) for value, name in (classes or {1: WHOLE}).items()]
