"""Frames of many simulated patients under a clinic's microscope."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

import surreal_native as sn
from sofa_plugin.config import Settings
from sofa_plugin.frames import Capture, Frame
from sofa_plugin.matching.classes import NAMES, Mask
from sofa_plugin.pipeline.pipeline import Pipeline
from sofa_plugin.processing.sequences import tracked
from sofa_plugin.scenes.eye.patient import IRISES
from sofa_plugin.scenes.operation.phases import PHASES
from sofa_plugin.simulator.simulation import Simulation
from surreal_native.backend.pixels import apply_curves

PATIENTS = len(PHASES) * len(IRISES)  # each phase with each colour of iris
MOMENTS = (0.4, 0.8)  # shares of a phase
FIRST_SEED = 10**6  # none of them is a patient of the user's data sets


def render_population(style: sn.Style, size: tuple[int, int], progress: sn.Progress | None) -> list[Frame]:
    frames = []
    patients = zip(range(FIRST_SEED, FIRST_SEED + PATIENTS), cycle(PHASES), cycle(IRISES))
    for seed, phase, iris in tracked(patients, "simulating", PATIENTS, progress):
        arguments = {"phase": phase.name, "iris": iris, "pace": 2}
        with Simulation("cataract", size, seed, style=style, arguments=arguments, alpha=0, optics=None) as simulation:
            for moment in MOMENTS:
                while simulation.number < moment * simulation.procedure.durations[phase.name] * simulation.fps:
                    simulation.step()
                frames.append(simulation.draw())
    return frames


def classes_of(frame: Frame) -> Mask:
    """In the values of `NAMES`."""
    values = {name: value for value, name in NAMES.items()}
    return np.array([0, *(values.get(label.class_name, 0) for label in frame.legend)], np.uint8)[frame.labels]


def toned(frame: Frame, clinic: sn.Clinic) -> sn.RGBImage:
    assert frame.settings
    return apply_curves(frame.raw, clinic.tone_table(frame.settings.seed)[None], None)


def as_filmed(frame: Frame, clinic: sn.Clinic) -> sn.RGBImage:
    """With all of the camera, so that the fixed maps are not asked to make up for its blur and noise a second time."""
    assert frame.settings
    optics = clinic.optics_of(frame.settings.seed, len(frame.raw))
    return optics(toned(frame, clinic), depth=frame.depth, focus=frame.focus, seed=frame.seed)


def finished(frames: Sequence[Frame], style: sn.Style) -> list[Frame]:
    """As the scene gives them in this style."""
    pipeline = Pipeline(Settings(style=style, whitening="population", clinic_camera="all"))
    results = []
    for frame in frames:
        assert frame.settings
        pipeline.configure(replace(pipeline.settings, seed=frame.settings.seed, focus=frame.focus))
        results.append(pipeline(Capture(frame.time, frame.raw, frame.labels, frame.depth, frame.camera), frame.legend))
    return results
