"""Subscribe to the frames of a running scene, and change its settings."""

import sofa_plugin

with sofa_plugin.Simulation("organ", size=(320, 180)) as simulation:
    attachment = simulation.attachment  # in createScene, this is what attach(root) returns
    attachment.subscribe(lambda frame: print(f"{frame.time:.2f} s: visibility {frame.visibility.score:.2f}"))
    list(simulation.frames(2))

    attachment.controller.alpha.value = "sclera=0.5,instrument=0.3"  # as text, like SOFA's GUI
    attachment.change(view="split", degrade={"haze": 0.4})  # or as Python values
    list(simulation.frames(2))
