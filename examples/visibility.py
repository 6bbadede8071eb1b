"""Score a smoky image, restore it, and score it again."""

import sofa_plugin
import surreal_native as sn

# For a file of your own, use sofa_plugin.read_image(path).
with sofa_plugin.Simulation("cataract", size=(320, 180), degrade={"smoke": 0.6}) as simulation:
    smoky = simulation.draw().stylized

before, after = sn.visibility(smoky), sn.visibility(sn.restore(smoky))
print(f"visibility {before.score:.2f} because of {before.cause}; restored {after.score:.2f}")
