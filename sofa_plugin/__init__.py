"""Makes a SOFA scene look like real surgery while it runs."""

from sofa_plugin.attachment import Attachment, attach
from sofa_plugin.camera import Camera
from sofa_plugin.datasets.making import make_dataset
from sofa_plugin.datasets.reader import DataSet
from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.errors import SceneError
from sofa_plugin.events import Pointer, on_key, on_pointer, on_reset, on_step
from sofa_plugin.experiments.sweep import sweep
from sofa_plugin.frame import Frame
from sofa_plugin.hosts import Node, include
from sofa_plugin.labels import Label
from sofa_plugin.motion import Motion
from sofa_plugin.procedure import Instrument, Procedure
from sofa_plugin.recording.reader import Recording
from sofa_plugin.recording.recorder import Recorder
from sofa_plugin.settings import Settings
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.stereo import StereoRig

__all__ = [
    "Attachment",
    "Camera",
    "DataSet",
    "Frame",
    "Instrument",
    "Label",
    "Motion",
    "Node",
    "Pointer",
    "Procedure",
    "Recipe",
    "Recorder",
    "Recording",
    "SceneError",
    "Settings",
    "Simulation",
    "StereoRig",
    "attach",
    "include",
    "make_dataset",
    "on_key",
    "on_pointer",
    "on_reset",
    "on_step",
    "sweep",
]
