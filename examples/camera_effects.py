"""Add camera effects in a simulation, and to an array."""

import sofa_plugin
import surreal_native as sn

optics = sn.Optics(blur=0.6, aperture=60, glare=0.5, vignette=0.3, grain=1.5, gain={"pupil": 1.2})
with sofa_plugin.Simulation("cataract", size=(320, 180), optics=optics, degrade={"light": 0.5}) as simulation:
    frame = simulation.draw()

noisy = sn.Degradation(haze=0.3, noise=8)(frame.raw, seed=1)
smooth = sn.guided_filter(frame.raw, noisy, radius=8, eps=1e-3)
print(noisy.dtype, smooth.dtype)
