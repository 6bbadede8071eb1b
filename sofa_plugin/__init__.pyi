from . import procedures
from .config.settings import Settings
from .datasets.making import make_dataset
from .datasets.reader import DataSet
from .datasets.recipe import Recipe
from .errors import SceneError
from .experiments.runs import list_labels, record
from .experiments.sweep import sweep
from .frames.camera import Camera
from .frames.frame import Frame
from .frames.instrument import Instrument
from .frames.labels import Label
from .frames.motion import Motion
from .frames.pointer import Pointer
from .frames.stereo import StereoRig
from .io.images import read_image
from .pipeline.stage import Stage
from .procedures.procedure import Procedure
from .recording.reader import Recording
from .recording.recorder import Recorder
from .simulator.attachment import Attachment, attach
from .simulator.events import on_key, on_pointer, on_reset, on_step
from .simulator.hosts import Node, include
from .simulator.scene_package import allow_relative_imports
from .simulator.simulation import Simulation
from .simulator.tasks import connect_task
from .viewer.view import view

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
    "Stage",
    "StereoRig",
    "allow_relative_imports",
    "attach",
    "connect_task",
    "include",
    "list_labels",
    "make_dataset",
    "on_key",
    "on_pointer",
    "on_reset",
    "on_step",
    "procedures",
    "read_image",
    "record",
    "sweep",
    "view",
]
