"""A recording's folder: which files in it are ours, and that no other run writes there."""

import fcntl
import json
import os
from collections.abc import Sequence
from pathlib import Path

from sofa_plugin.recording.layout import INSTRUMENTS, MANIFEST, METRICS, PREVIEW, SCORE, SUFFIXES, camera_tables, videos
from surreal_native import InputError

FILES = [MANIFEST, *videos(True, True, True).values(), METRICS, *camera_tables(True), PREVIEW, INSTRUMENTS, SCORE]


class FolderLock:
    """Makes, tries and locks a folder at once, so that a run fails before its work."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._made = [folder for folder in (path, *path.parents) if not folder.exists()]
        try:
            path.mkdir(parents=True, exist_ok=True)
            if not os.access(path, os.W_OK | os.X_OK):
                raise PermissionError(0, "Permission denied")
            self._lock = os.open(path, os.O_RDONLY)
        except OSError as error:
            reason = "it is a file" if path.is_file() else error.strerror
            raise InputError(f"cannot write to the folder {path} ({reason}): choose another with --out") from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise InputError(f"another run is recording into {path}: wait for it, or choose another folder") from None

    def release(self) -> None:
        for folder in self._made:
            remove_if_empty(folder)
        os.close(self._lock)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.release()


class Folder(FolderLock):
    """Nothing is removed until `clear()`."""

    def __init__(self, path: Path, streams: Sequence[str], overwrite: bool) -> None:
        super().__init__(path)
        self._streams = streams
        if not overwrite and (existing := self.earlier_files()):
            self.release()
            raise InputError(f"{existing[0]} exists: choose another folder with --out, or replace it with --overwrite")

    def clear(self) -> None:
        """Removes an earlier recording, its manifest first, and nothing else."""
        left_by_a_killed_run = [*self.path.glob(".*.partial"), *self.path.glob("*/.*.partial")]
        for path in [*self.earlier_files(), *filter(Path.is_file, left_by_a_killed_run)]:
            path.unlink()
        for stream in SUFFIXES:
            remove_if_empty(self.path / stream)

    def earlier_files(self) -> list[Path]:
        """Those of an earlier recording, and any that this one would replace."""
        named = [self.path / name for name in FILES]
        streams = SUFFIXES.keys() & {*self._streams, *self._earlier_streams()}
        frames = [path for stream in sorted(streams) for path in self.path.glob(f"{stream}/*{SUFFIXES[stream]}")]
        numbered = [path for path in frames if path.stem.isdigit() and len(path.stem) >= 6]
        return [path for path in named if os.path.lexists(path)] + numbered

    def _earlier_streams(self) -> list[str]:
        try:
            return list(map(str, json.loads((self.path / MANIFEST).read_bytes())["streams"]))
        except (OSError, ValueError, LookupError, TypeError):
            return []


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()
