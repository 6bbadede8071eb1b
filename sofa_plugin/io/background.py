"""Reading and writing beside the main work, where there is a core for it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

import surreal_native as sn


def has_spare_core() -> bool:
    return "cpu" not in sn.backends() or sn.thread_count() > 1


class SideThread(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(1, "surreal")
        self._owner = os.getpid()

    def start[Item](self, job: Callable[[], Item]) -> Future[Item]:
        if self._owner != os.getpid():
            raise RuntimeError("this was opened before the process forked: open it in this process instead")
        try:
            return self.submit(job)
        except RuntimeError:  # once the main thread has ended, executors take no work
            self.shutdown()
            done: Future[Item] = Future()
            done.set_result(job())
            return done


class Background:
    """Runs jobs in order on a thread, which Ctrl-C does not cut short. Close it, also after an error.

    What a job raises comes out of a later `submit`, and of `close`. The jobs after it are not run.
    """

    def __init__(self) -> None:
        self._thread = SideThread()
        self._backlog = 2 if has_spare_core() else 0
        self._jobs: deque[Future[None]] = deque()
        self._failure: Exception | None = None

    def submit(self, job: Callable[[], object]) -> None:
        self._jobs.append(self._thread.start(lambda: self._run(job)))
        while self._jobs and (len(self._jobs) > self._backlog or self._jobs[0].done()):
            wait([self._jobs[0]])
            self._jobs.popleft().result()

    def close(self) -> None:
        reason: BaseException | None = None
        while not all(job.done() for job in self._jobs):
            try:
                wait(self._jobs)
            except KeyboardInterrupt as interrupt:  # it has to wait: the files that they write are about to be closed
                reason = interrupt
        self._thread.shutdown()
        if reason := reason or self._failure:
            raise reason

    def _run(self, job: Callable[[], object]) -> None:
        if self._failure:
            raise self._failure
        try:
            job()
        except Exception as error:
            self._failure = error
            raise


def prefetched[Item](items: Iterable[Item]) -> Iterator[Item]:
    """Each next one is made while the caller works on the last."""
    if not has_spare_core():
        yield from items
        return
    boxed = ([item] for item in items)
    with SideThread() as thread:
        coming = thread.start(lambda: next(boxed, []))
        while box := coming.result():
            coming = thread.start(lambda: next(boxed, []))
            yield box[0]
