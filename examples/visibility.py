"""Score a dim image, restore it, and score it again."""

import sofa_plugin
import surreal_native as sn

# For a file of your own, use sofa_plugin.read_image(path).
with sofa_plugin.Simulation("cataract", size=(320, 180), degrade={"light": 0.3}, optics="off") as simulation:
    dim = simulation.draw().stylized

restored = sn.restore(dim)
print(f"visibility {sn.visibility(dim).score:.3f}, restored {sn.visibility(restored).score:.3f}")
