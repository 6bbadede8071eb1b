"""Laparoscopic instruments for any scene: a grasper, a hook and scissors, which pivot at a trocar."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sofa_plugin.config.schema import require_among
from sofa_plugin.procedures.inputs import as_point
from sofa_plugin.simulator.attachment import attach
from sofa_plugin.simulator.cavity import tube
from sofa_plugin.simulator.events import on_reset
from sofa_plugin.simulator.hosts import Node
from sofa_plugin.simulator.movements import unit
from sofa_plugin.simulator.rig import INSTRUMENT
from sofa_plugin.simulator.tissue import Tissue
from surreal_native import InputError, as_number

KINDS = ("grasper", "hook", "scissors")
HINGE, SHEATH = 3.2, 4.6  # from the tip, in diameters


def rod(*rings: tuple[float, float, float], flat: float = 1) -> tuple[Any, Any]:
    """Each ring is x, y and a radius. The shaft runs from the tip along x."""
    x, y, radii = np.array(rings).T
    points, triangles = tube(np.column_stack([x, y, 0 * x]), radii, 12)
    return points * [1, 1, flat], triangles


def end_of(kind: str, closed: bool) -> tuple[Any, Any]:
    """The bare metal, in diameters."""
    parts = [rod((HINGE - 0.3, 0, 0), (HINGE - 0.2, 0, 0.42), (HINGE + 0.3, 0, 0.47), (SHEATH + 0.1, 0, 0.47))]
    if kind == "hook":
        parts.append(
            rod((0.25, 1, 0), (0.2, 0.9, 0.11), (0, 0.35, 0.11), (0.2, 0, 0.11), (0.8, 0, 0.12), (HINGE, 0, 0.2))
        )
    for side in (1, -1) if kind != "hook" else ():
        thickness = (0.2, 0.2, 0.24) if kind == "grasper" else (0.04, 0.17, 0.24)
        rings = zip((0, 0.2, 1.8, HINGE), (0, *thickness))
        opening = 0 if closed else 0.32
        parts.append(
            rod(
                *((x, side * (0.8 * r + opening * (HINGE - x)), r) for x, r in rings),
                flat=1.6 if kind == "grasper" else 0.5,
            )
        )
    firsts = np.cumsum([0, *(len(points) for points, _ in parts)])
    return np.vstack([points for points, _ in parts]), np.vstack([x + n for (_, x), n in zip(parts, firsts)])


class LaparoscopicInstrument:
    """Adds an instrument to a scene, in `createScene`. Its shaft always passes through its port.

    It has the materials steel and plastic, and the class "instrument". Its tip pushes the `tissues`. As it closes, a
    grasper or a hook takes hold of what is at its tip. Scissors then cut, by removing elements, if the body has a
    triangle or tetrahedron topology with its modifier.

    Args:
        root: the scene's root node.
        kind: "grasper", "hook" or "scissors".
        port: (3,), the trocar's place.
        tip: (3,), where the tip starts.
        diameter: of the shaft, in scene units. A real one has 5 mm. The tip reaches twice as far.
        tissues: the nodes, each with a MechanicalObject and an implicit solver above it, that it acts on.
        stiffness: of its hold on each of a tissue's points. Take about Young's modulus times the size of an element.
        name: of its node; by default its kind, with a capital.

    Attributes:
        tip: where it is now.
        force: (3,), on the tip, at the last `move`.

    Example:
        >>> import sofa_plugin
        >>> def createScene(root):
        ...     sofa_plugin.include(root, "liver.scn")
        ...     hook = sofa_plugin.LaparoscopicInstrument(root, "hook", (9, 9, 9), (0, 6, 3), 0.3, [root.Liver], 3000)
        ...     sofa_plugin.on_step(root, lambda time: hook.move((0, 6 - time, 3 - time), closed=time > 2))
    """

    def __init__(
        self,
        root: Node,
        kind: str,
        port: ArrayLike,
        tip: ArrayLike,
        diameter: float = 5,
        tissues: Sequence[Node] = (),
        stiffness: float = 1e4,
        name: str | None = None,
    ) -> None:
        require_among("instrument", [kind], KINDS)
        self._kind, self._port, self._start = kind, as_point(port), as_point(tip)
        self._diameter = as_number("diameter", diameter, 1e-9, 1e9)
        if not (span := math.dist(self._port, self._start)):
            raise InputError(f"the tip must start away from the port, got {self._start.tolist()} for both")
        node = root.addChild(name or kind.title())
        node.addObject("InfoComponent", name=INSTRUMENT)
        stiffness = as_number("stiffness", stiffness, 0, 1e15)
        self._tissues = [
            Tissue(x, node.addChild(f"Anchors{n}"), stiffness, kind == "scissors") for n, x in enumerate(tissues)
        ]
        length = max(3 * span / self._diameter, 60)
        self._shaft = rod((SHEATH, 0, 0.3), (SHEATH + 0.1, 0, 0.5), (SHEATH + 0.5, 0, 0.5), (length, 0, 0.5))
        self._ends = {closed: end_of(kind, closed) for closed in (False, True)}
        self._states = []
        for part, (points, triangles) in (("Shaft", self._shaft), ("End", self._ends[False])):
            moved = node.addChild(part)
            self._states.append(moved.addObject("MechanicalObject", name="state", position=points.tolist()))
            visual = moved.addChild("Visual")
            visual.addObject("OglModel", name="model", position=points.tolist(), triangles=triangles.tolist())
            visual.addObject("IdentityMapping")
        path = node.getPathName()
        attach(root, materials={f"{path}/Shaft": "plastic", f"{path}/End": "steel"}, classes={path: "instrument"})
        self._closed = False
        self._show(self._start)
        self.force: Any = np.zeros(3)
        on_reset(root, lambda: self.move(self._start))

    @property
    def holding(self) -> bool:
        """Whether it has hold of a tissue."""
        return any(len(tissue.held) for tissue in self._tissues)

    def move(self, tip: ArrayLike, closed: bool = False) -> None:
        """Puts the tip at a point (3,), with the jaws open or closed. Call it before each step."""
        closing, self._closed = closed and not self._closed, bool(closed)
        self._show(as_point(tip))
        for tissue in self._tissues:
            if self._kind == "scissors":
                tissue.cut(self.tip, 2 * self._diameter * closing)
            elif not closed:
                tissue.release()
            elif closing:
                tissue.grasp(self.tip, 2 * self._diameter)
        self.force = sum((tissue.touch(self.tip, self._diameter) for tissue in self._tissues), np.zeros(3))

    def _show(self, tip: Any) -> None:
        self.tip, outward = tip, unit(self._port - self._start)
        along = unit(self._port - tip)
        along = (
            outward if math.dist(tip, self._port) < 1e-6 * self._diameter else along * np.sign(along @ outward + 1e-12)
        )
        side = unit(np.cross(np.eye(3)[abs(outward).argmin()], along))
        axes = self._diameter * np.array([along, side, np.cross(along, side)])
        for state, (points, _) in zip(self._states, (self._shaft, self._ends[self._closed])):
            state.findData("position").value = points @ axes + tip
