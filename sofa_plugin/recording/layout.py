"""The names in a recording's folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from sofa_plugin.config.streams import IN_RECORDINGS, RIGHT, with_right
from sofa_plugin.frames import Frame
from surreal_native import InputError

MANIFEST, METRICS, PREVIEW = "manifest.json", "metrics.csv", "preview.png"
INSTRUMENTS, EVENTS, SCORE = "instruments.csv", "events.csv", "score.json"  # of a scene with a procedure
SUFFIXES = {x: IN_RECORDINGS[x.removesuffix(RIGHT)].suffix() for x in with_right(IN_RECORDINGS, stereo=True)}
CAMERA_COLUMNS = ["frame", "fx", "fy", "cx", "cy", *(f"m{row}{column}" for row in range(3) for column in range(4))]
DISTORTION_COLUMN = "k1"  # after those; version 1 has none
INSTRUMENT_COLUMNS = ["frame", "phase", "hand", "instrument", "active", "x", "y", "z", "qx", "qy", "qz", "qw"]
FORCE_COLUMNS = ["force_x", "force_y", "force_z"]  # after those; version 1 has none
EVENT_COLUMNS = ["frame", "event", "phase", "time", "x", "y", "z"]


def frame_path(folder: Path, stream: str, index: int) -> Path:
    return folder / stream / f"{index:06d}{SUFFIXES[stream]}"


def videos(restore: bool, stereo: bool, overlay: bool) -> dict[str, str]:
    """Stream -> file name"""
    streams = ["stylized", "restored"] if restore else ["stylized"]
    names = {name: f"{name}.mp4" for name in with_right(streams, stereo)}
    return names | ({"shown": "viewport.mp4"} if overlay else {})


def camera_tables(stereo: bool) -> list[str]:
    return [f"{name}.csv" for name in with_right(["cameras"], stereo)]


def files_of(manifest: Mapping[str, Any]) -> list[str]:
    """A recording's own, beside its manifest and its streams. No other name in a manifest is followed."""
    if "files" in manifest:
        known = [*videos(True, True, True).values(), *camera_tables(True), METRICS, PREVIEW, INSTRUMENTS, EVENTS, SCORE]
        return [name for name in known if name in manifest["files"]]
    settings, stereo = manifest["settings"], bool(manifest["stereo"])  # the first release lists none
    movies = videos(bool(settings.get("restore")), stereo, bool(settings.get("record_overlay")))
    of_an_operation = [INSTRUMENTS, SCORE] if manifest.get("scene") == "cataract" else []
    return [*movies.values(), *camera_tables(stereo), METRICS, PREVIEW, *of_an_operation]


def image_of(frame: Frame, stream: str) -> NDArray[Any]:
    image = getattr(frame.right if stream.endswith(RIGHT) else frame, stream.removesuffix(RIGHT), None)
    if image is None:
        why = "they need a Simulation with poses=True" if "poses" in stream else "a recording's streams cannot change"
        raise InputError(f"this frame has no {stream}: {why}")
    return image
