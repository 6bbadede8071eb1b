"""How long work tells its progress."""

from collections.abc import Callable, Iterable
from typing import Any

# As `tqdm.tqdm`, it gets the items, a title and their number if that is known, and passes the items on.
type Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]


def tracked[Item](items: Iterable[Item], title: str, total: int | None, progress: Progress | None) -> Iterable[Item]:
    return progress(items, title, total) if progress else items
