"""Match a simulated stereo pair, compare with the ground truth, and save the surface."""

import numpy as np

import sofa_plugin
import surreal_native as sn

with sofa_plugin.Simulation("cataract", size=(640, 360), stereo=22) as simulation:
    frame = simulation.draw()
assert frame.right is not None and frame.disparity is not None and frame.occlusion is not None

match = sn.match_stereo(frame.stylized, frame.right.stylized)
error = abs(match.disparity - frame.disparity)[~frame.occlusion & (match.confidence > 0.5)]
print(f"density {match.density:.2f}, median error {np.median(error):.2f} pixels")

rig = sofa_plugin.StereoRig.of(frame.camera, frame.right.camera)
depth = sn.depth_from_disparity(match.disparity, rig.focal, rig.baseline, rig.offset)
sn.save_surface("eye.ply", depth, frame.stylized, frame.camera.matrix)
