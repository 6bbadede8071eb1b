"""surreal stylize"""

import argparse
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

import surreal_native as sn
from sofa_plugin.annotations.classes import plain
from sofa_plugin.annotations.examples import Example, Examples
from sofa_plugin.cli import example_options, footage_options, scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.frame import Capture
from sofa_plugin.labels import Label
from sofa_plugin.media.footage import read_manifest
from sofa_plugin.media.pictures import preview, read_picture, write_picture
from sofa_plugin.media.results import Results
from sofa_plugin.pipeline import Pipeline
from sofa_plugin.recording.layout import METRICS, PREVIEW, RIGHT, with_right
from sofa_plugin.recording.reader import Recording
from sofa_plugin.settings import Settings
from sofa_plugin.spelling import from_json
from surreal_native.arrays import as_number
from surreal_native.style.classes import WHOLE
from surreal_native.style.storage import bundled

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
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help=f"{footage_options.INPUT} made with --save raw,labels"
    )
    example_options.add_arguments(parser, partly=False)
    scene_options.add_settings(parser, "settings (a recording's own are the default)", [*LOOK, "encoder"])
    parser.add_argument("--pictures", action="store_true", help="also keep a picture a frame of a video or recording")
    footage_options.add_arguments(parser, "the folder for the results (default: out/INPUT-stylized)")


def recorded_style(folder: Path, manifest: Mapping[str, Any]) -> sn.Style:
    """Only a bundled one: a recording may come from anyone, so no path in it is followed."""
    name = manifest["settings"]["style"]
    if name not in bundled():
        raise sn.InputError(f"{folder} was made with the style {name}: name that or another with --style")
    return sn.Style.load(name)


def recorded_times(folder: Path) -> list[float]:
    """The simulation's, which start late in a live take."""
    try:
        return [frame.time for frame in Recording(folder)] if (folder / METRICS).is_file() else []
    except sn.InputError:
        raise sn.InputError(f"{folder / METRICS} has lost its frames' times: restore it, or remove it") from None


def settings_for(args: argparse.Namespace, examples: Examples) -> Settings:
    footage = examples.sources[0].footage
    recorded = {
        name: from_json(name, value) for name, value in footage.manifest.get("settings", {}).items() if name in LOOK
    }
    given = scene_options.given_settings(args)
    if "style" in recorded and "style" not in given:
        recorded["style"] = recorded_style(args.input, footage.manifest)
    elif "style" in recorded:
        given["style"] = style = sn.Style.load(given["style"])
        if footage.manifest.get("style_digest") == style.digest:  # then its weights and strengths hold
            recorded["style"] = style
    settings = Settings(**{"smoothing": 0.9 * footage.continuous, **recorded}, backend=args.backend).updated(**given)
    if not isinstance(settings.alpha, Mapping):
        return settings
    # Classes are spelled as freely as in a class table. One that only the masks have keeps its look at any strength.
    style = settings.style if isinstance(settings.style, sn.Style) else sn.Style.load(settings.style)
    spelling = {plain(name): name for name in style.classes}
    unstyled = {*(examples.classes or {}).values()} - spelling.keys()
    alpha = {plain(name): as_number(f"alpha for {name}", x, 0, 1) for name, x in settings.alpha.items()}
    return replace(settings, style=style, alpha={spelling.get(k, k): x for k, x in alpha.items() if k not in unstyled})


def labels_for(examples: Examples, pipeline: Pipeline) -> list[Label]:
    """A class that the style lacks counts as see-through until it shows, so that only then is it reported."""
    optics, style = pipeline.settings.optics, pipeline.style
    spelling = {plain(name): name for name in [*(optics.gain if optics else ()), *style.classes]}
    classes = {value: spelling.get(name, name) for value, name in (examples.classes or {1: WHOLE}).items()}
    return [Label(value, name, name, name not in style.looks) for value, name in classes.items()]


def captures(examples: Examples, settings: Settings, side: str) -> Iterator[tuple[Example, Capture]]:
    folder, manifest = examples.sources[0].footage.path, examples.sources[0].footage.manifest
    needs_depth = bool(settings.optics and settings.optics.aperture)
    if needs_depth and "depth" not in manifest.get("streams", ()):
        raise sn.InputError("an aperture needs a recording made with --save depth: pass --optics aperture=0")
    times = recorded_times(folder) if manifest else []
    for index, example in enumerate(examples):
        shot, size = example.shot, example.shot.picture.shape[:2]
        depth = np.broadcast_to(np.float32(1), size)
        if needs_depth:
            depth = read_picture(folder / f"depth{side}" / f"{shot.name}.tiff", cv2.IMREAD_UNCHANGED)
        labels = np.ones(size, np.uint16) if example.labels is None else example.labels.astype(np.uint16)
        time = index / 30 if shot.time is None else shot.time
        if index < len(times) and abs(times[index] - time) > 1e-6:  # the table's times are rounded
            time = times[index]
        yield example, Capture(time, shot.picture, labels, depth, cast(Any, None))  # no stage reads the camera


def run(args: argparse.Namespace) -> dict[str, Any]:
    manifest = read_manifest(args.input)
    for stream in ("raw",) if args.no_masks or args.masks else ("raw", "labels"):
        if manifest and stream not in manifest["streams"]:
            raise sn.InputError(f"{args.input} has no {stream} frames to restyle: record it with --save raw,labels")
    sides = ["", RIGHT][: 1 + ("raw" + RIGHT in manifest.get("streams", ()))]
    views = [example_options.open_examples(args, [args.input], stream="raw" + side) for side in sides]
    if len(views[0].sources) > 1:
        raise sn.InputError(
            f"{args.input} holds several sets of frames: name one, such as {views[0].sources[0].footage.path}"
        )
    footage, settings = views[0].sources[0].footage, settings_for(args, views[0])
    pipeline, report = Pipeline(settings), footage_options.Report()
    labels = labels_for(views[0], pipeline)

    folder = args.out or footage_options.default_folder(args.input, "stylized")
    names = [*STREAMS, *(f"{stream}.mp4" for stream in STREAMS), PREVIEW, METRICS, footage_options.PLOT]
    moving = bool(footage.video or manifest)
    with (
        Results(args.command, folder, names, [args.input, *args.masks], args.overwrite) as results,
        ExitStack() as files,
    ):
        writer = footage_options.FootageWriter(results, footage, files, moving, args.pictures or not moving)
        frames = zip(*(captures(view, settings, side) for view, side in zip(views, sides)))
        for (example, capture), *right in progress(frames, "stylizing", len(views[0].picks)):
            labels = [replace(x, see_through=False) if x.see_through and x.id in capture.labels else x for x in labels]
            frame = pipeline(capture, labels, *(other for _, other in right))
            for side, view in zip(sides, (frame, frame.right or frame)):
                writer.write(f"stylized{side}", example.shot, view.stylized)
                if view.restored is not None:
                    writer.write(f"restored{side}", example.shot, view.restored)
            if not report.before:
                write_picture(results.path(PREVIEW), preview(frame))
            report.add(example.shot, frame.visibility, frame.restored_visibility)
        report.write(results)
    return report.summary(results)


def show(result: dict[str, Any]) -> str:
    return footage_options.show(result, first="stylized")
