"""From the captures of one instant to its finished frame."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sofa_plugin.config import Settings
from sofa_plugin.frames import Capture, Frame, Label
from sofa_plugin.pipeline.pipeline import Pipeline
from sofa_plugin.procedures.procedure import Procedure
from sofa_plugin.simulator.capture import CaptureComponent
from sofa_plugin.simulator.look import Look
from sofa_plugin.simulator.lookahead import Lookahead


class FrameMaker:
    """Gathers the views of a stereo pair, and runs the pipeline on them: at once, or beside the next step.

    Attributes:
        downscale: the least `shrink` that keeps the frame rate up. It does not count while recording.
    """

    def __init__(self, pipeline: Pipeline, capture: CaptureComponent) -> None:
        self.pipeline, self.capture = pipeline, capture
        self.downscale = 1
        self.poses_of: Callable[[Sequence[Label]], Any] | None = None
        self._views: list[Capture] = []
        self._expected = 1
        self._lookahead: Lookahead | None = None
        self._deferring = False
        capture.configure(pipeline.settings)
        self.look = Look(capture)
        self.look.configure(pipeline.settings, pipeline.style)

    def configure(self, settings: Settings) -> None:
        self.settle()
        relabel = settings.differ(self.pipeline.settings, "scope", *Settings.names(labelling=True))
        if relabel:
            self.capture.check(settings)
        self.pipeline.configure(settings)
        if relabel:
            self.capture.configure(settings)
        self.look.configure(settings, self.pipeline.style)

    def forget(self) -> None:
        """The next frame owes nothing to those before it."""
        self.settle()
        self.pipeline.reset()
        self.capture.forget_motion()
        self.look.reset()

    def expect_pair(self) -> None:
        """The next two captures are the right view of a stereo pair and then the left one."""
        self._views, self._expected = [], 2

    def add(self, capture: Capture, procedure: Procedure | None) -> Frame | None:
        """The finished frame; None if it waits for its other view, or is left to the lookahead."""
        capture = self.look(capture)
        self._views.append(capture)
        if len(self._views) < self._expected:
            return None
        right = self._views[:-1]
        self._views, self._expected = [], 1
        settings = self.pipeline.settings
        shrink = settings.shrink if settings.record else max(settings.shrink, self.downscale)
        labels = self.capture.read_labels(settings, self.pipeline.style)
        if self.poses_of:
            poses = self.poses_of(labels)
            capture, *right = (replace(view, poses=poses) for view in (capture, *right))
        state: dict[str, Any] = {}
        if procedure:
            state = {"phase": procedure.phase, "instruments": procedure.instruments, "score": procedure.score_sheet()}
            state["events"] = getattr(procedure, "events", ())

        def finish() -> Frame:
            self.pipeline.stylizer.shrink = shrink
            return self.pipeline(capture, labels, *right, **state)

        if self._lookahead and self._deferring:
            self._lookahead.add(finish)
            return None
        self.settle()
        return finish()

    @contextmanager
    def deferring_to(self, lookahead: Lookahead) -> Iterator[None]:
        """Within it, a draw leaves the pipeline's work to the lookahead."""
        if lookahead is not self._lookahead:
            self.settle()
        self._lookahead, self._deferring = lookahead, True
        try:
            yield
        finally:
            self._deferring = False

    def settle(self) -> None:
        """Waits for the frames that the lookahead works on."""
        if self._lookahead:
            self._lookahead.settle()
