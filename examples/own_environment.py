"""Make a Gymnasium environment of any scene: here the agent pushes a ball to the origin."""

from typing import Any

import numpy as np
import trimesh

import sofa_plugin
from sofa_plugin.learning.gym import SceneEnv


def createScene(root: sofa_plugin.Node) -> None:  # or name a .scn file
    ball, mesh = root.addChild("Ball"), trimesh.creation.icosphere(2)
    ball.addObject("EulerImplicitSolver")
    ball.addObject("CGLinearSolver", iterations=10, tolerance=1e-9, threshold=1e-9)
    ball.addObject("MechanicalObject", name="state", position=mesh.vertices + np.array([2, 0, 0]))
    ball.addObject("UniformMass", totalMass=1)
    ball.addChild("Visual").addObject("OglModel", position=mesh.vertices, triangles=mesh.faces)
    ball.Visual.addObject("IdentityMapping")
    root.findData("gravity").value = [0, 0, 0]


def place(simulation: sofa_plugin.Simulation) -> Any:
    return simulation.root.Ball.state.position.value.mean(0)


def act(simulation: sofa_plugin.Simulation, action: Any) -> None:
    velocity = simulation.root.Ball.state.velocity
    velocity.value = np.zeros_like(velocity.value) + 3 * action


def reward(simulation: sofa_plugin.Simulation) -> float:
    return -float(np.linalg.norm(place(simulation)))


def arrived(simulation: sofa_plugin.Simulation) -> bool:
    return reward(simulation) > -0.2


if __name__ == "__main__":
    looks: dict[str, Any] = {"materials": {"/Ball": "bowel"}, "scope": "laparoscope", "randomize": True}
    with SceneEnv(createScene, 3, act, reward, arrived, observation=["stylized", "state"], state=place, **looks) as env:
        observation, info = env.reset(seed=0)
        for _ in range(60):
            observation, _, terminated, truncated, info = env.step(np.clip(-observation["state"], -1, 1))
            if terminated:
                break
        print(f"arrived: {terminated}, image {observation['stylized'].shape}")
