"""What changes while a recording runs, so that restyling can follow it."""

from typing import Any

from sofa_plugin.config.settings import Settings
from sofa_plugin.frames.frame import Frame


class History:
    """The first frame and the last, and which settings and labels changed at which frame."""

    def __init__(self, first: Frame) -> None:
        self.first = self.last = first
        self.settings: list[dict[str, Any]] = []
        self.legends = [{"frame": 0, **legend_of(first)}]
        self.credits = [first.style.credit] if first.style else []
        self.disparities: list[float] = []  # the least and the most so far

    def note(self, number: int, frame: Frame) -> None:
        last, self.last = self.last, frame
        if frame.settings is not last.settings:
            self._note_settings(number, frame, last)
        if frame.legend is not last.legend and legend_of(frame) != legend_of(last):
            self.legends.append({"frame": number, **legend_of(frame)})
        if frame.disparity is not None and frame.labels.any():
            seen = frame.disparity[frame.labels > 0]
            ends = [float(seen.min()), float(seen.max()), *self.disparities]
            self.disparities = [min(ends), max(ends)]

    def _note_settings(self, number: int, frame: Frame, last: Frame) -> None:
        before, now = vars(last.settings), vars(frame.settings)
        changed = Settings.public({name: x for name, x in now.items() if repr(x) != repr(before[name])})
        if frame.style and frame.style is not last.style:
            changed |= Settings.public({"style": now["style"]}) | {"style_digest": frame.style.digest}
            if frame.style.credit not in self.credits:
                self.credits.append(frame.style.credit)
        if changed:
            self.settings.append({"frame": number, **changed})


def legend_of(frame: Frame) -> dict[str, Any]:
    return {"count": len(frame.legend), "see_through": [label.id for label in frame.legend if label.see_through]}
