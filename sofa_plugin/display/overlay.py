"""The panel in the viewport's top left corner: visibility, its history, the frame time, and notes."""

import statistics
import textwrap
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from sofa_plugin.config import Settings
from sofa_plugin.config.text import format_value, format_weights
from sofa_plugin.io.metrics import PARTS
from surreal_native import RGBImage, Visibility

type Colour = tuple[int, int, int]

WHITE, GREY, GREEN, AMBER, RED = (240, 240, 240), (175, 175, 175), (120, 230, 150), (255, 200, 90), (255, 110, 100)
MARGIN, PAD, LINE, WIDTH, GRAPH = 8, 8, 17, 250, 34
REFRESH = 0.2  # seconds: numbers that changed with every frame could not be read
NOTICE_SECONDS = 4


def notes_on(settings: Settings, view: str, hint: str | None, shrink: int) -> list[tuple[str, Any]]:
    """Lines of text, each with its colour."""
    notes = [(f"{view}, strength {format_value(settings.alpha).replace(',', ', ')}", WHITE)]
    if hint is not None:
        notes.append((hint, GREEN))
    if settings.weights is not None:
        notes.append((format_weights(settings.weights).replace(",", ", "), WHITE))
    if shrink > 1:
        notes.append((f"stylized at 1/{shrink} resolution", AMBER))
    if settings.record:
        notes.append(("recording", RED))
    return notes


def draw_lines(image: RGBImage, lines: Sequence[Any]) -> None:
    """Each is pixels, (N, 2)."""
    sixteenths = [(16 * np.nan_to_num(line).clip(-1e5, 1e5)).astype(np.int32) for line in lines]
    cv2.polylines(image, sixteenths, False, GREEN, 1, cv2.LINE_AA, 4)


class Overlay:
    def __init__(self) -> None:
        self.help: Sequence[tuple[str, str]] = ()  # keys and what they do, while that is shown
        self._scores: deque[float] = deque(maxlen=WIDTH // 2 - PAD)
        self._intervals: deque[float] = deque(maxlen=15)
        self._last_frame: float | None = None
        self._notice, self._notice_until = "", 0.0
        self._ink = np.zeros((0, 0, 3), np.uint8)
        self._inked_for: object = None
        self._inked_at = 0.0

    def add(self, visibility: Visibility) -> None:
        now = time.perf_counter()
        if self._last_frame is not None:
            self._intervals.append(now - self._last_frame)
        self._last_frame = now
        self._scores.append(visibility.score)

    def notify(self, text: str) -> None:
        self._notice, self._notice_until = text, time.perf_counter() + NOTICE_SECONDS

    @property
    def notice(self) -> str:
        return self._notice if time.perf_counter() < self._notice_until else ""

    def draw(self, image: RGBImage, visibility: Visibility | None, notes: Sequence[tuple[str, Colour]]) -> RGBImage:
        """A copy of the image with the panel on it. Without a visibility, it holds only the notes."""
        visibility = None if self.help else visibility  # to leave room in a small window
        notes = [*notes, *([(self.notice, AMBER)] if self.notice else [])]
        content, now = (visibility is None, notes, self.help), time.perf_counter()
        if content != self._inked_for or now - self._inked_at > REFRESH:
            self._ink = self._make_ink(visibility, notes)
            self._inked_for, self._inked_at = content, now
        image = image.copy()
        panel = image[MARGIN:, MARGIN:][: self._ink.shape[0], : self._ink.shape[1]]
        np.maximum(panel >> 2, self._ink[: panel.shape[0], : panel.shape[1]], out=panel)
        return image

    def _make_ink(self, visibility: Visibility | None, notes: Sequence[tuple[str, Colour]]) -> RGBImage:
        rows: list[tuple[str, str, Colour]] = []
        if visibility:
            rows.append(("visibility", f"{visibility.score:.3f}", GREEN))
            rows += [(name, f"{getattr(visibility, name):.3f}", GREY) for name in PARTS[1:]]
            rows.append(("main cause", visibility.cause, AMBER) if visibility.cause else ("", "", GREY))
            seconds = statistics.median(self._intervals or [0])
            rows.append(("frame", f"{1000 * seconds:.0f} ms, {1 / seconds:.0f} fps" if seconds else "", WHITE))
        rows += [(line, "", colour) for text, colour in notes for line in textwrap.wrap(text, 34, max_lines=12)]
        rows += [(action, key, GREY) for key, action in self.help]
        top = PAD + (GRAPH if visibility else 0)
        ink = np.zeros((top + LINE * len(rows) + PAD, WIDTH, 3), np.uint8)
        font = cv2.FONT_HERSHEY_SIMPLEX, 0.42
        for index, (left, right, colour) in enumerate(rows):
            baseline = top + LINE * index + 13
            cv2.putText(ink, left, (PAD, baseline), *font, colour, 1, cv2.LINE_AA)
            start = WIDTH - PAD - cv2.getTextSize(right, *font, 1)[0][0]
            cv2.putText(ink, right, (start, baseline), *font, colour, 1, cv2.LINE_AA)
        if visibility and self._scores:
            # The graph spans at least 0.1, so that a steady score looks steady.
            scores = np.array(self._scores)
            heights = (scores - (scores.max() + scores.min()) / 2) / max(float(np.ptp(scores)), 0.1)
            points = np.column_stack([PAD + 2 * np.arange(len(scores)), PAD + (GRAPH - 6) * (0.5 - heights)])
            cv2.polylines(ink, [(16 * points).astype(np.int32)], False, GREEN, 1, cv2.LINE_AA, 4)
        return ink
