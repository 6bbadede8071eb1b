"""Fit a style to arrays, save it, and stylize with it. This needs no SOFA."""

import numpy as np

import surreal_native as sn

rng = np.random.default_rng(0)
images = rng.integers(0, 256, (2, 120, 160, 3), np.uint8)  # these stand in for your own images
label_maps = rng.integers(0, 3, (2, 120, 160))
classes = {1: "skin", 2: "iris"}

style = sn.Style.fit(images, label_maps, classes, names=["a", "b"], groups=["monday", "tuesday"])
style.save("clinic.style")

stylizer = sn.Stylizer(sn.Style.load("clinic.style"), classes, alpha={"iris": 0.8}, weights="monday")
print(stylizer(images[1], label_maps[1]).shape)
