"""Where a finished frame goes: to the viewport, into a live recording, and to the subscribers."""

from collections.abc import Callable
from dataclasses import replace

from sofa_plugin.display.viewport import Viewport
from sofa_plugin.frames.frame import Frame
from sofa_plugin.recording.live import LiveRecorder
from sofa_plugin.recording.source import Source
from sofa_plugin.simulator.controller_data import ControllerData


class Sinks:
    """While `probing`, a frame goes no further than the viewport. `stop_recording` switches the setting off."""

    def __init__(self, source: Source, data: ControllerData, stop_recording: Callable[[], None]) -> None:
        self.viewport, self.recorder = Viewport(), LiveRecorder()
        self.subscribers: list[Callable[[Frame], object]] = []
        self.last: Frame | None = None
        self.probing = False
        self._source, self._data, self._stop_recording = source, data, stop_recording

    def deliver(self, frame: Frame, hint: str | None, shrink: int) -> Frame:
        """Returns the frame with what is `shown` of it."""
        shown, visibility = self.viewport.show(frame, self._source.settings, hint, shrink)
        self._data.publish(visibility)
        self.last = frame = replace(frame, shown=shown)
        if not self.probing:
            self._record(frame)
            for callback in self.subscribers:
                callback(frame)
        return frame

    def _record(self, frame: Frame) -> None:
        try:
            if self._source.settings.record:
                self.recorder.add(self._source, frame)
            elif self.recorder.stop():
                self.viewport.overlay.notify(f"saved {self.recorder.folder}")
        except Exception as error:
            self._stop_recording()
            self.viewport.overlay.notify(f"recording stopped: {error}")
            self.recorder.stop(finished=False)
            raise
