"""A cataract operation under the microscope, from the incision to the implant.

Units are millimetres, grams and seconds, which makes a stress of 1 one pascal. The cornea's apex is the origin.
"""

import math
from typing import Any

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Node

if not __package__:  # as under runSofa
    sofa_plugin.allow_relative_imports(globals())

from .eye import anatomy
from .eye.models import Studio, temporary_folder
from .eye.patient import Patient
from .operation.field import Field
from .operation.operation import Operation
from .operation.scenery import Scenery

WORKING_DISTANCE = 190
FIELD_HEIGHT = 26

# At full strength, the style would give every iris one colour and every pupil one brightness.
STRENGTH = 0.4
OPTICS = {"blur": 1.4, "grain": 2.5}


def createScene(
    root: Node,
    seed: int = 0,
    phase: str = "incision",
    last: str = "implantation",
    scripted: bool = True,
    pace: float = 1,
    stiffness: float | None = None,
    **traits: Any,
) -> None:
    """Builds the eye, the instruments and the microscope.

    Args:
        root: the scene's root node.
        seed: draws the patient.
        phase: the first phase.
        last: the last phase.
        scripted: if not, the main instrument waits for the mouse or for Python.
        pace: of the script, and of what the instruments do.
        stiffness: Young's modulus of the lens, in pascals; otherwise that of its grade.
        traits: any of a `Patient`'s, instead of what the seed draws.
    """
    patient = Patient.draw(seed, **traits)
    stiffness = sn.as_number("stiffness", 1200 * patient.grade if stiffness is None else stiffness, 100, 1e6)
    root.findData("dt").value = 1 / 30
    root.findData("gravity").value = [0, 0, 0]  # the lens floats
    root.addObject("RequiredPlugin", name="Plugins", pluginName=["Sofa.Component", "Sofa.GL.Component"])
    root.addObject("DefaultAnimationLoop")
    root.addObject(
        "InteractiveCamera",
        name="Microscope",
        position=[0, 0, WORKING_DISTANCE - anatomy.CHAMBER_DEPTH],
        lookAt=[0, 0, -anatomy.CHAMBER_DEPTH],
        fieldOfView=2 * math.degrees(math.atan(FIELD_HEIGHT / patient.zoom / 2 / WORKING_DISTANCE)),
    )

    field = Field(root, patient, stiffness)
    operation = Operation(field, seed, phase=phase, last=last, scripted=scripted, pace=pace)

    def show(time: float) -> None:
        scenery.show(time)

    scenery = Scenery(root, field, Studio(root, temporary_folder(show)), seed)
    sofa_plugin.connect_task(root, operation, show)
    attachment = sofa_plugin.attach(
        root,
        classes={"/Lids": "skin", "/Eye/Lens": "pupil"},
        units="mm",
        lookahead=True,
        style="cataract",
        alpha=STRENGTH,
        optics=OPTICS,
        focus=WORKING_DISTANCE,
    )
    attachment.procedure = operation
