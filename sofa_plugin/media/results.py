"""A command's results: written aside, and moved into their folder only when they are whole."""

import csv
import json
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from sofa_plugin.recording.layout import MANIFEST
from surreal_native import InputError

LISTING = "results.json"  # the files written, so that --overwrite removes those and no others


class Results:
    """Use it in a `with` block. `names` are the files and folders that may be written."""

    def __init__(
        self, command: str, folder: Path, names: Sequence[str], inputs: Sequence[Path], overwrite: bool
    ) -> None:
        self._command = command
        self.folder, self._made = folder, not folder.exists()
        self.names: list[str] = []  # those that were written
        targets = [folder / name for name in (*names, LISTING)]
        if (folder / MANIFEST).exists():
            raise InputError(f"{folder} is a recording, whose files would be lost: choose another folder with --out")
        if (other := self._listing().get("command", command)) != command:
            raise InputError(f"{folder} holds the results of surreal {other}: choose another folder with --out")
        for source in inputs:
            if source.resolve() == folder.resolve() or any(
                source.resolve().is_relative_to(target.resolve()) for target in [*targets, *self._earlier()]
            ):
                raise InputError(
                    f"the results would mix with or replace the input {source}: choose another folder with --out"
                )
        require_free(targets, overwrite)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._aside = tempfile.TemporaryDirectory(".partial", ".", folder)
        except OSError as error:
            raise InputError(
                f"cannot write to the folder {folder} ({error.strerror}): choose another with --out"
            ) from None

    def path(self, *parts: str) -> Path:
        """Where to write a file for now."""
        path = Path(self._aside.name, *parts)
        path.parent.mkdir(exist_ok=True)
        return path

    def write_table(self, name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        with self.path(name).open("w", newline="", encoding="utf-8", errors="replace") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *rows])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._aside as aside:
            if error is None:
                self._move_in(Path(aside))
        if error and self._made:
            with suppress(OSError):
                self.folder.rmdir()

    def _move_in(self, aside: Path) -> None:
        self.names = sorted(path.name for path in aside.iterdir())
        files = sorted(str(path.relative_to(aside)) for path in aside.rglob("*") if path.is_file())
        (aside / LISTING).write_text(json.dumps({"command": self._command, "files": files}, indent=0))
        for path in self._earlier():
            path.unlink()
        for name in [*files, LISTING]:
            (self.folder / name).parent.mkdir(exist_ok=True)
            (aside / name).replace(self.folder / name)

    def _listing(self) -> dict[str, Any]:
        try:
            listing = json.loads((self.folder / LISTING).read_bytes())
            return {"command": listing["command"], "files": [name for name in listing["files"] if "\0" not in name]}
        except (OSError, ValueError, TypeError, LookupError, RecursionError):
            return {}

    def _earlier(self) -> list[Path]:
        paths = [self.folder / str(name) for name in self._listing().get("files", ())]
        return [path for path in paths if path.resolve().is_relative_to(self.folder.resolve()) and path.is_file()]


def require_free(targets: Iterable[Path], overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    sources = {source.resolve() for source in inputs}
    for target in targets:
        if target.resolve() in sources:
            raise InputError(f"the result would replace the input {target}: choose another place with --out")
        if target.exists() and not overwrite:
            raise InputError(f"{target} exists: choose another place with --out, or replace it with --overwrite")
