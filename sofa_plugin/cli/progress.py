"""Progress on stderr, for work that takes long enough to need it."""

import sys
import time
from collections.abc import Iterable, Iterator


def progress[Item](items: Iterable[Item], title: str, total: int | None = None) -> Iterator[Item]:
    pause = 0.5 if sys.stderr.isatty() else 5  # a log needs few lines
    start, rest = time.monotonic(), iter(items)
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() > start + pause:
            from tqdm import tqdm  # only now, as it takes a tenth of a short command's time to start

            yield from tqdm(rest, title, total, leave=False, initial=done, mininterval=pause)
