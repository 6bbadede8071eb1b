"""Has the embedded host draw the one or two views of a frame."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from sofa_plugin.errors import SceneError
from sofa_plugin.frames import Frame
from sofa_plugin.io.background import has_spare_core
from sofa_plugin.simulator import hosts
from sofa_plugin.simulator.attachment import Attachment
from sofa_plugin.simulator.lookahead import Lookahead
from sofa_plugin.simulator.messages import Watch
from sofa_plugin.simulator.rig import Rig


class Renderer:
    def __init__(
        self, name: str, scene: Any, attachment: Attachment, rig: Rig, baseline: float | None, flow: bool
    ) -> None:
        self._name, self._scene, self._rig = name, scene, rig
        self._attachment, self._maker = attachment, attachment.maker
        self._baseline, self._flow = baseline, flow
        self._watch = Watch(name)

    def draw(self) -> Frame:
        self._find_focus()
        self._draw_views()
        assert self._attachment.frame
        return self._checked(self._attachment.frame)

    @property
    def may_look_ahead(self) -> bool:
        """Not if something has to see each frame in time, or there is no core for it."""
        settings = self._attachment.settings
        watched = self._attachment.sinks.subscribers or settings.record or settings.overlay or settings.record_overlay
        return settings.lookahead and not watched and has_spare_core()

    def draw_ahead(self, count: int, advance: Callable[[], None]) -> Iterator[Frame]:
        """Each frame is finished on a thread, while the scene advances to the next and draws it."""
        with closing(Lookahead(self._attachment.deliver)) as ahead:
            for left in reversed(range(count)):
                try:
                    advance()
                    self._find_focus()
                    with self._maker.deferring_to(ahead):
                        self._draw_views()
                except Exception:
                    yield from ahead.take()  # which is whole
                    raise
                yield from map(self._checked, ahead.take(but=min(left, 1)))

    def probe(self) -> None:
        """A frame that only finds the labels and the focus, and leaves no trace in the next one."""
        self._attachment.sinks.probing = True
        try:
            self._draw_view()
        finally:
            self._attachment.sinks.probing = False
        self._maker.pipeline.reset()
        self._maker.look.reset()

    def _find_focus(self) -> None:
        if self._baseline is not None and self._maker.pipeline.focus is None:
            self.probe()

    def _draw_views(self) -> None:
        if self._baseline is None:
            return self._draw_view(tracking=self._flow)
        focus = self._maker.pipeline.focus
        if focus is None:
            raise SceneError(f"{self._name}: nothing is in view to focus on: give the focus, or another camera")
        self._maker.expect_pair()
        self._draw_view(self._baseline / 2, focus)
        self._draw_view(-self._baseline / 2, focus, self._flow)

    def _draw_view(self, shift: float = 0, focus: float = 1, tracking: bool = False) -> None:
        capture = self._maker.capture
        capture.track(tracking)
        self._rig.place(self._attachment.settings.viewpoint, self._maker.look.scope)
        self._maker.look.aim(self._rig.reach)
        before = capture.count
        with hosts.raising():
            self._scene.draw(shift, focus)
        if self._attachment.error:
            raise self._attachment.error
        if capture.count == before:
            raise SceneError(f"{self._name}: the capture component is switched off, or its visual loop skips it")

    def _checked(self, frame: Frame) -> Frame:
        if frame.right and frame.camera.orthographic:
            raise SceneError(f"{self._name}: an orthographic camera has no stereo: choose another camera")
        self._watch.check(frame, self._scene.take_messages())
        return frame
