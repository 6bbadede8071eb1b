"""Matches the bundled style `cataract`, by the steps of `surreal match`.

./run python training/fit_cataract_style.py FOLDER

FOLDER holds frames/ and labels/, with images of the same names: SURGERY_NUMBER.png. CREDITS.md says which they are.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2

import surreal_native as sn
from sofa_plugin.io.images import decode_image, read_image
from sofa_plugin.matching.classes import NAMES
from sofa_plugin.matching.eyes import find_eye
from sofa_plugin.matching.fitting import fit_colours, measure_clinic
from sofa_plugin.scenes.eye.patient import MECHANICAL
from surreal_native.style.storage import BUNDLED

CREDIT = (
    "Statistics of 15 frames of Cataract-1K (CC BY 4.0), by N. Ghamsarian, Y. El-Shabrawi, S. Nasirihaghighi, "
    "D. Putzgruber-Adamitsch, M. Zinkernagel, S. Wolf, K. Schoeffmann and R. Sznitman, 2024: "
    "https://github.com/Negin-Ghamsarian/Cataract-1K. The instrument masks are theirs. The other regions are "
    "model-labelled; the authors did not make or endorse them, and no clinician has checked them."
)
# Set by eye, beside the frames: what matching does not measure, and where 15 partly labelled frames mislead it.
CAMERA = {"blur": (1.4, 1.8), "grain": (2.2, 2.8)}
MICROSCOPE = {
    "aim_x": (-1.5, 1),
    "aim_y": (-0.3, 1.5),
    "roll": (-8, 8),
    "spot": (17.5, 20),
    "ambient": (0.17, 0.21),
    "reflex": (0.2, 0.65),
}
PATIENTS = {"tape": (0, 0), "bleeding": (0.1, 0.8), "iodine": (0.5, 1)}


def as_default(clinic: sn.Clinic) -> sn.Clinic:
    """The default keeps the documented sizes and patients, can be restyled without depth, and is quick."""
    camera = {name: ends for name, ends in clinic.camera.items() if name not in ("aperture", "compression")} | CAMERA
    microscope = {name: ends for name, ends in clinic.microscope.items() if name != "focus_height"} | MICROSCOPE
    patients = {name: ends for name, ends in clinic.patients.items() if name not in MECHANICAL} | PATIENTS
    return replace(clinic, aspect=None, microscope=microscope, camera=camera, patients=patients)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=BUNDLED / "cataract.style")
    args = parser.parse_args()
    paths = sorted((args.folder / "frames").glob("*.png"))
    images = [read_image(path) for path in paths]
    masks = [decode_image(args.folder / "labels" / path.name, cv2.IMREAD_GRAYSCALE) for path in paths]
    names, groups = [path.stem for path in paths], [path.stem.rpartition("_")[0] for path in paths]
    statistics = sn.Style.fit(images, masks, NAMES, names=names, groups=groups, credit=CREDIT)
    eyes = {name: eye for name, *frame in zip(names, images, masks) if (eye := find_eye(*frame))}
    clinic = measure_clinic([[eyes[x] for x in members if x in eyes] for members in statistics.groups.values()])
    style = fit_colours(statistics, as_default(clinic), list(eyes.values()), None).style
    style.save(args.out)
    print(f"{args.out}: an eye in {len(eyes)} of {len(names)} images. {style.clinic}")


if __name__ == "__main__":
    main()
