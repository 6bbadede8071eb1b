"""The names in a recording's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from sofa_plugin.frames.frame import Frame
from surreal_native import InputError

MANIFEST, METRICS, PREVIEW = "manifest.json", "metrics.csv", "preview.png"
INSTRUMENTS, SCORE = "instruments.csv", "score.json"  # of a scene with a procedure
RIGHT = "_right"  # what one view has, a stereo pair has twice; the second name ends so

OF_A_VIEW = {"raw": ".png", "stylized": ".png", "restored": ".png", "labels": ".png", "depth": ".tiff"}
OF_A_PAIR = {"disparity": ".tiff", "occlusion": ".png"}
SUFFIXES = OF_A_VIEW | {name + RIGHT: suffix for name, suffix in OF_A_VIEW.items()} | OF_A_PAIR
CAMERA_COLUMNS = ["frame", "fx", "fy", "cx", "cy", *(f"m{row}{column}" for row in range(3) for column in range(4))]
INSTRUMENT_COLUMNS = ["frame", "phase", "hand", "instrument", "active", "x", "y", "z", "qx", "qy", "qz", "qw"]


def frame_path(folder: Path, stream: str, index: int) -> Path:
    return folder / stream / f"{index:06d}{SUFFIXES[stream]}"


def with_right(names: Sequence[str], stereo: bool) -> list[str]:
    return [*names, *(name + RIGHT for name in names if stereo and name not in OF_A_PAIR)]


def videos(restore: bool, stereo: bool, overlay: bool) -> dict[str, str]:
    """Stream -> file name"""
    names = {name: f"{name}.mp4" for name in with_right(["stylized", "restored"][: 1 + restore], stereo)}
    return names | ({"shown": "viewport.mp4"} if overlay else {})


def camera_tables(stereo: bool) -> list[str]:
    return [f"{name}.csv" for name in with_right(["cameras"], stereo)]


def files_of(manifest: Mapping[str, Any]) -> list[str]:
    """A recording's own, beside its manifest and its streams. No other name in a manifest is followed."""
    if "files" in manifest:
        known = [*videos(True, True, True).values(), *camera_tables(True), METRICS, PREVIEW, INSTRUMENTS, SCORE]
        return [name for name in known if name in manifest["files"]]
    settings, stereo = manifest["settings"], bool(manifest["stereo"])  # the first release lists none
    movies = videos(bool(settings.get("restore")), stereo, bool(settings.get("record_overlay")))
    of_an_operation = [INSTRUMENTS, SCORE] * (manifest.get("scene") == "cataract")
    return [*movies.values(), *camera_tables(stereo), METRICS, PREVIEW, *of_an_operation]


def streams_to_save(wanted: Sequence[str], restore: bool, stereo: bool) -> list[str]:
    names = list(dict.fromkeys([wanted] if isinstance(wanted, str) else wanted))
    for name in names:
        if name not in OF_A_VIEW | OF_A_PAIR:
            raise InputError(f"there is no stream {name!r} to save; there are {', '.join(OF_A_VIEW | OF_A_PAIR)}")
        if (name == "restored" and not restore) or (name in OF_A_PAIR and not stereo):
            raise InputError(f"the stream {name} needs {'--restore' if name == 'restored' else '--stereo BASELINE'}")
    return with_right(names, stereo)


def image_of(frame: Frame, stream: str) -> NDArray[Any]:
    image = getattr(frame.right if stream.endswith(RIGHT) else frame, stream.removesuffix(RIGHT), None)
    if image is None:
        raise InputError(f"this frame has no {stream}: a recording's streams cannot change while it runs")
    return image
