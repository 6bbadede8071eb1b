"""Fits the colours, the light and the camera of any scene to laparoscopic video."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import surreal_native as sn
from sofa_plugin.datasets.randomization import draw_appearance
from sofa_plugin.matching.frames import FEWEST, KEPT, evenly_spaced, spread_frames
from sofa_plugin.processing.examples import Examples
from sofa_plugin.processing.sequences import tracked
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec
from surreal_native.style.clinic import REFERENCE_HEIGHT
from surreal_native.vision.survey import Survey

HEIGHT, VIEWS, KNOTS = 270, 4, 17


def read_frames(examples: Examples, progress: sn.Progress | None) -> list[sn.RGBImage]:
    """Those from inside the body: lit, and red rather than blue or green."""
    kept = []
    for source in examples.sources:
        count = max(KEPT // len(examples.sources), FEWEST)
        frames = [image for image, _ in tracked(spread_frames(examples, source, count), "reading", None, progress)]
        own = [frame for frame in frames if is_tissue(frame)]
        if len(own) < max(len(frames) / 4, 1):
            found = f"{len(own)} of the {len(frames)} frames that were looked at"
            raise sn.InputError(f"{source.sequence.path} shows lit, reddish tissue in {found}: cut out that part of it")
        kept += own
    return kept


def is_tissue(frame: sn.RGBImage) -> bool:
    survey = Survey.of(frame, "python")
    red, green, blue = survey.colours[:, survey.field > 0].mean(1)
    return bool(min(frame.shape[:2]) >= 96 and red > 30 and red > 1.1 * max(green, 0.9 * blue))


def measure(frames: Sequence[sn.RGBImage]) -> dict[str, Any]:
    """What can be told alike of real and of simulated frames. Lengths are in heights of the field's rectangle."""
    rows, pixels = [], []
    for frame in frames:
        survey = Survey.of(frame, "python")
        inside, (top, left, height, width) = survey.field > 0, survey.box
        y, x = np.indices(inside.shape)
        radii = np.hypot(y - y.mean(), x - x.mean()) / len(inside)
        outer = np.quantile(radii[inside], 0.7)
        # A circle leaves the rectangle's corners black, and is as wide as that unless the sides cut it off too.
        corners = frame[top : top + height, left : left + width][np.ix_([1, -2], [1, -2])].max() <= survey.black + 8
        round_field = corners and inside.mean() < 0.86
        rows.append(
            {
                "circle": round_field * max(width / len(frame), 2 * radii[inside].max() * height / len(frame)),
                "exposure": survey.colours[:, inside].mean() / 255,
                "rim": survey.luma[inside & (radii > outer)].mean() / survey.luma[inside & (radii < outer / 2)].mean(),
                "sharpness": sn.visibility(frame).sharpness,
                "grain": survey.noise(None) * REFERENCE_HEIGHT / len(frame),
                "aspect": frame.shape[1] / len(frame),
            }
        )
        pixels.append(survey.colours[:, inside][:, ::7].T)
    return {name: float(np.median([row[name] for row in rows])) for name in rows[0]} | {"pixels": np.vstack(pixels)}


def render(scene: SceneSpec, options: Mapping[str, Any], style: sn.Style, aspect: float) -> list[sn.RGBImage]:
    size = 2 * round(HEIGHT * aspect / 2), HEIGHT
    with Simulation(scene, size, **{**options, "style": style}) as simulation:
        base, images = simulation.settings, []
        for view in range(VIEWS):
            simulation.attachment.use(
                base.updated(viewpoint=draw_appearance(view, base)["viewpoint"] if view else base.viewpoint)
            )
            simulation.attachment.maker.forget()
            images.append(simulation.draw().stylized)
    return images


def tone_between(simulated: Any, real: Any) -> Any:
    """For each channel, the power that gives it the real mean. Matching whole histograms would turn fat green."""
    powers, levels = np.geomspace(1 / 3, 3, 41), np.linspace(0, 1, KNOTS)
    means = ((simulated[::5, :, None] / 255) ** powers).mean(0)
    return [(levels ** np.interp(-wanted, -own, powers)).tolist() for own, wanted in zip(means, real.mean(0) / 255)]


def fit_scene(
    scene: SceneSpec, options: Mapping[str, Any], frames: Sequence[sn.RGBImage], credit: str
) -> tuple[sn.Style, list[sn.RGBImage], dict[str, Any]]:
    """The style; frames of the scene under it; and what was measured in those and in the real ones."""
    real = measure(frames)
    aspect = float(np.clip(real["aspect"], 0.25, 4))
    scope = {"circle": real["circle"], "exposure": min(real["exposure"], 0.9), "vignette": 0.5}
    camera = {"blur": 1.0, "grain": min(real["grain"], 8)}
    crops = [frame[len(frame) // 5 : -len(frame) // 5, frame.shape[1] // 4 : -frame.shape[1] // 4] for frame in frames]
    statistics = sn.Style.fit(evenly_spaced(crops, 12), rank=None, credit=credit)
    tone: Any = ((0, 1),) * 3

    def style() -> sn.Style:
        ranges = {name: (value, value) for name, value in camera.items()}
        return replace(statistics, clinic=sn.Clinic(aspect=aspect, camera=ranges, tone=tone, laparoscope=scope))

    for _ in range(4):
        ours = measure(render(scene, options, style(), aspect))
        scope["vignette"] = float(np.clip(1 - (1 - scope["vignette"]) * (real["rim"] / ours["rim"]) ** 2.5, 0, 0.95))
        camera["grain"] = float(np.clip(camera["grain"] + real["grain"] - ours["grain"], 0, 8))
        camera["blur"] = float(np.clip(camera["blur"] + 9 * (ours["sharpness"] - real["sharpness"]), 0, 6))
    tone = tone_between(measure(render(scene, options, style(), aspect))["pixels"], real["pixels"])
    images = render(scene, options, style(), aspect)
    measured = {
        name: {**x, "colour": x["pixels"].mean(0).round().tolist()}
        for name, x in (("real", real), ("matched", measure(images)))
    }
    return (
        style(),
        images,
        {name: {key: x for key, x in own.items() if key != "pixels"} for name, own in measured.items()},
    )
