"""Lowers the resolution of stylizing when the machine cannot keep up, and raises it again when it can."""

import statistics

WINDOW = 12  # frames that each decision rests on
MOST = 3


class FrameRateControl:
    def __init__(self, min_fps: float) -> None:
        self._budget = 1 / min_fps if min_fps else float("inf")
        self._times: list[tuple[float, float]] = []
        self._stylizing: dict[int, float] = {}  # what it took at each factor, when last seen

    def forget(self) -> None:
        """For when a frame's cost has changed, as with the window's size."""
        self._times, self._stylizing = [], {}

    def downscale(self, current: int, frame_time: float, stylizing_time: float) -> int:
        """The factor for the next frame, given what this one took."""
        self._times.append((frame_time, stylizing_time))
        if len(self._times) < WINDOW:
            return current
        whole, self._stylizing[current] = map(statistics.median, zip(*self._times))
        self._times = []
        rest = whole - self._stylizing[current]
        if current > 1 and rest + self._stylizing.get(current - 1, 0) < 0.85 * self._budget:
            return current - 1
        # Where drawing or physics is what is slow, a worse image would buy next to nothing.
        worthwhile = self._stylizing[current] > 0.15 * whole
        return current + 1 if whole > self._budget and worthwhile and current < MOST else current
