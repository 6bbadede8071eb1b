"""Reading and writing beside the main work, where there is a core for it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

import surreal_native as sn

Item = TypeVar("Item")


def has_spare_core() -> bool:
    return "cpu" not in sn.backends() or sn.thread_count() > 1


class Background:
    """Runs jobs in order on a thread, which Ctrl-C does not cut short. Close it, also after an error.

    What a job raises comes out of a later `submit`, and of `close`. The jobs after it are not run.
    """

    def __init__(self) -> None:
        self._thread, self._backlog = ThreadPoolExecutor(1, "surreal-writer"), 2 * has_spare_core()
        self._jobs: deque[Future[None]] = deque()
        self._failure: Exception | None = None

    def submit(self, job: Callable[[], object]) -> None:
        self._jobs.append(self._thread.submit(self._run, job))
        while self._jobs and (len(self._jobs) > self._backlog or self._jobs[0].done()):
            wait([self._jobs[0]])
            self._jobs.popleft().result()

    def close(self) -> None:
        while not all(job.done() for job in self._jobs):
            with suppress(KeyboardInterrupt):  # the files that they write are about to be closed
                wait(self._jobs)
        self._thread.shutdown()
        if self._failure:
            raise self._failure

    def _run(self, job: Callable[[], object]) -> None:
        if self._failure:
            raise self._failure
        try:
            job()
        except Exception as error:
            self._failure = error
            raise


def prefetched(items: Iterable[Item]) -> Iterator[Item]:
    """Each next one is made while the caller works on the last."""
    if not has_spare_core():
        yield from items
        return
    boxed = ([item] for item in items)
    with ThreadPoolExecutor(1, "surreal-reader") as thread:
        coming = thread.submit(lambda: next(boxed, []))
        while box := coming.result():
            coming = thread.submit(lambda: next(boxed, []))
            yield box[0]
