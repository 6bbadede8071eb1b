"""Lets the pipeline work on one frame while the scene goes on to the next."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from sofa_plugin.frames import Frame
from sofa_plugin.io.background import SideThread


class Lookahead:
    """`present` gets each finished frame, on the scene's own thread."""

    def __init__(self, present: Callable[[Frame], Frame]) -> None:
        self._present, self._thread = present, SideThread()
        self._working: deque[Future[Frame]] = deque()
        self._ready: deque[Frame | Exception] = deque()

    def add(self, process: Callable[[], Frame]) -> None:
        self._working.append(self._thread.start(process))

    def settle(self, but: int = 0) -> None:
        """Waits for all frames, but for so many. An error waits for its turn in `take`."""
        while len(self._working) > but:
            try:
                self._ready.append(self._present(self._working.popleft().result()))
            except Exception as error:
                self._ready.append(error)

    def take(self, but: int = 0) -> Iterator[Frame]:
        self.settle(but)
        while self._ready:
            if isinstance(result := self._ready.popleft(), Exception):
                raise result
            yield result

    def close(self) -> None:
        self._working.clear()
        self._thread.shutdown()
