"""Recordings made while a scene runs. Each gets a new folder, so nothing is ever overwritten."""

import atexit
import signal
import threading
from pathlib import Path

from sofa_plugin.frames.frame import Frame
from sofa_plugin.io.folder import claim
from sofa_plugin.recording.recorder import Recorder
from sofa_plugin.recording.source import Source


class LiveRecorder:
    """One recording at a time. A reset, another size or other streams end it and start the next."""

    def __init__(self) -> None:
        self.folder: Path | None = None  # of the current or the last one
        self._recorder: Recorder | None = None
        self._kind: object = None
        self._start = self._last = 0.0
        self._signals: list[int] = []  # those that we catch
        self._writing, self._caught = False, 0

    def add(self, source: Source, frame: Frame) -> None:
        settings = source.settings
        kind = frame.raw.shape, settings.out, settings.save, settings.restore, settings.record_overlay
        if kind != self._kind or frame.time < self._last:
            self.stop()
        if self._recorder is None:
            self.folder = claim(Path(settings.out).expanduser(), "take-{:03d}")
            self._recorder = Recorder(source, self.folder, settings.save)
            self._kind, self._start = kind, frame.time
            atexit.register(self.stop)
            self._catch_signals()
        elif frame.time == self._last:  # SOFA also draws while it is paused
            return
        self._last = frame.time
        self._writing = True
        try:
            self._recorder.write(frame, frame.time - self._start)
        finally:
            self._writing = False
            if self._caught:
                self._on_signal(self._caught)

    def stop(self, finished: bool = True) -> bool:
        """Whether there was a recording to end."""
        recorder, self._recorder = self._recorder, None
        if recorder:
            atexit.unregister(self.stop)
            try:
                recorder.close(finished)
            finally:
                while self._signals and threading.current_thread() is threading.main_thread():
                    signal.signal(self._signals.pop(), signal.SIG_DFL)
        return recorder is not None

    def _catch_signals(self) -> None:
        """Those that would end the process with no `atexit`, as Ctrl-C does in runSofa."""
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) in (None, signal.SIG_DFL):
                    signal.signal(number, self._on_signal)
                    self._signals.append(number)

    def _on_signal(self, number: int, _: object = None) -> None:
        self._caught = number
        if not self._writing:
            try:
                self.stop()
            finally:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)
