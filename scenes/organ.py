"""A laparoscopic task: grasp the edge of a liver, lift it, and keep the gallbladder beneath it in view.

surreal record organ
surreal view organ --practice all

Units are millimetres, grams and seconds. z points up, and the camera looks along y. The file stands alone, so copy it
to start a scene of your own.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import trimesh
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

import sofa_plugin
import surreal_native as sn
from sofa_plugin import LaparoscopicInstrument, Node
from sofa_plugin.procedures import Fault, Hand, Move, Phase, Task

SIZE = np.array([60.0, 40.0, 13.0])  # the liver's half axes
TURN = Rotation.from_rotvec([0.3, 0.2, 0.1]).as_matrix()  # so that no five of its nodes lie on a sphere
PORT = np.array([75.0, -75.0, 85.0])
LIFT = np.array([0, 14, 30.0])  # by which the script moves the edge
ENOUGH, HOLD = 0.85, 1.0  # the share of the target that has to be seen, and for how many seconds
TEARING = 75  # how far the edge can be taken
PHASES = (
    Phase("grasp", 2.2, "grasper", None, "Bring the jaws to the liver's edge, and press."),
    Phase("retract", 1.6, "grasper", None, "Keep pressing, and lift the edge."),
    Phase("expose", 1.4, "grasper", None, "Hold the gallbladder in view."),
)


class Retraction(Task):
    """`edge` is the number of the liver's node to grasp, and `target` has points on the gallbladder."""

    def __init__(self, liver: Any, edge: int, grasper: LaparoscopicInstrument, eye: Any, target: Any, **options: Any):
        self._liver, self._edge, self._grasper = liver, edge, grasper
        self._eye, self._target = eye, target
        self._rest = np.array(liver.findData("position").value)
        hand = Hand(PORT, inward=math.radians(150), entry=math.radians(42), floor=-SIZE[2], speed=90)
        super().__init__(PHASES, hand, **options)

    def begin(self) -> None:
        self._points, self._seen, self._farthest = self._rest, 0.0, 0.0
        self._exposed = self._share_in_view()

    def prepare(self) -> None:
        self._points = np.array(self._liver.findData("position").value)
        if not self.finished:
            self._exposed = self._share_in_view()

    def work(self, share: float) -> None:
        hand = self.hands["main"]
        self._grasper.move(hand.tip, hand.active and not self.finished)
        hand.load += self._grasper.force
        if self.finished:
            return
        self._farthest = max(self._farthest, math.dist(self._points[self._edge], self._rest[self._edge]))
        if self.phase == "expose" and self._exposed >= ENOUGH:
            self._seen += share * PHASES[2].seconds

    def progress(self) -> float:
        if self.phase == "grasp":
            gap = math.dist(self.hands["main"].tip, self._points[self._edge])
            return 1 if self._grasper.holding and gap < 20 else 0.6 * max(1 - gap / 120, 0)
        if self.phase == "retract":
            return min(self._exposed / ENOUGH, 1)
        return min(self._seen / HOLD, 1)

    def faults(self) -> Iterator[Fault]:
        advice = "Lift no further than it takes to see the gallbladder."
        yield Fault("damage", "The liver was overstretched", min(3 * (self._farthest - TEARING), 70), advice)

    def measures(self) -> dict[str, Any]:
        return {"exposed": self._exposed, "retraction_mm": self._farthest}

    def state(self) -> dict[str, float]:
        to_the_edge = dict(zip(("edge_x", "edge_y", "edge_z"), self._points[self._edge] - self.hands["main"].tip))
        return super().state() | to_the_edge | {"holding": float(self._grasper.holding), "exposed": self._exposed}

    def scripted_move(self, hand: str, time: float) -> Move:
        edge = self._rest[self._edge] + [0, -3, 2]
        if self.phase == "grasp":
            return Move(edge + np.array([10, -14, 14]) * np.interp(time, [0.5, 0.85], [1, 0]), time > 0.92)
        return Move(edge + LIFT * (1 if self.phase == "expose" else time * time * (3 - 2 * time)), True)

    def pointer_height(self, pointer: sofa_plugin.Pointer) -> float:
        """With the edge in its jaws, the tip moves in the upright plane through that."""
        _, y, z = self._rest[self._edge]
        if not self._grasper.holding or pointer.direction[1] <= 0:
            return z
        return float(pointer.origin[2] + pointer.direction[2] * (y + 8 - pointer.origin[1]) / pointer.direction[1])

    def guides(self) -> Iterator[Any]:
        if not self._grasper.holding:
            turns = np.linspace(0, math.tau, 17)
            yield self._points[self._edge] + 4 * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])

    def _share_in_view(self) -> float:
        """Of the target's points, those that lie outside the liver's outline, as the camera sees both."""
        liver, target = ((x - self._eye)[:, ::2] / (x - self._eye)[:, 1:2] for x in (self._points, self._target))
        outline = cv2.convexHull(liver.astype(np.float32))
        return float(np.mean([cv2.pointPolygonTest(outline, point, False) < 0 for point in target.tolist()]))


def lobe(ball: Any, size: Any) -> Any:
    """From points of a unit ball: thick at the back, with a thin edge in front."""
    x, y, z = ball.T
    return np.column_stack([x, y + 0.08 * np.cos(5 * x), z * (1 + 0.5 * y) + 0.45 * y + 0.25 - 0.35 * x * x]) * size


def add_liver(root: Node, size: Any) -> Node:
    # A ball's surface, a smaller one within it, and its middle.
    shell = trimesh.creation.icosphere(2).vertices
    ball = np.vstack([shell, 0.55 * trimesh.creation.icosphere(1).vertices @ TURN, [[0, 0, 0]]])
    points, tetrahedra = lobe(ball, size), Delaunay(ball).simplices
    liver = root.addChild("Organ")
    liver.addObject("EulerImplicitSolver", rayleighStiffness=0.1, rayleighMass=1)
    liver.addObject("CGLinearSolver", iterations=25, tolerance=1e-6, threshold=1e-6)
    liver.addObject("MeshTopology", position=points, tetrahedra=tetrahedra)
    liver.addObject("MechanicalObject", name="state", position=points)
    liver.addObject("UniformMass", totalMass=200)
    liver.addObject("TetrahedronFEMForceField", name="FEM", youngModulus=3000, poissonRatio=0.4)
    liver.addObject("FixedProjectiveConstraint", indices=np.flatnonzero(ball[:, 1] > 0.55))
    skin = trimesh.creation.icosphere(4)
    visual = liver.addChild("Visual")
    visual.addObject("OglModel", name="model", position=lobe(skin.vertices, size), triangles=skin.faces)
    visual.addObject("BarycentricMapping")
    return liver


def createScene(root: Node, seed: int = 0, photo: str | None = None, **options: Any) -> None:
    """The seed draws the liver's size and texture, the gallbladder's place, and the view.

    `photo` is an image of real tissue, cropped to it, whose look the liver then takes. Practice and Gymnasium set the
    options: `phase`, `last`, `scripted` and `pace`.
    """
    rng = np.random.default_rng(seed)
    size, side = SIZE * rng.uniform([0.85, 0.9, 0.9], [1.1, 1.05, 1.1]), rng.uniform(-14, 14)
    eye = rng.uniform([-20, -98, 40], [10, -90, 48])
    root.addObject("RequiredPlugin", name="Plugins", pluginName=["Sofa.Component", "Sofa.GL.Component"])
    root.findData("dt").value = 1 / 30
    root.findData("gravity").value = [0, 0, 0]
    root.addObject("DefaultAnimationLoop")
    forward = np.array([0, -14, 0]) - eye
    turn = Rotation.from_euler(
        "ZX", [math.atan2(-forward[0], forward[1]), math.atan2(math.hypot(*forward[:2]), -forward[2])]
    )
    root.addObject("InteractiveCamera", position=eye, orientation=turn.as_quat(), distance=math.hypot(*forward))

    liver = add_liver(root, size)
    pouch = trimesh.creation.icosphere(3)
    pear = pouch.vertices * (1 - 0.25 * pouch.vertices[:, 1:2]) * [14, 21, 9] + [side, 31 - size[1], -19]
    root.addChild("Target").addObject("OglModel", name="model", position=pear, triangles=pouch.faces)
    target = pear[(pouch.vertices[:, 2] > 0.6) & (abs(pouch.vertices[:, 1]) < 0.5)][::4]

    rest = np.array(liver.state.findData("position").value)
    edge = int(np.linalg.norm(rest - [side, -size[1] - 10, -3], axis=1).argmin())
    grasper = LaparoscopicInstrument(
        root, "grasper", PORT, rest[edge] + 20, tissues=[liver], stiffness=4e4, name="Instrument"
    )
    task = Retraction(liver.state, edge, grasper, eye, target, **options)
    grasper.move(task.hands["main"].tip)
    sofa_plugin.connect_task(root, task, lambda time: None)

    materials = {"/Organ": "liver", "/Target": "gallbladder"}
    attachment = sofa_plugin.attach(root, materials=materials, scope="laparoscope", units="mm", lookahead=True)
    attachment.procedure = task
    if photo is not None:
        image = sofa_plugin.read_image(Path(photo).expanduser())
        everywhere = np.ones(image.shape[:2], np.uint8)
        attachment.change(style=sn.Style.fit([image], [everywhere], {1: "liver"}, rank=None))
