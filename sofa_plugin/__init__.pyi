from . import procedures
from .config.materials import Material
from .config.settings import Settings
from .config.viewing import Laparoscope, Light, Viewpoint
from .datasets.making import make_dataset
from .datasets.reader import DataSet
from .datasets.recipe import Recipe
from .errors import SceneError
from .experiments.replays import debrief
from .experiments.runs import list_labels, record
from .experiments.sweep import sweep
from .frames.camera import Camera
from .frames.event import Event
from .frames.frame import Frame
from .frames.instrument import Instrument
from .frames.labels import Label
from .frames.motion import Motion
from .frames.pointer import Pointer
from .frames.stereo import StereoRig
from .io.images import read_image
from .matching.match import match
from .pipeline.stage import Stage
from .procedures.procedure import Procedure
from .processing.doctor import doctor
from .processing.figures import style_figures
from .processing.grid import style_grid
from .processing.restoration import restore
from .processing.stereo import match_stereo
from .processing.styles import describe_style, fit_style
from .processing.stylizing import stylize
from .processing.visibility import score_visibility
from .recording.reader import Recording
from .recording.recorder import Recorder
from .simulator.attachment import Attachment, attach
from .simulator.events import on_key, on_pointer, on_reset, on_step
from .simulator.hosts import Node, include
from .simulator.instruments import LaparoscopicInstrument
from .simulator.microscope import Microscope
from .simulator.scene_package import allow_relative_imports
from .simulator.simulation import Simulation
from .simulator.tasks import connect_task
from .viewer.view import view

__all__ = [
    "Attachment",
    "Camera",
    "DataSet",
    "Event",
    "Frame",
    "Instrument",
    "Label",
    "Laparoscope",
    "LaparoscopicInstrument",
    "Light",
    "Material",
    "Microscope",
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
    "Viewpoint",
    "allow_relative_imports",
    "attach",
    "connect_task",
    "debrief",
    "describe_style",
    "doctor",
    "fit_style",
    "include",
    "list_labels",
    "make_dataset",
    "match",
    "match_stereo",
    "on_key",
    "on_pointer",
    "on_reset",
    "on_step",
    "procedures",
    "read_image",
    "record",
    "restore",
    "score_visibility",
    "style_figures",
    "style_grid",
    "stylize",
    "sweep",
    "view",
]
