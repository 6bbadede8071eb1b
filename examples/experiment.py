"""Dim the lamp step by step while the scene runs, and see what restoration wins back."""

from statistics import fmean

import sofa_plugin

print("light  visibility  restored")
with sofa_plugin.Simulation("cataract", size=(640, 360), optics={"blur": 0.6, "grain": 0}, restore=True) as simulation:
    for light in (1, 0.7, 0.5, 0.3):
        simulation.attachment.change(degrade={"light": light})
        frames = list(simulation.frames(3))
        before = fmean(frame.visibility.score for frame in frames)
        after = fmean(frame.restored_visibility.score for frame in frames if frame.restored_visibility)
        print(f"{light:5.1f}  {before:10.3f}  {after:8.3f}")
