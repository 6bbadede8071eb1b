"""A recording's folder: which files in it are an earlier recording's, and which are someone else's."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sofa_plugin.io.folder import FolderLock, remove_if_empty
from sofa_plugin.recording import manifest
from sofa_plugin.recording.layout import MANIFEST, SUFFIXES, files_of, frame_path
from sofa_plugin.recording.manifest import read_manifest
from surreal_native import InputError


class Folder(FolderLock):
    """For a recording of these `files` and `streams`. Nothing is removed until `clear()`.

    Attributes:
        earlier: the manifest of the recording that is there; empty if there is none.
    """

    def __init__(self, path: Path, files: Sequence[str], streams: Sequence[str], overwrite: bool) -> None:
        super().__init__(path)
        self.earlier: dict[str, Any] = {}
        with suppress(InputError):
            self.earlier = read_manifest(path)
        try:
            self._require_room(files, streams, overwrite)
        except BaseException:
            self.release()
            raise

    def clear(self) -> None:
        """Removes the earlier recording. Its manifest stays to list what is left, until the new one replaces it."""
        doomed = self._earlier_files()
        if self.earlier:
            manifest.write(self.path / MANIFEST, self.earlier | {"finished": False})
        left_by_a_killed_run = [*self.path.glob(".*.partial"), *self.path.glob("*/.*.partial")]
        for path in [*doomed, *filter(Path.is_file, left_by_a_killed_run)]:
            path.unlink(missing_ok=True)
        for stream in SUFFIXES.keys() & {*self.earlier.get("streams", ())}:
            remove_if_empty(self.path / stream)

    def _require_room(self, files: Sequence[str], streams: Sequence[str], overwrite: bool) -> None:
        if self.earlier and not overwrite:
            advice = "choose another folder with --out, or replace it with --overwrite"
            raise InputError(f"{self.path / MANIFEST} exists: {advice}")
        wanted = [self.path / name for name in [*files, *[MANIFEST] * (not self.earlier)]]
        wanted += [path for x in streams for path in self.path.glob(f"{x}/{'[0-9]' * 6}{SUFFIXES[x]}")]
        if foreign := sorted({*filter(os.path.lexists, wanted)} - {*self._earlier_files()}):
            advice = "move it, or choose another folder with --out"
            raise InputError(f"{foreign[0]} exists, and no earlier recording lists it: {advice}")

    def _earlier_files(self) -> list[Path]:
        if not self.earlier:
            return []
        found = [self.path / name for name in files_of(self.earlier)]
        for stream in SUFFIXES.keys() & {*self.earlier["streams"]}:
            count = self.earlier["frames"]
            while not self.earlier["finished"] and frame_path(self.path, stream, count).exists():
                count += 1  # the manifest of a run that was killed is behind
            numbered = (x for x in self.path.glob(f"{stream}/*") if x.stem.isdecimal() and int(x.stem) < count)
            found += sorted((x for x in numbered if x == frame_path(self.path, stream, int(x.stem))), reverse=True)
        return found
