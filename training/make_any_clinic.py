"""Makes the bundled style `any-clinic`: wide ranges about the scene's neutral colours.

./run python training/make_any_clinic.py

Its statistics are those of the style `cataract`. They serve for whitening by frame, and to vary each class's colour.
"""

from dataclasses import replace

import numpy as np

import surreal_native as sn
from surreal_native.style.clinic import AffineMap
from surreal_native.style.codecs import LIVE
from surreal_native.style.storage import BUNDLED

MICROSCOPE = {
    "zoom": (0.85, 2.3),
    "aim_x": (-2.5, 2.5),
    "aim_y": (-2, 2),
    "roll": (-30, 30),
    "drift": (0.3, 2.5),
    "focus_height": (-2, 2),
    "lamp": (0.85, 1.25),
    "spot": (19, 50),
    "spot_x": (-2, 2),
    "spot_y": (-2, 2),
    "ambient": (0.1, 0.4),
    "reflex": (0, 1),
}
CAMERA = {
    "blur": (0.5, 2.5),
    "sharpen": (0, 1.2),
    "grain": (1, 5),
    "aperture": (0, 120),
    "compression": (0, 25),
    "gamma": (0.75, 1.35),
    "red": (0.9, 1.3),
    "blue": (0.55, 1.15),
}
PATIENTS = {
    "pupil": (4.5, 8.8),
    "grade": (1, 4.6),
    "vessels": (0.2, 1.8),
    "skin": (0, 1),
    "gaze_x": (-8, 8),
    "gaze_y": (-7, 7),
    "bleeding": (0, 2),
    "lids_wide": (0.85, 1.1),
    "lids_high": (0.92, 1.25),
    "incision": (-105, -45),
    "side_port": (50, 105),
}


def main() -> None:
    unchanged = [AffineMap(np.eye(width, dtype=np.float32), np.zeros(width, np.float32)) for width in LIVE.widths]
    by_depth = [unchanged[:depth] for depth in range(1, len(unchanged) + 1)]
    maps = dict.fromkeys(("skin", "sclera", "iris", "pupil"), by_depth)
    clinic = sn.Clinic(MICROSCOPE, camera=CAMERA, patients=PATIENTS, maps=maps)
    replace(sn.Style.load("cataract"), clinic=clinic).save(BUNDLED / "any-clinic.style")


if __name__ == "__main__":
    main()
