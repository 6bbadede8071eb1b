"""Fits the bundled style `cataract`.

./run python training/fit_cataract_style.py FOLDER

FOLDER holds frames/ and labels/, with images of the same names: SURGERY_NUMBER.png. CREDITS.md says which they are.
"""

import argparse
from pathlib import Path

import cv2

import surreal_native as sn
from sofa_plugin.io.images import decode_image, read_image
from surreal_native.style.storage import BUNDLED

CLASSES = {1: "skin", 2: "sclera", 3: "iris", 4: "pupil", 5: "instrument", 6: "speculum"}
CREDIT = (
    "Statistics of 15 frames of Cataract-1K (CC BY 4.0), by N. Ghamsarian, Y. El-Shabrawi, S. Nasirihaghighi, "
    "D. Putzgruber-Adamitsch, M. Zinkernagel, S. Wolf, K. Schoeffmann and R. Sznitman, 2024: "
    "https://github.com/Negin-Ghamsarian/Cataract-1K. The instrument masks are theirs. The other regions are "
    "model-labelled; the authors did not make or endorse them, and no clinician has checked them."
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=BUNDLED / "cataract.style")
    args = parser.parse_args()
    paths = sorted((args.folder / "frames").glob("*.png"))
    style = sn.Style.fit(
        (read_image(path) for path in paths),
        (decode_image(args.folder / "labels" / path.name, cv2.IMREAD_GRAYSCALE) for path in paths),
        CLASSES,
        names=[path.stem for path in paths],
        groups=[path.stem.rpartition("_")[0] for path in paths],
        credit=CREDIT,
    )
    style.save(args.out)
    print(f"{args.out}: {len(style.images)} images of {', '.join(style.groups)}")


if __name__ == "__main__":
    main()
