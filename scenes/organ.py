"""A soft, textured organ that a tool presses on, styled from one photograph.

surreal view organ --set photo=liver.jpg
"""

from pathlib import Path

import numpy as np

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Node

if not __package__:  # as under runSofa
    sofa_plugin.allow_relative_imports(globals())

from .eye import meshes
from .eye.canvas import Canvas
from .eye.models import temporary_folder

SIZE = np.array([60.0, 40.0, 20.0])  # half axes, in millimetres
TIP = 5.0
CONTACT = 25.0  # the radius that pushes the nodes: a smaller ball would slip between them


def createScene(root: Node, seed: int = 0, photo: str | None = None) -> None:
    """The seed draws the organ's size and texture, the view and the tool's path.

    `photo` is an image of the real tissue, cropped to it. Without one, the organ looks like a sclera.
    """
    rng = np.random.default_rng(seed)
    size = SIZE * rng.uniform([0.75, 0.75, 0.9], [1.05, 1.1, 1])
    side = rng.uniform(-10, 10)
    reach = rng.uniform(12, 22)
    pace = rng.uniform(0.8, 1.2)
    lead = rng.uniform(0, 2 * np.pi)
    root.addObject("RequiredPlugin", name="Plugins", pluginName=["Sofa.Component", "Sofa.GL.Component"])
    root.findData("dt").value = 1 / 60
    root.findData("gravity").value = [0, 0, 0]
    root.addObject("DefaultAnimationLoop")
    root.addObject("InteractiveCamera", position=rng.uniform([-30, -85, 100], [30, -55, 120]), lookAt=[0, 0, 0])

    organ = root.addChild("Organ")
    points, tetrahedra = meshes.ball(6)
    organ.addObject("EulerImplicitSolver", rayleighStiffness=0.1)
    organ.addObject("CGLinearSolver", iterations=25, tolerance=1e-9, threshold=1e-9)
    organ.addObject("TetrahedronSetTopologyContainer", position=points * size, tetrahedra=tetrahedra)
    organ.addObject("MechanicalObject", name="state", position=points * size)
    organ.addObject("UniformMass", totalMass=200)
    organ.addObject("TetrahedronFEMForceField", youngModulus=3000, poissonRatio=0.4)
    organ.addObject("FixedProjectiveConstraint", indices=np.flatnonzero(points[:, 2] < -0.6))
    contact = organ.addObject("SphereForceField", center=[0, 0, 90], radius=CONTACT, stiffness=30_000, damping=0)

    rod = meshes.tube(np.outer([-1, -0.7, 0, 0.7, 1.2, 30], [3, 2, 3.5]), np.multiply([0, 0.7, 1, 0.7, 0.4, 0.6], TIP))
    tool = root.addChild("Instrument")
    pose = tool.addObject(
        "MechanicalObject", template="Rigid3d", position=[[reach * np.sin(lead), side, size[2] + 10, 0, 0, 0, 1]]
    )
    shaft = tool.addChild("Visual")
    shaft.addObject("OglModel", name="model", position=rod.points, triangles=rod.triangles, color=[0.6, 0.6, 0.65, 1])
    shaft.addObject("RigidMapping")

    def press(time: float) -> None:
        x = reach * np.sin(0.7 * pace * time + lead)
        top = size[2] * np.sqrt(1 - (x / size[0]) ** 2 - (side / size[1]) ** 2)
        z = top + 2 + 8 * np.cos(2 * pace * time)
        pose.findData("position").value = [[x, side, z, 0, 0, 0, 1]]
        contact.findData("center").value = [x, side, z - TIP + CONTACT]

    canvas = Canvas((64, 44), 6, (0.62, 0.25, 0.2), rng)
    canvas.paint((0.85, 0.55, 0.42), 0.3 + 0.2 * canvas.noise(14, 5))
    canvas.paint((0.35, 0.08, 0.12), 0.6 * np.exp(-((canvas.noise(22, 3) / 0.05) ** 2)))
    texture, path = canvas.finished(), temporary_folder(press) / "organ.png"
    path.write_bytes(texture.png)
    polar = np.linspace(0, np.pi, 41)
    skin = meshes.revolve(np.sin(polar), np.cos(polar), 80)
    surface = np.roll(skin.points, 1, 1) * size  # with the mesh's poles at the two ends
    visual = organ.addChild("Visual")
    at_rest = {"position": surface, "texcoords": texture.coordinates(surface)}
    visual.addObject("OglModel", name="model", triangles=skin.triangles, texturename=str(path), **at_rest)
    visual.addObject("BarycentricMapping")

    sofa_plugin.on_step(root, press)

    if photo is None:
        sofa_plugin.attach(root, classes={"/Organ": "sclera"}, units="mm", lookahead=True)
    else:
        image = sofa_plugin.read_image(Path(photo).expanduser())
        everywhere = np.ones(image.shape[:2], np.uint8)
        style = sn.Style.fit([image], [everywhere], {1: "organ"}, rank=None)
        sofa_plugin.attach(root, style=style, units="mm", lookahead=True)
