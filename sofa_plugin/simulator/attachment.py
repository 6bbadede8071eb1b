"""SurReal in one scene: each frame is read, finished, shown and written back within SOFA's draw."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sofa_plugin.config.settings import Settings
from sofa_plugin.display.overlay import Overlay
from sofa_plugin.errors import SceneError, describe, place_of
from sofa_plugin.frames.frame import Capture, Frame
from sofa_plugin.frames.labels import Label
from sofa_plugin.io.background import has_spare_core
from sofa_plugin.pipeline.pipeline import Pipeline
from sofa_plugin.procedures.procedure import Procedure
from sofa_plugin.recording.live import Takes
from sofa_plugin.recording.manifest import Run
from sofa_plugin.simulator.capture import CaptureComponent
from sofa_plugin.simulator.controller_data import ControllerData, edited
from sofa_plugin.simulator.hosts import Node, handler_of, listen, log
from sofa_plugin.simulator.lookahead import Lookahead
from sofa_plugin.simulator.viewport import Viewport
from surreal_native import SurrealError
from surreal_native.backend.arrays import RGBImage

CONTROLLER = "SurrealController"
PATIENCE = 100  # steps without a draw


def attach(root: Node, **settings: Any) -> "Attachment":
    """Stylizes everything that the scene draws. Call it once in `createScene`, with any of the `Settings`.

    A second call, like the settings given to `Simulation`, changes those of the first.
    """
    root = root.getRoot()
    controller = root.getObject(CONTROLLER)
    if controller is None:
        return Attachment(root, Settings().updated(**settings))
    attachment: Attachment = handler_of(controller)
    attachment.change(**settings)
    return attachment


class Attachment:
    """What `attach` returns.

    Attributes:
        controller: the SurrealController in the scene, whose Data are the settings and the visibility.
        procedure: the operation, in a scene that sets one.
        error: what went wrong in the last draw, which then showed the raw frame; None if all went well.
    """

    def __init__(self, root: Node, settings: Settings) -> None:
        self._frame: Frame | None = None
        self.procedure: Procedure | None = None
        self.error: Exception | None = None
        self.pipeline, self.overlay, self.takes = Pipeline(settings), Overlay(), Takes()
        self.log_errors = True
        self.glancing = False  # then a frame goes no further than the pipeline
        self._lookahead: Lookahead | None = None
        self._deferring = False
        self.shrink_to_keep_up = 1  # unlike the setting, it does not count while recording
        self.controller = listen(root, CONTROLLER, self)
        self._root = root
        self._data = ControllerData(self.controller, settings)
        self._viewport = Viewport(self.pipeline, self._data, self.overlay)
        self.capture = CaptureComponent(root, self.controller)
        self.capture.configure(settings)
        self._subscribers: list[Callable[[Frame], object]] = []
        self._logged: set[str] = set()
        self._run: Run | None = None
        self._size = (0, 0)
        self._steps = self.captures = 0
        self._views: list[Capture] = []
        self._expected = 1

    @property
    def frame(self) -> Frame | None:
        """The last finished frame."""
        self._settle()
        return self._frame

    @property
    def settings(self) -> Settings:
        return self.pipeline.settings

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.capture.labels

    @property
    def run(self) -> Run:
        """As `Simulation` sets it. Other hosts draw after each step."""
        dt = self._root.findData("dt").value
        if self._run:
            return replace(self._run, dt=dt)
        return Run(self._root.getName(), {}, self._size, min(1 / dt, 1000), dt)

    @run.setter
    def run(self, run: Run) -> None:
        self._run = run

    def change(self, **settings: Any) -> None:
        """Takes effect with the next frame. A mistake is refused now, and changes nothing."""
        self._configure(self.settings.updated(**settings), settings)

    def use(self, settings: Settings) -> None:
        """As `change`, but these take the place of all that were set so far."""
        self._configure(settings, ())

    def subscribe(self, callback: Callable[[Frame], object]) -> None:
        """Calls `callback(frame)` with each finished frame, also those drawn while the scene is paused."""
        self._subscribers.append(callback)

    def expect_pair(self) -> None:
        """The next two draws are the right view of a stereo pair and then the left one, which is shown."""
        self._views, self._expected = [], 2

    def look_ahead(self) -> Lookahead | None:
        """None if something has to see each frame in time, or there is no core for it."""
        settings = self.settings
        watched = self._subscribers or settings.record or settings.overlay or settings.record_overlay
        return Lookahead(self._present) if settings.lookahead and not watched and has_spare_core() else None

    @contextmanager
    def deferring_to(self, lookahead: Lookahead) -> Iterator[None]:
        """Within it, a draw leaves the pipeline's work to the lookahead."""
        if lookahead is not self._lookahead:
            self._settle()
        self._lookahead, self._deferring = lookahead, True
        try:
            yield
        finally:
            self._deferring = False

    def __call__(self, event: str) -> bool:
        """Handles one of SOFA's events. True has the capture component write the frame back."""
        if event == "frame":
            return self._on_frame()
        if event.startswith("failed "):
            self._fail(SceneError(event.removeprefix("failed ")))
        elif event == "reset":
            self._settle()
            self.pipeline.reset()
            self.capture.forget_motion()
        elif event.startswith("key "):
            self.change(**self._viewport.press(event[4:].upper()))
        elif event == "step":
            self._steps += 1
        elif event == "close":
            try:
                self.takes.stop()
            except (SurrealError, OSError) as error:
                self._log(f"{self.takes.folder} is unfinished: {error}", True)
        if self._size == (0, 0) and self._steps and (event == "close" or self._steps == PATIENCE) and not self._run:
            self._log(
                "SOFA does not draw, as in batch mode, so nothing is stylized or recorded: use surreal record", False
            )
        return False

    def _on_frame(self) -> bool:
        capture = self.capture.read()
        self.captures += 1
        self._size, self.error = (capture.camera.width, capture.camera.height), None
        self._take_edits()
        image = None
        try:
            image = self._finish(capture)
        except Exception as error:
            self._fail(error)
        if self.error:
            image = self._viewport.show_error(capture.raw, self.error)
        if image is not None:
            self.capture.write(image)
        return image is not None

    def _take_edits(self) -> None:
        """All at once, as some depend on each other. Failing that, one by one, so that a typo blocks nothing else."""
        edits = self._data.edits()
        if not edits:
            return
        try:
            self._configure(edited(self.settings, edits), edits)
        except SurrealError:
            for name, value in edits.items():
                try:
                    self._configure(edited(self.settings, {name: value}), [name])
                except SurrealError as error:
                    self._fail(error)

    def _finish(self, capture: Capture) -> RGBImage | None:
        self._views.append(capture)
        if len(self._views) < self._expected:
            return None
        right, self._views, self._expected = self._views[:-1], [], 1
        settings, procedure = self.settings, self.procedure
        shrink = settings.shrink if settings.record else max(settings.shrink, self.shrink_to_keep_up)
        state: dict[str, Any] = {}
        if procedure:
            state |= {"phase": procedure.phase, "instruments": procedure.instruments, "score": procedure.score_sheet()}
        try:
            labels = self.capture.read_labels(settings, self.pipeline.style)

            def process() -> Frame:
                self.pipeline.stylizer.shrink = shrink
                return replace(self.pipeline(capture, labels, *right), **state)

            if self._lookahead and self._deferring and not self.glancing:
                self._lookahead.add(process)
                return None
            self._settle()
            frame = process()
        except Exception:
            self.takes.stop(finished=False)  # it would lack this frame
            raise
        return self._present(frame).shown

    def _present(self, frame: Frame) -> Frame:
        """The last of a frame's way: its view, a live recording, and the subscribers."""
        hint = self.procedure.hint if self.procedure else None
        self._frame = frame = replace(frame, shown=self._viewport.show(frame, hint))
        if not self.glancing:
            self._record(frame)
            for callback in self._subscribers:
                callback(frame)
        return frame

    def _record(self, frame: Frame) -> None:
        try:
            if self.settings.record:
                self.takes.add(self, frame)
            elif self.takes.stop():
                self.overlay.notify(f"saved {self.takes.folder}")
        except Exception as error:
            self.change(record=False)
            self.overlay.notify(f"recording stopped: {error}")
            self.takes.stop(finished=False)
            raise

    def _configure(self, settings: Settings, settled: Collection[str]) -> None:
        self._settle()
        old = self.settings
        relabel = any(
            getattr(settings, name) != getattr(old, name) for name in ("classes", "groups", "opaque", "style")
        )
        if relabel:
            self.capture.check(settings)
        self.pipeline.configure(settings)
        if relabel:
            self.capture.configure(settings)
        self._data.show(settings, settled)

    def _settle(self) -> None:
        if self._lookahead:
            self._lookahead.settle()

    def _fail(self, error: Exception) -> None:
        self.error = error
        if self.log_errors:  # a callback's message may differ every time; its place does not
            self._log(describe(error), True, None if isinstance(error, SurrealError) else place_of(error))

    def _log(self, text: str, error: bool, kind: str | None = None) -> None:
        if (kind or text) not in self._logged:
            self._logged.add(kind or text)
            log(self.controller, text, error=error)
