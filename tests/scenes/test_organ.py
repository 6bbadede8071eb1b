"""The organ task, and the instruments that any scene can have."""

import numpy as np
import pytest

import sofa_plugin
from sofa_plugin import Pointer, Simulation
from sofa_plugin.procedures import Attempt
from sofa_plugin.simulator.cavity import grid_triangles


def finish(simulation):
    while not simulation.procedure.finished:
        simulation.step()
    return simulation.procedure.score_sheet()


@pytest.mark.parametrize("seed", range(3))
def test_the_script_exposes_the_target(seed):
    with Simulation("organ", (160, 90), seed) as simulation:
        before = np.sum(simulation.draw().labels == 2)
        for _ in range(simulation.length - 5):
            simulation.step()
        assert np.sum(simulation.draw().labels == 2) > 2 * before
        assert finish(simulation)["score"] == 100


def test_it_can_be_done_with_the_mouse_and_replayed():
    def point(simulation, camera, place, pressed, steps):
        for _ in range(steps):
            simulation.send(Pointer(*camera.ray(*camera.project(place)), pressed).to_event())
            simulation.step()

    with Simulation("organ", (160, 90), arguments={"scripted": False}) as simulation:
        camera, task = simulation.draw().camera, simulation.procedure
        edge = task.shown_guides[0][:-1].mean(0)
        point(simulation, camera, edge, False, 60)
        point(simulation, camera, edge, True, 5)
        point(simulation, camera, edge + np.array([0, 8, 32]), True, 70)
        attempt = Attempt.of(simulation)
        assert task.finished and attempt.score["score"] == 100
    with Simulation("organ", (16, 12), arguments={"scripted": False}) as simulation:
        attempt.replay(simulation)
        assert attempt.doubt(finish(simulation)) is None


@pytest.mark.parametrize("kind", ["grasper", "hook", "scissors"])
def test_an_instrument_acts_on_any_body_and_passes_through_its_port(kind):
    x, y = np.meshgrid(*[np.linspace(-20, 20, 11)] * 2)
    points, port = np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]), np.array([30, 0, 40])

    def createScene(root):
        root.findData("gravity").value = [0, 0, 0]
        root.addObject("InteractiveCamera", position=[15, -90, 50], lookAt=[15, 0, 20])
        sheet = root.addChild("Sheet")
        sheet.addObject("EulerImplicitSolver", rayleighStiffness=0.1)
        sheet.addObject("CGLinearSolver", iterations=25, tolerance=1e-9, threshold=1e-9)
        sheet.addObject("TriangleSetTopologyContainer", name="mesh", position=points, triangles=grid_triangles(11, 11))
        sheet.addObject("TriangleSetTopologyModifier")
        sheet.addObject("MechanicalObject", name="state", position=points)
        sheet.addObject("UniformMass", totalMass=1)
        sheet.addObject("TriangularFEMForceField", youngModulus=50, poissonRatio=0.3)
        sheet.addObject("FixedProjectiveConstraint", indices=np.flatnonzero(abs(points).max(1) == 20))
        tool = sofa_plugin.LaparoscopicInstrument(root, kind, port, (0, 0, 4), 3, [sheet], 1000)
        sofa_plugin.on_step(root, lambda time: tool.move((0, 0, 4 + 20 * max(time - 0.2, 0)), closed=time > 0.1))

    with Simulation(createScene, (160, 120), fps=2) as simulation:
        frame = list(simulation.frames(2))[1]
        lifted = simulation.root.Sheet.state.position.value[:, 2].max()
        left = len(simulation.root.Sheet.mesh.triangles.value)
    assert (lifted > 4, left < 200) == (kind != "scissors", kind == "scissors")
    column, row = frame.camera.project(port).round().astype(int)
    assert frame.legend[frame.labels[row, column] - 1].name == f"/{kind.title()}/Shaft/Visual/model"
    assert {label.class_name for label in frame.legend} == {"instrument"}
