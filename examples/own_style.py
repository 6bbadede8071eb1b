"""Fit a style to annotated images, and record with it."""

import sofa_plugin

# This recording stands in for your own images. With those, also pass masks= and classes= to fit_style.
saved = ["stylized", "labels"]
sofa_plugin.record("organ", "out/annotated", frames=3, fps=1, size=(480, 270), save=saved, overwrite=True)

sofa_plugin.fit_style("out/annotated", "out/clinic.style", overwrite=True)
result = sofa_plugin.record("organ", "out/clinic", style="out/clinic.style", frames=3, size=(320, 180), overwrite=True)
print("Recorded", result["frames"], "frames in the new style")
