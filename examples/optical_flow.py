"""Get ground-truth optical flow, and a mask of the transparent cornea."""

import numpy as np

import sofa_plugin

with sofa_plugin.Simulation("cataract", size=(320, 180), flow=True) as simulation:
    simulation.layers = ["/Eye/Cornea"]
    first, second = simulation.frames(2)

assert second.motion is not None  # the first frame has none
print("The cornea covers", first.layers["/Eye/Cornea"].sum(), "pixels")
print("The largest motion is", np.nanmax(np.linalg.norm(second.motion.flow, axis=2)), "pixels")
