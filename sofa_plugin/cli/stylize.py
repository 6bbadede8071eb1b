"""surreal stylize"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

import surreal_native as sn
from sofa_plugin.cli import example_options, file_options, scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.config.settings import Settings
from sofa_plugin.config.streams import RIGHT, with_right
from sofa_plugin.frames.frame import Capture
from sofa_plugin.frames.labels import Label
from sofa_plugin.io.annotations.classes import plain
from sofa_plugin.io.images import preview, read_image, write_image
from sofa_plugin.pipeline.pipeline import Pipeline
from sofa_plugin.processing import restyling
from sofa_plugin.processing.examples import Examples
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sequences import Shot
from sofa_plugin.recording.layout import METRICS, PREVIEW
from sofa_plugin.recording.manifest import read_manifest
from sofa_plugin.recording.reader import Recording
from surreal_native.backend.arrays import as_number
from surreal_native.backend.classes import WHOLE

LOOK = (
    "style",
    "alpha",
    "weights",
    "depth",
    "smoothing",
    "photorealism",
    "optics",
    "degrade",
    "restore",
    "focus",
    "seed",
    "shrink",
)
STREAMS = with_right(["stylized", "restored"], stereo=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=f"{file_options.INPUT} made with --save raw,labels")
    example_options.add_arguments(parser, partly=False)
    scene_options.add_settings(parser, "settings (a recording's own are the default)", [*LOOK, "encoder"])
    parser.add_argument("--pictures", action="store_true", help="also keep an image a frame of a video or recording")
    file_options.add_arguments(parser, "the folder for the results (default: out/INPUT-stylized)")


def recorded_times(folder: Path) -> list[float]:
    """The simulation's, which start late in a live take."""
    try:
        return [frame.time for frame in Recording(folder)] if (folder / METRICS).is_file() else []
    except sn.InputError:
        raise sn.InputError(f"{folder / METRICS} has lost its frames' times: restore it, or remove it") from None


def settings_for(args: argparse.Namespace, examples: Examples, own_labels: bool) -> dict[int, Settings]:
    """From each of these frames on."""
    sequence, given = examples.sources[0].sequence, scene_options.given_settings(args) | {"backend": args.backend}
    if not sequence.manifest:
        return {0: respelled(Settings(smoothing=0.9 * sequence.continuous).updated(**given), examples)}
    if own_labels and args.classes:
        given["classes"] = Settings.parse("classes", ",".join(args.classes))
    stages = restyling.settings_by_frame(args.input, sequence.manifest, [*LOOK, "classes", "groups"], given)
    return {frame: respelled(settings, examples) for frame, settings in stages.items()}


def respelled(settings: Settings, examples: Examples) -> Settings:
    if not isinstance(settings.alpha, Mapping):
        return settings
    # Classes are spelled as freely as in a class table. One that only the masks have keeps its look at any strength.
    style = settings.style if isinstance(settings.style, sn.Style) else sn.Style.load(settings.style)
    spelling = {plain(name): name for name in [*settings.alpha, *settings.classes.values(), *style.classes]}
    unstyled = {*(examples.classes or {}).values()} - {*map(plain, style.classes)}
    alpha = {plain(name): as_number(f"alpha for {name}", x, 0, 1) for name, x in settings.alpha.items()}
    return replace(settings, style=style, alpha={spelling.get(k, k): x for k, x in alpha.items() if k not in unstyled})


def labels_for(examples: Examples, pipeline: Pipeline) -> Sequence[Label]:
    optics, style = pipeline.settings.optics, pipeline.style
    spelling = {plain(name): name for name in [*(optics.gain if optics else ()), *style.classes]}
    classes = {value: spelling.get(name, name) for value, name in (examples.classes or {1: WHOLE}).items()}
    return [Label(value, name, name) for value, name in classes.items()]


def captures(examples: Examples, side: str, needs_depth: bool, own_labels: bool) -> Iterator[tuple[Shot, Capture]]:
    folder, manifest = examples.sources[0].sequence.path, examples.sources[0].sequence.manifest
    if needs_depth and "depth" not in manifest.get("streams", ()):
        raise sn.InputError("an aperture needs a recording made with --save depth: pass --optics aperture=0")
    times = recorded_times(folder) if manifest else []
    for index, example in enumerate(examples):
        shot, size = example.shot, example.shot.image.shape[:2]
        depth = np.broadcast_to(np.float32(1), size)
        if needs_depth:
            depth = read_image(folder / f"depth{side}" / f"{shot.name}.tiff", cv2.IMREAD_UNCHANGED)
        labels = np.ones(size, np.uint16) if example.labels is None else example.labels.astype(np.uint16)
        if own_labels:
            labels = read_image(folder / f"labels{side}" / f"{shot.name}.png", cv2.IMREAD_UNCHANGED)
        time = index / 30 if shot.time is None else shot.time
        if index < len(times) and abs(times[index] - time) > 1e-6:  # the table's times are rounded
            time = times[index]
        yield shot, Capture(time, shot.image, labels, depth, cast(Any, None))  # no stage reads the camera


def run(args: argparse.Namespace) -> dict[str, Any]:
    manifest = read_manifest(args.input)
    for stream in ("raw",) if args.no_masks or args.masks else ("raw", "labels"):
        if manifest and stream not in manifest["streams"]:
            raise sn.InputError(f"{args.input} has no {stream} frames to restyle: record it with --save raw,labels")
    sides = ["", RIGHT][: 1 + ("raw" + RIGHT in manifest.get("streams", ()))]
    own_labels = bool(manifest) and not (args.no_masks or args.masks)  # then --classes is read as `record` reads it
    options = argparse.Namespace(**vars(args) | {"no_masks": True, "classes": []}) if own_labels else args
    views = [example_options.open_examples(options, [args.input], stream="raw" + side) for side in sides]
    if len(views[0].sources) > 1:
        raise sn.InputError(
            f"{args.input} holds several sets of frames: name one, such as {views[0].sources[0].sequence.path}"
        )
    sequence, stages = views[0].sources[0].sequence, settings_for(args, views[0], own_labels)
    pipeline, report = Pipeline(stages[0]), file_options.Report()
    legends = restyling.labels_by_frame(manifest, stages) if own_labels else {}
    needs_depth = any(settings.optics and settings.optics.aperture for settings in stages.values())
    told = own_labels and "label_changes" in manifest  # which labels are transparent

    folder = args.out or file_options.default_folder(args.input, "stylized")
    names = [*STREAMS, *(f"{stream}.mp4" for stream in STREAMS), PREVIEW, METRICS, file_options.PLOT]
    moving, last_time = bool(sequence.video or manifest), 0.0
    with (
        Results(args.command, folder, names, [args.input, *args.masks], args.overwrite) as results,
        ExitStack() as files,
    ):
        writer = file_options.SequenceWriter(results, sequence, files, moving, args.pictures or not moving)
        frames = zip(*(captures(view, side, needs_depth, own_labels) for view, side in zip(views, sides)))
        for number, ((given, capture), *right) in enumerate(progress(frames, "stylizing", len(views[0].picks))):
            shot = file_options.named(given, number, args)
            if number in stages or number in legends:
                pipeline.configure(stages.get(number, pipeline.settings))
                labels = legends.get(number) or labels_for(views[0], pipeline)
                if not told:  # a class that the style lacks is reported only once it shows
                    labels = [replace(x, see_through=x.class_name not in pipeline.style.statistics) for x in labels]
            if not told:
                labels = [replace(x, see_through=x.see_through and x.id not in capture.labels) for x in labels]
            if capture.time < last_time:  # the scene was reset
                pipeline.reset()
            last_time = capture.time
            frame = pipeline(capture, labels, *(other for _, other in right))
            for side, view in zip(sides, (frame, frame.right or frame)):
                writer.write(f"stylized{side}", shot, view.stylized)
                if view.restored is not None:
                    writer.write(f"restored{side}", shot, view.restored)
            if not report.before:
                write_image(results.path(PREVIEW), preview(frame))
            report.add(shot, frame.visibility, frame.restored_visibility)
        report.write(results)
    return report.summary(results)


def show(result: dict[str, Any]) -> str:
    return file_options.show(result, first="stylized")
