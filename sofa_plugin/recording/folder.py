"""A recording's folder: which files in it are an earlier recording's."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sofa_plugin.io.folder import OutputFolder
from sofa_plugin.io.json import write_json
from sofa_plugin.recording.layout import MANIFEST, SUFFIXES, files_of, frame_path
from sofa_plugin.recording.manifest import read_manifest
from surreal_native import InputError


class RecordingFolder(OutputFolder):
    """For a recording of these `files` and `streams`. Nothing is removed until `clear()`.

    Attributes:
        earlier: the manifest of the recording that is there; empty if there is none.
    """

    def __init__(self, path: Path, files: Sequence[str], streams: Sequence[str], overwrite: bool) -> None:
        super().__init__(path)
        self.earlier: dict[str, Any] = {}
        try:
            with suppress(InputError):
                self.earlier = read_manifest(path)
            if self.earlier and not overwrite:
                advice = "choose another folder with --out, or replace it with --overwrite"
                raise InputError(f"{path / MANIFEST} exists: {advice}")
            wanted = [path / name for name in (files if self.earlier else [*files, MANIFEST])]
            wanted += [file for x in streams for file in path.glob(f"{x}/{'[0-9]' * 6}{SUFFIXES[x]}")]
            self.require_free(wanted, self._earlier_files())
        except BaseException:
            self.release()
            raise

    def clear(self) -> None:
        """Removes the earlier recording. Its manifest stays to list what is left, until the new one replaces it."""
        doomed = self._earlier_files()
        if self.earlier:
            write_json(self.path / MANIFEST, self.earlier | {"finished": False})
        self.remove(doomed, [self.path / stream for stream in self._earlier_streams()])

    def _earlier_streams(self) -> set[str]:
        return SUFFIXES.keys() & {*self.earlier.get("streams", ())}

    def _earlier_files(self) -> list[Path]:
        found = [self.path / name for name in files_of(self.earlier)] if self.earlier else []
        for stream in self._earlier_streams():
            count = self.earlier["frames"]
            while not self.earlier["finished"] and frame_path(self.path, stream, count).exists():
                count += 1  # the manifest of a run that was killed is behind
            numbered = (x for x in self.path.glob(f"{stream}/*") if x.stem.isdecimal() and int(x.stem) < count)
            found += sorted((x for x in numbered if x == frame_path(self.path, stream, int(x.stem))), reverse=True)
        return found
