"""Scenes and frames to time things on."""

from typing import Any

import numpy as np

import sofa_plugin
import surreal_native as sn

SIZES = [(320, 240), (1280, 720), (1920, 1080), (3840, 2160)]


def createScene(root: sofa_plugin.Node, labels: int = 1) -> None:
    """So many tilted bands, each a label."""
    root.addObject("InteractiveCamera", position=[0, 0, 10], lookAt=[0, 0, 0])
    rng, classes = np.random.default_rng(0), sn.Style.load("cataract").classes
    for index, left in enumerate(np.linspace(-11, 11, labels, endpoint=False)):
        corners = np.array([[-3, -5, 0], [-3 + 22 / labels, -5, 0], [3 + 22 / labels, 5, 1], [3, 5, 1]]) + np.array(
            [left, 0, 0]
        )
        colour = [*rng.uniform(0.2, 0.9, 3), 1]
        root.addChild(f"Band{index}").addObject(
            "OglModel", name=classes[index % 6], position=corners, quads=[[0, 1, 2, 3]], color=colour
        )
    sofa_plugin.attach(root, lookahead=True)


SCENES: dict[str, tuple[str, dict[str, Any]]] = {
    "cataract": ("cataract", {}),
    "organ": ("organ", {}),
    "1 label": (__file__, {"labels": 1}),
    "50 labels": (__file__, {"labels": 50}),
}


def simulation_of(scene: str, size: tuple[int, int], **options: Any) -> sofa_plugin.Simulation:
    return sofa_plugin.Simulation(SCENES[scene][0], size, arguments=SCENES[scene][1], **options)


def first_frame(size: tuple[int, int], scene: str = "cataract", **options: Any) -> tuple[Any, dict[int, str]]:
    """With its labels' classes."""
    with simulation_of(scene, size, **options) as simulation:
        return simulation.draw(), {x.id: x.class_name for x in simulation.labels if not x.see_through}
