"""Progress on stderr, for work that takes long enough to need it."""

import sys
from collections.abc import Iterable, Iterator

from tqdm import tqdm


def progress[Item](items: Iterable[Item], title: str, total: int | None = None) -> Iterator[Item]:
    pause = 0.5 if sys.stderr.isatty() else 5  # a log needs few lines
    yield from tqdm(items, title, total, leave=False, delay=pause, mininterval=pause)
