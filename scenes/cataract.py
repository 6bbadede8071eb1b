"""A cataract operation under the microscope: an instrument presses on the lens and its capsule, and drags them.

Units are millimetres, grams and seconds, which makes a stress of 1 one pascal. The cornea's apex is the origin.
"""

import math
import tempfile
import weakref
from pathlib import Path
from shutil import rmtree

import numpy as np

import sofa_plugin
from sofa_plugin import Node
from sofa_plugin.installation import built_for
from sofa_plugin.scenes.eye import anatomy, instrument, meshes, textures
from sofa_plugin.scenes.eye.models import add_model
from surreal_native.arrays import as_number

WORKING_DISTANCE = 190
FIELD_HEIGHT = 26


def createScene(root: Node, seed: int = 0, pupil: float = 7.4, stiffness: float = 3000, press: float = 0.55) -> None:
    """
    Args:
        seed: varies the vessels, the iris's fibres, the cataract and the skin.
        pupil: its diameter.
        stiffness: Young's modulus of the lens.
        press: how deep the instrument dents the lens; below 0 it stays clear.
    """
    pupil_radius = as_number("pupil", pupil, 2, 9) / 2
    stiffness, press = as_number("stiffness", stiffness, 100, 1e6), as_number("press", press, -1, 1)
    root.findData("dt").value = 1 / 30
    root.findData("gravity").value = [0, 0, 0]  # the lens floats
    add_contact_solver(root)
    add_microscope(root)

    # SOFA reads textures from files, so they are kept until the scene is gone.
    folder, rng = Path(tempfile.mkdtemp(prefix="surreal-")), np.random.default_rng(seed)

    surgeon = instrument.Hand(press)

    def move_instrument(time: float) -> None:
        hand.findData("position").value = [surgeon.move(time, root.findData("dt").value)]

    weakref.finalize(move_instrument, rmtree, folder, ignore_errors=True)

    # Near things come first, so that what they hide is not shaded.
    hand = add_instrument(root, surgeon.move(0, 0))
    add_model(root, "Speculum", anatomy.speculum(), "steel")
    add_model(root, "Lids", anatomy.lids(), "tissue", textures.lids(rng).save(folder / "lids.bmp"), wetness=0.5)
    eye = root.addChild("Eye")
    sclera = textures.sclera(rng, instrument.INCISION).save(folder / "sclera.bmp")
    add_model(eye, "Sclera", anatomy.sclera(), "tissue", sclera, wetness=0.5)
    iris = textures.iris(rng, pupil_radius).save(folder / "iris.bmp")
    add_model(eye, "Iris", anatomy.iris(pupil_radius), "tissue", iris, wetness=0)
    add_lens(eye, stiffness, textures.lens(rng).save(folder / "lens.bmp"))
    add_model(eye, "Cornea", anatomy.cornea(), "cornea", see_through=True)

    sofa_plugin.on_step(root, move_instrument)
    sofa_plugin.on_pointer(root, surgeon.follow)
    sofa_plugin.on_reset(root, surgeon.reset)
    classes = {"/Lids": "skin", "/Eye/Lens": "pupil"}
    sofa_plugin.attach(root, style="cataract", alpha=0.85, classes=classes, focus=WORKING_DISTANCE, units="mm")


def add_contact_solver(root: Node) -> None:
    root.addObject("RequiredPlugin", name="Plugins", pluginName=["Sofa.Component", "Sofa.GL.Component"])
    root.addObject("FreeMotionAnimationLoop")
    solver = "GenericConstraintSolver" if built_for().version < "25.12" else "BlockGaussSeidelConstraintSolver"
    root.addObject(solver, maxIterations=100, tolerance=1e-6)
    root.addObject("CollisionPipeline")
    root.addObject("BruteForceBroadPhase")
    root.addObject("BVHNarrowPhase")
    root.addObject("LocalMinDistance", alarmDistance=0.35, contactDistance=0.01, angleCone=0.3)
    root.addObject("CollisionResponse", response="FrictionContactConstraint", responseParams="mu=0.7")


def add_microscope(root: Node) -> None:
    root.addObject(
        "InteractiveCamera",
        name="Microscope",
        position=[0, 0, WORKING_DISTANCE - anatomy.CHAMBER_DEPTH],
        lookAt=[0, 0, -anatomy.CHAMBER_DEPTH],
        fieldOfView=2 * math.degrees(math.atan(FIELD_HEIGHT / 2 / WORKING_DISTANCE)),
    )


def add_instrument(root: Node, pose: list[float]) -> Node:
    """It has no solver: it goes where it is put. Returns the state that holds its pose."""
    node = root.addChild("Instrument")
    hand = node.addObject("MechanicalObject", name="pose", template="Rigid3d", position=[pose])
    add_model(node, "Visual", instrument.mesh(), "steel").addObject("RigidMapping")
    tip = node.addChild("Tip")
    tip.addObject("MechanicalObject", name="centre", position=[[0, 0, 0]])
    tip.addObject("SphereCollisionModel", radius=instrument.TIP_RADIUS, simulated=False)
    tip.addObject("RigidMapping")
    return hand


def add_lens(eye: Node, stiffness: float, texture: textures.Texture) -> None:
    """A solid, inside a membrane, hung by its equator from the springs of the zonule."""
    points, tetrahedra = anatomy.lens_volume()
    on_surface, surface = meshes.boundary(points, tetrahedra)
    lens = eye.addChild("Lens")
    lens.addObject("EulerImplicitSolver", rayleighStiffness=0.05, rayleighMass=0.1)
    lens.addObject("SparseLDLSolver", template="CompressedRowSparseMatrixMat3x3d")
    lens.addObject("TetrahedronSetTopologyContainer", position=points, tetrahedra=tetrahedra)
    lens.addObject("MechanicalObject", name="state", position=points)
    lens.addObject("UniformMass", totalMass=0.22)
    lens.addObject("TetrahedronFEMForceField", youngModulus=stiffness, poissonRatio=0.45, method="large")
    equator = on_surface[np.isclose(surface.points[:, 2], anatomy.LENS_EQUATOR)]
    lens.addObject("RestShapeSpringsForceField", name="zonule", points=equator, stiffness=2000)
    lens.addObject("LinearSolverConstraintCorrection")
    add_model(lens, "Visual", anatomy.lens_face(), "lens", texture).addObject("BarycentricMapping")

    capsule = lens.addChild("Capsule")
    capsule.addObject("TriangleSetTopologyContainer", position=surface.points, triangles=surface.triangles)
    capsule.addObject("MechanicalObject", name="state", position=surface.points)
    # A membrane's modulus counts its thickness in: 0.3 MPa times 0.014 mm.
    capsule.addObject("TriangularFEMForceFieldOptim", youngModulus=4200, poissonRatio=0.45)
    capsule.addObject("TriangleCollisionModel")
    capsule.addObject("SubsetMapping", indices=on_surface)
