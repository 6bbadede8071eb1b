"""Lets the pipeline work on one frame while the scene goes on to the next."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from sofa_plugin.frame import Frame


class Lookahead:
    """`present` gets each finished frame, on the scene's own thread."""

    def __init__(self, present: Callable[[Frame], Frame]) -> None:
        self._present, self._thread = present, ThreadPoolExecutor(1, "surreal-pipeline")
        self._working: deque[Future[Frame]] = deque()
        self._ready: deque[Frame] = deque()

    def add(self, process: Callable[[], Frame]) -> None:
        self._working.append(self._thread.submit(process))

    def settle(self, but: int = 0) -> None:
        """Waits for all frames, but for so many."""
        while len(self._working) > but:
            self._ready.append(self._present(self._working.popleft().result()))

    def take(self, but: int = 0) -> Iterator[Frame]:
        self.settle(but)
        while self._ready:
            yield self._ready.popleft()

    def close(self) -> None:
        self._thread.shutdown()
