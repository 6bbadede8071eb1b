"""A command's results: written aside, and moved into their folder only when they are whole."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sofa_plugin.io.folder import OutputFolder
from sofa_plugin.io.listing import AnyPath, as_path, as_paths
from sofa_plugin.recording.layout import MANIFEST
from surreal_native import InputError

LISTING = "results.json"  # the files written, so that --overwrite removes those and no others
ELSEWHERE = "choose another folder with --out"


class Results(ExitStack):
    """Use it in a `with` block. `names` are the files and folders that may be written.

    What is entered on it is closed before the files are moved in.
    """

    def __init__(
        self, command: str, folder: AnyPath, names: Sequence[str], inputs: Sequence[AnyPath], overwrite: bool
    ) -> None:
        super().__init__()
        self._command = command
        self.folder = folder = as_path(folder)
        self.files: list[str] = []  # the paths of the files and folders that were written
        with ExitStack() as held:
            self._output = held.enter_context(OutputFolder(folder))
            self._require_room([folder / name for name in (*names, LISTING)], as_paths(inputs), overwrite)
            self._aside = Path(held.enter_context(tempfile.TemporaryDirectory(".partial", ".", folder)))
            self.push(held.pop_all())
        self.push(self._move_in)

    def _require_room(self, targets: Sequence[Path], inputs: Sequence[Path], overwrite: bool) -> None:
        folder = self.folder
        if (folder / MANIFEST).exists():
            raise InputError(f"{folder} is a recording, whose files would be lost: {ELSEWHERE}")
        if (other := read_listing(folder).get("command", self._command)) != self._command:
            raise InputError(f"{folder} holds the results of surreal {other}: {ELSEWHERE}")
        for source in inputs:
            if source.resolve() == folder.resolve() or any(
                source.resolve().is_relative_to(target.resolve()) for target in [*targets, *self._earlier()]
            ):
                raise InputError(f"the results would mix with or replace the input {source}: {ELSEWHERE}")
        require_free(targets, overwrite)

    def path(self, *parts: str) -> Path:
        """Where to write a file for now."""
        path = self._aside.joinpath(*parts)
        path.parent.mkdir(exist_ok=True)
        return path

    def write_table(self, name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        with self.path(name).open("w", newline="", encoding="utf-8", errors="replace") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *rows])

    def _move_in(self, error: type[BaseException] | None, *_: object) -> None:
        if error:
            return
        aside = self._aside
        self.files = sorted(str(self.folder / path.name) for path in aside.iterdir())
        files = sorted(str(path.relative_to(aside)) for path in aside.rglob("*") if path.is_file())
        (aside / LISTING).write_text(json.dumps({"command": self._command, "files": files}, indent=0))
        self._output.remove(self._earlier())
        for name in [*files, LISTING]:
            (self.folder / name).parent.mkdir(exist_ok=True)
            (aside / name).replace(self.folder / name)

    def _earlier(self) -> list[Path]:
        paths = [self.folder / name for name in read_listing(self.folder).get("files", ())]
        return [path for path in paths if path.resolve().is_relative_to(self.folder.resolve()) and path.is_file()]


def default_folder(source: AnyPath, suffix: str) -> Path:
    return Path("out") / f"{as_path(source).resolve().stem}-{suffix}"


def frames_in(path: Path) -> Path:
    """Of a command's results, the frames, and not the plots beside them. Any other path stands for itself."""
    if not (listing := read_listing(path)):
        return path
    stream = "restored" if listing["command"] == "restore" else "stylized"
    for name in (stream, f"{stream}.mp4"):
        if any(name in Path(file).parts for file in listing["files"]):
            return path / name
    raise InputError(f"{path} holds the results of surreal {listing['command']}, which are no frames: name its input")


def read_listing(folder: Path) -> dict[str, Any]:
    try:
        listing = json.loads((folder / LISTING).read_bytes())
        files = [name for name in listing["files"] if isinstance(name, str) and "\0" not in name]
        return {"command": listing["command"], "files": files}
    except (OSError, ValueError, TypeError, LookupError, RecursionError):
        return {}


def require_free(targets: Iterable[Path], overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    sources = {source.resolve() for source in inputs}
    for target in targets:
        if target.resolve() in sources:
            raise InputError(f"the result would replace the input {target}: choose another place with --out")
        if target.exists() and not overwrite:
            raise InputError(f"{target} exists: choose another place with --out, or replace it with --overwrite")


@contextmanager
def claimed(target: Path, overwrite: bool) -> Iterator[None]:
    """Around the writing of a file, which another run may have made since it was found free."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        require_free([target], overwrite)
    try:
        yield
    finally:
        if not target.stat().st_size:
            target.unlink()
