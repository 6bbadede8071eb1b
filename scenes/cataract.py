"""A cataract operation under the microscope, from the incision to the implant.

Units are millimetres, grams and seconds, which makes a stress of 1 one pascal. The cornea's apex is the origin.
"""

import math
from typing import Any

import sofa_plugin
from sofa_plugin import Node
from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.eye.models import Studio, temporary_folder
from sofa_plugin.scenes.eye.patient import Patient
from sofa_plugin.scenes.operation.field import Field
from sofa_plugin.scenes.operation.mouse import Mouse
from sofa_plugin.scenes.operation.operation import Operation, number_of
from sofa_plugin.scenes.operation.scenery import Scenery
from surreal_native import InputError
from surreal_native.backend.arrays import as_number

WORKING_DISTANCE = 190
FIELD_HEIGHT = 26

# At full strength, the style would give every iris one colour and every pupil one brightness.
STRENGTH = 0.4
CAMERA = {"blur": 1.4, "grain": 2.5}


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
    """
    Args:
        seed: draws the patient.
        phase, last: the first phase and the last.
        scripted: if not, the main instrument waits for the mouse or for Python.
        pace: of the script, and of what the instruments do.
        stiffness: Young's modulus of the lens; otherwise that of its grade.
        traits: any of a `Patient`'s, instead of what the seed draws.
    """
    patient = Patient.draw(seed, **traits)
    stiffness = as_number("stiffness", 1200 * patient.grade if stiffness is None else stiffness, 100, 1e6)
    if scripted not in (True, False):
        raise InputError(f"scripted is True or False, not {scripted!r}")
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
    operation = Operation(field, seed, number_of(phase), number_of(last), as_number("pace", pace, 0.05, 2), scripted)
    mouse = Mouse(operation)

    def step(time: float) -> None:
        mouse.step()
        operation.step(root.findData("dt").value)
        scenery.show(time)

    def reset() -> None:
        field.reset()
        operation.start()
        mouse.reset()
        scenery.show(0)

    scenery = Scenery(root, field, Studio(root, temporary_folder(step)), seed)
    scenery.show(0)
    sofa_plugin.on_step(root, step)
    sofa_plugin.on_reset(root, reset)
    sofa_plugin.on_pointer(root, mouse.point)
    sofa_plugin.on_key(root, mouse.press)
    classes = {"/Lids": "skin", "/Eye/Lens": "pupil"}
    look = {"style": "cataract", "alpha": STRENGTH, "optics": CAMERA, "focus": WORKING_DISTANCE}
    sofa_plugin.attach(root, classes=classes, units="mm", lookahead=True, **look).procedure = operation
