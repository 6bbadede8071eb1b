"""Record a few frames with ground truth, and read them back."""

import sofa_plugin

sofa_plugin.record("cataract", "out/short", frames=5, size=(320, 180), save=["labels", "depth"], overwrite=True)

recording = sofa_plugin.Recording("out/short")
frame = recording[-1]
print(len(recording), "frames of shape", frame.stylized.shape)
print("The first label is", recording.labels[0])
print("The nearest point is", frame.depth.min(), "mm away")
print("The instrument's tip is at", frame.instruments["main"].tip)
