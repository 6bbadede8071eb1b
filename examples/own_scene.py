"""A scene of your own: a triangle that stretches. `surreal view examples/own_scene.py` shows it in a window."""

import sofa_plugin


def createScene(root: sofa_plugin.Node) -> None:
    liver = root.addChild("Liver")
    model = liver.addObject("OglModel", position=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles=[[0, 1, 2]])

    def stretch(time: float) -> None:
        model.findData("position").value = [[0, 0, 0], [1 + time, 0, 0], [0, 1, 0]]

    sofa_plugin.on_step(root, stretch)
    sofa_plugin.attach(root, style="cataract", classes={"/Liver": "sclera"})


if __name__ == "__main__":
    with sofa_plugin.Simulation(createScene, size=(320, 240)) as simulation:
        print("The liver's pixels:", [int((frame.labels > 0).sum()) for frame in simulation.frames(5)])
