"""Recordings and screenshots made while a scene runs. Each gets a new name, so nothing is ever overwritten."""

import atexit
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from sofa_plugin.frame import Frame
from sofa_plugin.media.pictures import write_picture
from sofa_plugin.recording.recorder import Recorder
from surreal_native.arrays import Frame as Picture

if TYPE_CHECKING:
    from sofa_plugin import Attachment


def claim(folder: Path, pattern: str) -> Path:
    """Makes the first numbered file or folder that does not exist, even if another process wants one too."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = folder / pattern.format(number)
        try:
            path.touch(exist_ok=False) if path.suffix else path.mkdir()
        except FileExistsError:
            continue
        return path
    raise AssertionError


def save_screenshot(folder: Path, picture: Picture) -> Path:
    path = claim(folder, "screenshot-{:03d}.png")
    write_picture(path, picture)
    return path


class Takes:
    """One recording at a time. A reset, another size or other streams end it and start the next."""

    def __init__(self) -> None:
        self.folder: Path | None = None  # of the current or the last one
        self._recorder: Recorder | None = None
        self._kind: object = None
        self._start = self._last = 0.0

    def add(self, attachment: "Attachment", frame: Frame) -> None:
        settings = attachment.settings
        kind = frame.raw.shape, settings.out, settings.save, settings.restore, settings.record_overlay
        if kind != self._kind or frame.time < self._last:
            self.stop()
        if self._recorder is None:
            self.folder = claim(Path(settings.out).expanduser(), "take-{:03d}")
            self._recorder = Recorder(attachment, self.folder, settings.save)
            self._kind, self._start = kind, frame.time
            atexit.register(self.stop)
        elif frame.time == self._last:  # SOFA also draws while it is paused
            return
        self._last = frame.time
        self._recorder.write(frame, frame.time - self._start)

    def stop(self, finished: bool = True) -> bool:
        """Whether there was a recording to end."""
        recorder, self._recorder = self._recorder, None
        if recorder:
            atexit.unregister(self.stop)
            recorder.close(finished)
        return recorder is not None
