"""Move the main instrument from Python, as a haptic device would."""

import sofa_plugin

arguments = {"phase": "phaco", "scripted": False}
with sofa_plugin.Simulation("cataract", size=(320, 180), arguments=arguments) as simulation:
    operation = simulation.procedure
    for step in range(30):
        operation.hold([step / 30 - 1, 0, -4], active=True)  # the tip's x, y and z in millimetres
        simulation.step()
    print("Share of the lens removed:", operation.score_sheet()["lens_removed"])
