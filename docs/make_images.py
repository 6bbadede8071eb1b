"""Render the manual's images from the bundled scenes into docs/images.

./run python docs/make_images.py [NAME ...]

The gallery needs SOFA's examples: set SOFA_SOURCE to a checkout of SOFA.
"""

import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import trimesh
from matplotlib import colormaps, colors
from numpy.typing import NDArray
from PIL import Image

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Frame, Simulation
from sofa_plugin.io.colours import colour_depth, colour_labels
from sofa_plugin.procedures import Attempt
from sofa_plugin.processing.sheets import overlay, sheet
from sofa_plugin.scenes.operation.complications import COMPLICATIONS

type RGBImage = NDArray[np.uint8]
type Panels = Sequence[tuple[RGBImage, str]]

DOCS = Path(__file__).parent
EXAMPLES = DOCS.parent / "examples"
SIZE = (1280, 720)
PAGE_WIDTH = 960
FIGURES: dict[str, Callable[[], RGBImage]] = {}


def figure(function: Callable[[], RGBImage]) -> Callable[[], RGBImage]:
    FIGURES[function.__name__] = function
    return function


def grid(panels: Panels, columns: int) -> RGBImage:
    return sheet(panels, columns, PAGE_WIDTH // columns)


def advance(simulation: Simulation, seconds: float) -> Frame:
    """Step without drawing, which is much faster, and draw only the last state."""
    for _ in range(round(seconds * simulation.fps)):
        simulation.step()
    return simulation.draw()


def still(phase: str = "capsulorhexis", seconds: float = 2.5, zoom: float = 1.15, **options: Any) -> Frame:
    with Simulation("cataract", SIZE, arguments={"phase": phase, "zoom": zoom}, **options) as simulation:
        return advance(simulation, seconds)


def classes_of(frame: Frame) -> dict[int, str]:
    return {label.id: label.class_name for label in frame.legend if not label.see_through}


def heat_map(values: NDArray[Any], low: float, high: float) -> RGBImage:
    return np.asarray(colormaps["turbo"]((values - low) / (high - low), bytes=True))[..., :3]


def grey_on_black(mask: NDArray[np.bool_]) -> RGBImage:
    return np.dstack([mask.astype(np.uint8) * 200] * 3)


@figure
def preview() -> RGBImage:
    frame = still()
    labels = colour_labels(frame.labels)
    return grid([(frame.raw, "As SOFA renders it"), (labels, "Labels"), (frame.stylized, "Stylized")], 3)


@figure
def streams() -> RGBImage:
    frame = still("phaco", 2, seed=3)
    images = [frame.raw, frame.stylized, colour_labels(frame.labels), colour_depth(frame.depth)]
    return grid(list(zip(images, ["raw", "stylized", "labels", "depth"])), 2)


@figure
def phases() -> RGBImage:
    seconds = {
        "incision": 1.7,
        "viscoelastic": 1.2,
        "capsulorhexis": 3,
        "hydrodissection": 1.2,
        "phacoemulsification": 5.9,
        "irrigation_aspiration": 2,
        "implantation": 1.3,
    }
    return grid([(still(phase, time, zoom=2).stylized, phase) for phase, time in seconds.items()], 4)


@figure
def complications() -> RGBImage:
    def after(name: str, phase: str) -> RGBImage:
        arguments = {
            "phase": phase,
            "complication": name,
            "zoom": 2,
            "aim_x": 0,
            "aim_y": 0,
            "pupil": 7.2,
            "reflex": 0.8,
        }
        with Simulation("cataract", SIZE, 5, arguments=arguments) as simulation:
            while name not in [event["name"] for event in simulation.procedure.score_sheet()["events"]]:
                simulation.step()
            return advance(simulation, 1).stylized[:, 190:-190]

    return grid([(after(name, own.phase), name) for name, own in COMPLICATIONS.items()], 4)


@figure
def debrief() -> RGBImage:
    """It needs Chromium."""
    arguments = {"phase": "phaco", "last": "phaco", "scripted": False, "grade": 4, "zoom": 1.8}
    with tempfile.TemporaryDirectory() as folder:
        with Simulation("cataract", (64, 36), arguments=arguments) as simulation:
            for step in range(150):
                simulation.procedure.hold([2 * np.cos(step / 6), 2 * np.sin(step / 6), -2.6 - min(step, 90) / 36], True)
                simulation.step()
            path = Attempt.of(simulation).save(folder)
        page, shot = sofa_plugin.debrief(path)["page"], Path(folder, "page.png")
        options = ["--headless", "--no-sandbox", "--hide-scrollbars", f"--window-size={PAGE_WIDTH},760"]
        subprocess.run(["chromium", *options, f"--screenshot={shot}", page], check=True, capture_output=True)
        return sofa_plugin.read_image(shot)[:660]


@figure
def patients() -> RGBImage:
    return grid([(still("incision", 0.5, seed=seed).stylized, f"seed {seed}") for seed in range(1, 9)], 4)


@figure
def clinics() -> RGBImage:
    def patient(seed: int, phase: str) -> RGBImage:
        with Simulation("cataract", SIZE, seed, style="any-clinic", arguments={"phase": phase}) as simulation:
            return advance(simulation, 1.8).stylized

    phases = ["incision", "capsulorhexis", "phaco", "irrigation"] * 2
    return grid([(patient(seed, phase), "") for seed, phase in enumerate(phases, 16)], 4)


@figure
def strengths() -> RGBImage:
    return grid([(still(alpha=alpha).stylized, f"alpha {alpha}") for alpha in (0, 0.4, 1)], 3)


@figure
def surgeries() -> RGBImage:
    names = ["case5013", "case5014", "case5316", "case_53153"]
    return grid([(still(weights=name).stylized, name) for name in names], 2)


@figure
def live() -> RGBImage:
    with Simulation("cataract", (960, 540), arguments={"phase": "phaco"}, view="split", overlay=True) as simulation:
        *_, frame = simulation.frames(45)
    assert frame.shown is not None
    return frame.shown


@figure
def annotated() -> RGBImage:
    frames = [still(phase, 1.5, seed=seed) for seed, phase in enumerate(["incision", "capsulorhexis", "viscoelastic"])]
    return grid([(overlay(frame.stylized, frame.labels, classes_of(frame), 320), "") for frame in frames], 3)


@figure
def organ() -> RGBImage:
    with Simulation("organ", SIZE) as simulation:
        before, lifted = advance(simulation, 0.5), advance(simulation, simulation.length / simulation.fps - 1)
    return grid([(before.stylized, "Before"), (colour_labels(before.labels), "Labels"), (lifted.stylized, "Lifted")], 3)


@figure
def gallery() -> RGBImage:
    sofa = Path(os.environ["SOFA_SOURCE"])
    scenes = {
        "liver.scn": "/Liver=liver",
        "chainHybrid.scn": "/Chain=steel,/Chain/FEM=gallbladder,/Chain/Spring=plastic,/Chain/FFD=muscle",
        "caduceus.scn": "/Snake=bowel,/Base=steel",
        "SurfacePressureForceField.scn": "/Frog=muscle,/Frog2=gallbladder",
    }
    before, after = [], []
    for name, given in scenes.items():
        scene, data = min((sofa / "examples").rglob(name)), [sofa / "share", sofa / "examples"]
        with Simulation(scene, (720, 540), data=data) as simulation:
            before.append((advance(simulation, 0.1).raw, name))
        materials = dict(pair.split("=") for pair in given.split(","))
        with Simulation(scene, (720, 540), data=data, materials=materials, scope="laparoscope") as simulation:
            after.append((advance(simulation, 0.1).stylized, ""))
    return grid(before + after, 4)


@figure
def materials() -> RGBImage:
    ball = trimesh.creation.icosphere(4)

    def scene(root: Any) -> None:
        root.addObject("InteractiveCamera", position=[0, 0, 2.7], lookAt=[0, 0, 0])
        root.addChild("Ball").addObject("OglModel", position=ball.vertices, triangles=ball.faces)

    def shown(name: str) -> RGBImage:
        with Simulation(scene, (480, 480), materials={"/Ball": name}) as simulation:
            return simulation.draw().stylized

    names = ["liver", "gallbladder", "bowel", "fat", "muscle", "peritoneum", "steel", "plastic"]
    return grid([(shown(name), name) for name in names], 4)


@figure
def dataset() -> RGBImage:
    vary = {"alpha": "0.2..1", "degrade.light": "0.6..1", "zoom": "1..1.6"}
    with tempfile.TemporaryDirectory() as folder:
        sofa_plugin.make_dataset(folder, count=4, patients=4, size=(640, 360), vary=vary, workers=1)
        frames = sofa_plugin.DataSet(folder)
        samples = [(frames[index]["image"], frames[index]["mask"]) for index in range(len(frames))]
    return grid([(image, "") for image, _ in samples] + [(colour_labels(mask), "") for _, mask in samples], 4)


@figure
def presets() -> RGBImage:
    masks = []
    for table in ("cataract", "cataract-1k", "cadis"):
        with tempfile.TemporaryDirectory() as folder:
            sofa_plugin.make_dataset(
                folder, count=3, patients=1, phases=["implantation"], size=(640, 360), annotations=table, workers=1
            )
            sample = sofa_plugin.DataSet(folder)[2]
            masks.append((colour_labels(sample["mask"]), table))
            image = sample["image"]
    return grid([(image, "The image"), *masks], 4)


@figure
def flow() -> RGBImage:
    with Simulation("organ", SIZE, flow=True) as simulation:
        advance(simulation, 2)
        first, second = simulation.frames(2)
    assert second.motion is not None
    right, down = np.moveaxis(np.nan_to_num(second.motion.flow), 2, 0)
    hue = np.arctan2(down, right) / (2 * np.pi) % 1
    speed = np.hypot(right, down)
    wheel = colors.hsv_to_rgb(np.dstack([hue, np.sqrt(speed / speed.max()), np.isfinite(first.depth)]))
    panels = [
        (first.stylized, "The earlier frame"),
        ((wheel * 255).astype(np.uint8), "motion.flow (hue is direction)"),
        (grey_on_black(second.motion.occlusion), "motion.occlusion (grey is true)"),
    ]
    return grid(panels, 3)


@figure
def observations() -> RGBImage:
    with gymnasium.make("sofa_plugin.learning.gym:SurReal/Capsulorhexis-v0", size=(320, 240)) as environment:
        return grid([(environment.reset(seed=seed)[0], f"reset(seed={seed})") for seed in range(4)], 4)


@figure
def stereo() -> RGBImage:
    frame = still(stereo=22)
    assert frame.right is not None and frame.disparity is not None
    low, high = np.percentile(frame.disparity, [0.5, 99.5])
    matched = sn.disparity(frame.stylized, frame.right.stylized)
    panels = [
        (frame.stylized, "Left"),
        (frame.right.stylized, "Right"),
        (heat_map(frame.disparity, low, high), "Ground-truth disparity"),
        (heat_map(matched, low, high), "Matched disparity"),
    ]
    return grid(panels, 2)


@figure
def restoration() -> RGBImage:
    degradations = {"light 0.3": {"light": 0.3}, "uneven 0.85": {"uneven": 0.85}, "smoke 0.6": {"smoke": 0.6}}
    before, after = [], []
    for name, degrade in degradations.items():
        frame = still(degrade=degrade, restore=True, optics={"grain": 0})
        assert frame.restored is not None and frame.restored_visibility is not None
        before.append((frame.stylized, f"{name}: visibility {frame.visibility.score:.2f}"))
        after.append((frame.restored, f"Restored: visibility {frame.restored_visibility.score:.2f}"))
    return grid(before + after, 3)


@figure
def optics() -> RGBImage:
    frame = still(optics="off")
    effects: dict[str, Any] = {"blur": 5, "aperture": 500, "glare": 3, "vignette": 1, "grain": 40}
    panels = [(frame.stylized, "No optics")]
    for name, value in effects.items():
        image = sn.Optics(**{name: value})(frame.stylized, depth=frame.depth, focus=190)
        panels.append((image, f"{name} {value}"))
    return grid(panels, 3)


@figure
def degradations() -> RGBImage:
    clean = still().stylized
    effects = {"light": 0.4, "uneven": 0.9, "haze": 0.4, "smoke": 0.7, "fog": 0.7, "defocus": 6, "noise": 40}
    panels = [(sn.Degradation(**{name: value})(clean), f"{name} {value}") for name, value in effects.items()]
    return grid([(clean, "No degradation"), *panels], 4)


@figure
def stage() -> RGBImage:
    smoke = runpy.run_path(str(EXAMPLES / "own_stage.py"))["Smoke"]()
    with Simulation("organ", SIZE, stages=[smoke]) as simulation:
        frames = [advance(simulation, seconds) for seconds in (0, 0.7, 1.3)]
    return grid([(frame.stylized, f"After {frame.time:.1f} s") for frame in frames], 3)


@figure
def task() -> RGBImage:
    with Simulation(EXAMPLES / "training_task.py", SIZE) as simulation:
        frames = [advance(simulation, seconds) for seconds in (2.8, 3.6, 3.6)]
    return grid([(frame.stylized, f"Phase: {frame.phase}") for frame in frames], 3)


def readme() -> None:
    """The two frames that stand beside real ones, and the whole operation as an animation."""
    for number, (seed, phase, seconds) in enumerate([(6, "capsulorhexis", 3), (2, "phaco", 2.5)], 1):
        with Simulation("cataract", (1024, 768), seed, arguments={"phase": phase}) as simulation:
            image = Image.fromarray(advance(simulation, seconds).stylized)
        image.resize((512, 384)).save(DOCS / f"matched-{number}.webp", quality=85)
    with Simulation("cataract", (560, 420), fps=7.5, optics={"grain": 0}) as simulation:
        first, *rest = (Image.fromarray(frame.stylized) for frame in simulation.frames(simulation.length))
    first.save(DOCS / "operation.webp", save_all=True, append_images=rest, duration=133, quality=65)


def main() -> None:
    for name in sys.argv[1:] or [*FIGURES, "readme"]:
        if name == "readme":
            readme()
            continue
        path = DOCS / "images" / f"{name}.webp"
        Image.fromarray(FIGURES[name]()).save(path, quality=82, method=6)
        print(path)


if __name__ == "__main__":
    main()
