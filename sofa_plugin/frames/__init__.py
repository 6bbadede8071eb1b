"""A frame, its camera and its ground truth."""

from sofa_plugin.frames.camera import Camera
from sofa_plugin.frames.event import Event
from sofa_plugin.frames.frame import Capture, Frame
from sofa_plugin.frames.gamepad import Gamepad
from sofa_plugin.frames.instrument import Instrument
from sofa_plugin.frames.labels import Label
from sofa_plugin.frames.pointer import Pointer
from sofa_plugin.frames.stereo import StereoRig

__all__ = ["Camera", "Capture", "Event", "Frame", "Gamepad", "Instrument", "Label", "Pointer", "StereoRig"]
