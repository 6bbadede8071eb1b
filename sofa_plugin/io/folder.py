"""An output folder, which one run at a time writes into, and from which only listed files are ever removed."""

import fcntl
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from surreal_native import InputError


class OutputFolder(AbstractContextManager["OutputFolder"]):
    """It is made, tried and locked at once, so that a run fails before its work. Use it in a `with` block.

    Recordings, data sets and the results of commands each list their own files. All others are the user's.
    """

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

    def require_free(self, wanted: Iterable[Path], own: Iterable[Path] = ()) -> None:
        """Refuses to write where there is a file that is not among an earlier run's `own`."""
        if foreign := sorted({*filter(os.path.lexists, wanted)} - {*own}):
            advice = "move it, or choose another folder with --out"
            raise InputError(f"{foreign[0]} exists, and no earlier run lists it: {advice}")

    def remove(self, files: Iterable[Path], subfolders: Iterable[Path] = ()) -> None:
        """Removes these files, what a killed run left half written, and those `subfolders` that are then empty."""
        for path in list(files):
            path.unlink(missing_ok=True)
        for folder in (*subfolders, self.path):
            for path in filter(Path.is_file, folder.glob(".*.partial")):
                path.unlink(missing_ok=True)
            if folder != self.path:
                remove_if_empty(folder)

    def release(self) -> None:
        for folder in self._made:
            remove_if_empty(folder)
        os.close(self._lock)

    def __exit__(self, *_: object) -> None:
        self.release()


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()


def claim(folder: str | os.PathLike[str], pattern: str) -> Path:
    """Makes the first numbered file or folder that does not exist, even if another process wants one too."""
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        path = folder / pattern.format(number)
        try:
            if path.suffix:
                path.touch(exist_ok=False)
            else:
                path.mkdir()
            return path
        except FileExistsError:
            number += 1
