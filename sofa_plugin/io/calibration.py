"""A stereo rig's calibration, from the files that OpenCV's FileStorage writes."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from sofa_plugin.frames import StereoRig
from surreal_native import InputError, RGBImage, SurrealWarning

LARGEST_FILE = 1 << 20


def names_for(side: int, word: str) -> dict[str, str]:
    tail = f"({side}|{word}|{word[0]})"
    return {
        f"M{side}": f"(m|k|cameramatrix|intrinsics?){tail}|{word}(m|k|cameramatrix|intrinsics?)",
        f"D{side}": f"(d|dist|distcoeffs|distortion){tail}|{word}(d|dist|distcoeffs|distortion)",
    }


# OpenCV's sample's name for each entry, and the usual others, in lower case and without punctuation.
NAMES = names_for(1, "left") | names_for(2, "right") | {"R": "r|rot|rotation", "T": "t|trans|translation"}
SIZES = {"width": "(image)?width", "height": "(image)?height", "size": "(image)?size"}
COUNTS = {"M": (9,), "D": (4, 5, 8, 12, 14), "R": (3, 9), "T": (3,)}


def read_entries(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"there is no calibration file {path}")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"a calibration must be at most 1 MB, and {path} is larger")
    try:
        storage = cv2.FileStorage(
            path.read_text("utf-8-sig", "replace"), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
        )
        entries = {}
        for key in storage.root().keys():  # noqa: SIM118
            plain = re.sub("[^a-z0-9]", "", key.lower())
            for name, pattern in (NAMES | SIZES).items():
                if re.fullmatch(pattern, plain):
                    entries[name] = numbers_in(storage.getNode(key))
    except (cv2.error, SystemError, ValueError):
        raise InputError(
            f"{path} is not a calibration as OpenCV writes it: YAML, XML or JSON, in UTF-8 and not compressed"
        ) from None
    return entries


def numbers_in(node: Any) -> Any:
    if node.isSeq():
        return np.concatenate([numbers_in(node.at(index)) for index in range(node.size())])
    return np.ravel(node.mat() if node.isMap() else node.real() if node.isReal() or node.isInt() else np.nan).astype(
        float
    )


@dataclass(frozen=True)
class Calibration:
    """Rectifies views of one size. `rig` and `centre` describe the rectified ones."""

    rig: StereoRig
    centre: tuple[float, float]
    maps: Sequence[Any]

    @classmethod
    def load(cls, paths: Sequence[Path], size: tuple[int, int]) -> Self:
        """From one file, or from the intrinsics in one and the extrinsics in another."""
        entries = {name: value for path in paths for name, value in read_entries(path).items()}
        where = " and ".join(map(str, paths))
        if missing := [name for name in NAMES if name not in entries]:
            raise InputError(f"the calibration in {where} lacks {', '.join(missing)}; it needs {', '.join(NAMES)}")
        for name in NAMES:
            if entries[name].size not in COUNTS[name[0]] or not np.isfinite(entries[name]).all():
                counts = " or ".join(map(str, COUNTS[name[0]]))
                raise InputError(f"{name} in {where} must be {counts} numbers, got {entries[name].tolist()}")
        shift = entries["T"]
        if abs(shift[0]) <= max(abs(shift[1]), abs(shift[2])) or shift[0] > 0:
            raise InputError(
                f"T in {where} must have the second camera to the right, at a negative x, got {shift.tolist()}"
            )
        matrices = [
            resized(entries[name].reshape(3, 3), calibrated_size(entries), size, where) for name in ("M1", "M2")
        ]
        cameras = list(zip(matrices, (entries["D1"], entries["D2"])))
        rotation = entries["R"].reshape(3, -1)
        # Rectified pixels are square, so views that were squeezed into one frame are stretched again.
        squeeze = np.eye(3)
        squeeze[[0, 1], [0, 1]] = np.maximum(matrices[0].diagonal()[1::-1] / matrices[0].diagonal()[:2], 1).round(1)
        size = round(size[0] * squeeze[0, 0]), round(size[1] * squeeze[1, 1])
        square = [x for matrix, distortion in cameras for x in (squeeze @ matrix, distortion)]
        *turns, left, right = cv2.stereoRectify(*square, size, rotation, shift[:, None], alpha=0)[:4]  # type: ignore[call-overload]
        maps = [
            cv2.initUndistortRectifyMap(*camera, turn, projection, size, cv2.CV_32FC1)
            for camera, turn, projection in zip(cameras, turns, (left, right))
        ]
        rig = StereoRig(float(left[0, 0]), float(-right[0, 3] / right[0, 0]), float(right[0, 2] - left[0, 2]))
        return cls(rig, (float(left[0, 2]), float(left[1, 2])), maps)

    def rectified(self, left: RGBImage, right: RGBImage) -> list[Any]:
        return [cv2.remap(view, x, y, cv2.INTER_CUBIC) for view, (x, y) in zip((left, right), self.maps)]


def calibrated_size(entries: dict[str, Any]) -> Any:
    size = entries.get("size", np.concatenate([entries.get(name, []) for name in ("width", "height")]))
    return size if size.size == 2 and (size > 0).all() else None


def resized(matrix: Any, calibrated: Any, size: tuple[int, int], where: str) -> Any:
    """For views that were scaled since, as the halves of a side-by-side video often are."""
    scale = np.ones(2) if calibrated is None else np.divide(size, calibrated)
    matrix = np.vstack([matrix[:2] * scale[:, None], matrix[2]])
    matrix[:2, 2] += (scale - 1) / 2
    if min(matrix[0, 0], matrix[1, 1]) <= 0 or abs(matrix[:2, 2] / size - 0.5).max() > 0.2:
        raise InputError(
            f"the calibration in {where} does not suit views of {size[0]}×{size[1]}: its principal point is at "
            f"{matrix[:2, 2].round().tolist()}. If they were scaled, add its image_width and image_height"
        )
    if calibrated is None and abs(matrix[:2, 2] / size - 0.5).min() > 0.08:
        message = f"the calibration in {where} may be for views of another size: add its image_width and image_height"
        warnings.warn(message, SurrealWarning, stacklevel=2)
    return matrix
