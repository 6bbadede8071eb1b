"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Writes a file so that it appears whole or not at all.

    Args:
        path: the file to write or replace. Its folder must exist.

    Yields:
        A hidden path beside `path` to write to. It is renamed to `path` if the block ends without an exception, and
        is removed otherwise.

    Example:
        >>> from pathlib import Path
        >>> import surreal_native as sn
        >>> with sn.replacing(Path("notes.txt")) as partial:
        ...     _ = partial.write_text("whole")
        >>> Path("notes.txt").read_text()
        'whole'
    """
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
