"""Keeps two runs from writing into one folder."""

import fcntl
import os
from itertools import count
from pathlib import Path

from surreal_native import InputError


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
            raise InputError(f"another run is writing into {path}: wait for it, or choose another folder") from None

    def release(self) -> None:
        for folder in self._made:
            remove_if_empty(folder)
        os.close(self._lock)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.release()


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()


def claim(folder: Path, pattern: str) -> Path:
    """Makes the first numbered file or folder that does not exist, even if another process wants one too."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = folder / pattern.format(number)
        try:
            path.touch(exist_ok=False) if path.suffix else path.mkdir()
        except FileExistsError:
            continue
        return path
    raise AssertionError
