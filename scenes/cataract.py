"""A cataract operation under the microscope, from the incision to the implant.

Units are millimetres, grams and seconds, which makes a stress of 1 one pascal. The cornea's apex is the origin.
"""

from typing import Any

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Microscope, Node

if not __package__:  # as under runSofa
    sofa_plugin.allow_relative_imports(globals())

from .eye import anatomy
from .eye.models import Studio, temporary_folder
from .eye.patient import Patient
from .operation.field import Field
from .operation.operation import Operation
from .operation.scenery import Scenery

# For a style that was fitted, not matched. It has no camera, and at full strength would give every iris one colour.
OPTICS, STRENGTH = {"blur": 1.4, "grain": 2.5}, 0.4


def createScene(
    root: Node,
    seed: int = 0,
    phase: str = "incision",
    last: str = "implantation",
    scripted: bool = True,
    pace: float = 1,
    stiffness: float | None = None,
    clinic: sn.Style | str = "cataract",
    case: str | None = None,
    complication: str | None = None,
    rescue: bool = False,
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
        clinic: the style, which `Simulation` passes. If it was matched, it also sets the microscope and the camera.
        case: a kind of patient, such as "small_pupil".
        complication: one that the script brings about.
        rescue: whether the script then rescues it.
        traits: any of a `Patient`'s or of the `Microscope`'s numbers, instead of what the seed draws.
    """
    style = clinic if isinstance(clinic, sn.Style) else sn.Style.load(clinic)
    matched = style.clinic or sn.Style.load("cataract").clinic
    numbers = {name: traits.pop(name) for name in Microscope.NUMBERS if name in traits}
    patient = Patient.draw(seed, matched, scripted, case, **traits)
    stiffness = sn.as_number("stiffness", 1200 * patient.grade if stiffness is None else stiffness, 100, 1e6)
    root.findData("dt").value = 1 / 30
    root.findData("gravity").value = [0, 0, 0]  # the lens floats
    root.addObject("RequiredPlugin", name="Plugins", pluginName=["Sofa.Component", "Sofa.GL.Component"])
    root.addObject("DefaultAnimationLoop")
    microscope = Microscope(root, matched, seed, target=(0, 0, -anatomy.CHAMBER_DEPTH), **numbers)

    field = Field(root, patient, stiffness)
    operation = Operation(field, seed, complication, rescue, phase=phase, last=last, scripted=scripted, pace=pace)

    def show(time: float) -> None:
        scenery.show(time)

    scenery = Scenery(root, operation, microscope, Studio(root, temporary_folder(show)), seed)
    sofa_plugin.connect_task(root, operation, show)
    classes = {
        "/Lids": "skin",
        "/Eye/Lens": "pupil",
        "/Eye/Tears": "sclera",
        "/Glove": "instrument",
        "/Blur": "instrument",
    }
    if style.clinic and "instrument" not in style.classes:  # its video showed none, so their names do not tell
        classes["/Instrument"] = "instrument"
    attachment = sofa_plugin.attach(
        root,
        classes=classes,
        units="mm",
        lookahead=True,
        style=clinic,
        whitening="population",
        clinic_camera="all",
        alpha=1 if style.clinic else STRENGTH,
        optics=OPTICS,
        focus=microscope.focus,
    )
    attachment.procedure = operation
