"""The page that goes through an attempt's lost points, and shows the trainee's progress."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sofa_plugin.frames import Frame
from sofa_plugin.io.images import embedded
from sofa_plugin.procedures.attempts import Attempt
from sofa_plugin.procedures.procedure import sheet_rows
from surreal_native import InputError, replacing

SIZE = 640, 360
MARK = 120, 230, 150
MOST_PLOTTED = 100


def picture(frame: Frame, place: list[float] | None = None) -> str:
    """With a ring about the place."""
    scale = SIZE[1] / len(frame.stylized)
    image = cv2.resize(frame.stylized, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if place:
        x, y = (scale * np.nan_to_num(frame.camera.project(place))).clip(-1e5, 1e5)
        cv2.circle(image, (round(x), round(y)), SIZE[1] // 12, MARK, 2, cv2.LINE_AA)
    return embedded(np.asarray(image, np.uint8))


def earlier_scores(path: Path, attempt: Attempt) -> list[tuple[str, float]]:
    """The names and scores of the attempts in its folder at the same exercise, up to this one."""
    found = []
    numbered = sorted(
        {path, *path.parent.glob("attempt-*.json")}, key=lambda own: (own == path, len(own.name), own.name)
    )
    for own in numbered:
        with suppress(InputError, OSError, KeyError, TypeError, ValueError):  # a damaged file is no reason for no page
            other = Attempt.load(own)
            alike = (other.scene, other.arguments, other.version) == (attempt.scene, attempt.arguments, attempt.version)
            if alike and not (path.match("attempt-*") and (len(own.name), own.name) > (len(path.name), path.name)):
                found.append((own.stem, float(other.score["score"])))
    return found[-MOST_PLOTTED:]


class Debrief:
    """Takes a picture when a fault first shows on the score sheet."""

    def __init__(self) -> None:
        self._pictures: dict[str, str] = {}

    def note(self, sheet: Mapping[str, Any], draw: Callable[[], Frame]) -> None:
        if new := [fault for fault in sheet.get("faults", ()) if fault["name"] not in self._pictures]:
            frame = draw()
            self._pictures |= {fault["name"]: picture(frame, fault["place"]) for fault in new}

    def write(
        self, path: Path, attempt: Attempt, sheet: Mapping[str, Any], last: Frame, doubt: str | None = None
    ) -> Path:
        """Beside the attempt's file, which is at `path`. Returns the page's path."""
        import jinja2

        self.note(sheet, lambda: last)
        faults = sorted(sheet.get("faults", ()), key=lambda fault: -fault["points"])
        template = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
        text = template.render(
            name=path.stem,
            sheet=sheet,
            doubt=doubt,
            faults=[fault | {"picture": self._pictures[fault["name"]]} for fault in faults],
            last=picture(last),
            rows=sheet_rows({**sheet, "faults": ()}, ", not done"),
            scores=earlier_scores(path, attempt),
        )
        page = path.with_suffix(".html")
        with replacing(page) as partial:
            partial.write_text(text, "utf-8")
        return page
