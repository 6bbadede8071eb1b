"""A stage of your own, which runs live, on a recording and in stereo."""

import numpy as np
from numpy.typing import NDArray

import sofa_plugin


class Smoke(sofa_plugin.Stage):
    """Grey smoke that thickens with time, and hides far things more than near ones."""

    def apply(self, view: sofa_plugin.Frame) -> NDArray[np.uint8]:
        distance = np.minimum(view.depth, 200)  # in millimetres; the background's is infinite
        clear = np.exp(-0.004 * view.time * distance)[..., None]
        return (view.stylized * clear + 180 * (1 - clear)).astype(np.uint8)


if __name__ == "__main__":
    with sofa_plugin.Simulation("organ", size=(320, 180), stages=[Smoke()]) as simulation:
        *_, frame = simulation.frames(5)
    print("live:", frame.stylized[0, 0])

    sofa_plugin.record("organ", "out/clear", frames=5, size=(320, 180), save=["raw", "labels", "depth"], overwrite=True)
    sofa_plugin.stylize("out/clear", "out/smoky", stages=[Smoke()], pictures=True, overwrite=True)
    print("on a recording:", sofa_plugin.read_image("out/smoky/stylized/000004.png")[0, 0])

    with sofa_plugin.Simulation("organ", size=(320, 180), stereo=5, stages=[Smoke()]) as simulation:
        *_, frame = simulation.frames(5)
    assert frame.right is not None
    print("in stereo:", frame.stylized[0, 0], frame.right.stylized[0, 0])
