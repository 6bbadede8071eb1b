from .attachment import Attachment, attach
from .camera import Camera
from .datasets.making import make_dataset
from .datasets.reader import DataSet
from .datasets.recipe import Recipe
from .errors import SceneError
from .events import Pointer, on_key, on_pointer, on_reset, on_step
from .experiments.sweep import sweep
from .frame import Frame
from .hosts import Node, include
from .labels import Label
from .motion import Motion
from .procedure import Instrument, Procedure
from .recording.reader import Recording
from .recording.recorder import Recorder
from .settings import Settings
from .simulator.simulation import Simulation
from .stereo import StereoRig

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
