"""Fit a style to annotated images, and record with it."""

import sofa_plugin

# This recording stands in for your own images. With those, also pass masks= and classes= to fit_style.
sofa_plugin.record("organ", "out/annotated", frames=3, size=(480, 270), save=["stylized", "labels"], overwrite=True)

sofa_plugin.fit_style("out/annotated", "out/clinic.style", overwrite=True)
result = sofa_plugin.record("organ", "out/clinic", style="out/clinic.style", frames=3, size=(320, 180), overwrite=True)
print("Recorded", result["frames"], "frames in the new style")
