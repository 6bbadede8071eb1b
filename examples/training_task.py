"""A training task of your own: touch three pegs with a probe that goes through a trocar.

surreal record examples/training_task.py
surreal view examples/training_task.py --practice all
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import trimesh

import sofa_plugin
from sofa_plugin.procedures import Hand, Phase, Task, through

# The pegs' tops, in millimetres. The board lies at z = 0.
PEGS = {"left": (-18.0, 0.0, 10.0), "middle": (0.0, 12.0, 10.0), "right": (18.0, 0.0, 10.0)}


def touch_phase(name: str, x: float, y: float, z: float) -> Phase:
    script = through((0, x, y, z + 8), (0.7, x, y, z + 8), (0.85, x, y, z), active=(0.85, 1))
    return Phase(name, 3, "probe", script, hint=f"Press on the {name} peg.")


class PegTask(Task):
    touch_costs: Mapping[str, float] = {"board": 10}

    def begin(self) -> None:
        self.touched: set[str] = set()

    def work(self, share: float) -> None:
        hand = self.hands["main"]
        if hand.active and math.dist(hand.tip, PEGS[self.phase]) < 3:
            self.touched.add(self.phase)

    def progress(self) -> float:
        return 1 if self.phase in self.touched else 0

    def touching(self, hand: Hand) -> list[str]:
        return ["board"] if hand.tip[2] < 0.5 else []

    def measures(self) -> dict[str, Any]:
        return {"pegs_touched": len(self.touched)}


def add_model(node: sofa_plugin.Node, mesh: Any, centre: tuple[float, ...], color: list[float]) -> None:
    node.addObject("OglModel", name="model", position=mesh.vertices + centre, triangles=mesh.faces, color=color)


def createScene(root: sofa_plugin.Node, seed: int = 0, **options: Any) -> None:
    """The seed draws the view. Practice and Gymnasium set the options: `phase`, `last`, `scripted` and `pace`."""
    root.addObject("RequiredPlugin", name="Plugins", pluginName=["Sofa.Component", "Sofa.GL.Component"])
    root.addObject("DefaultAnimationLoop")
    viewpoint = np.random.default_rng(seed).normal([0, -35, 65], 4)
    root.addObject("InteractiveCamera", position=viewpoint, lookAt=[0, 0, 5])
    root.findData("dt").value = 1 / 30
    add_model(root.addChild("Board"), trimesh.creation.box([300, 300, 2]), (0, 0, -1), [0.7, 0.35, 0.3, 1])
    for name, (x, y, z) in PEGS.items():
        add_model(root.addChild(f"Peg_{name}"), trimesh.creation.cylinder(3, z), (x, y, z / 2), [0.9, 0.8, 0.5, 1])

    probe = root.addChild("Instrument")
    state = probe.addObject("MechanicalObject", template="Rigid3d", position=[[0, 0, 0, 0, 0, 0, 1]])
    shaft = probe.addChild("Probe")  # which runs from its tip along x
    add_model(shaft, trimesh.creation.cylinder(1.2, segment=[[0, 0, 0], [150, 0, 0]]), (0, 0, 0), [0.7, 0.7, 0.75, 1])
    shaft.addObject("RigidMapping")

    trocar = Hand(np.array([25, -40, 40]), inward=math.radians(120), entry=math.radians(30), floor=0, speed=60)
    task = PegTask([touch_phase(name, *top) for name, top in PEGS.items()], trocar, **options)

    def show(time: float) -> None:
        state.findData("position").value = [[*trocar.tip, *trocar.rotation.as_quat()]]

    sofa_plugin.connect_task(root, task, show)
    classes = {"/Board": "skin", "/Peg_*": "sclera"}
    sofa_plugin.attach(root, classes=classes, alpha=0.15, units="mm").procedure = task
