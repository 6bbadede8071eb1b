"""The window's loop: events, a step, a frame."""

import math
import time
import warnings

from sofa_plugin.display import keys
from sofa_plugin.frames import Pointer
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.viewer.frame_rate import FrameRateControl
from sofa_plugin.viewer.gamepad import GamepadReader
from sofa_plugin.viewer.orbit import Orbit
from sofa_plugin.viewer.practice import Practice
from sofa_plugin.viewer.window import Mouse, Window
from surreal_native import SurrealWarning

HELP = [
    ("Space", "pause"),
    ("S", "one step"),
    ("R", "reset"),
    ("Q", "quit"),
    ("wheel", "zoom"),
    ("right button", "orbit"),
]


class Viewer:
    """With `min_fps` above 0, stylizing is downscaled below that rate; never while recording."""

    def __init__(
        self, simulation: Simulation, window: Window, min_fps: float, practice: Practice | None = None
    ) -> None:
        self._practice, window.hovering = practice, practice is not None
        self.frames, self.seconds = 0, 0.0  # while it ran, and spent on those
        self._simulation, self._window = simulation, window
        self._attachment, self._overlay = simulation.attachment, simulation.attachment.sinks.viewport.overlay
        self._frame_rate = FrameRateControl(min_fps)
        self._paused = self._quit = False
        self._frame = simulation.draw()
        self._orbit = Orbit(simulation.camera, self._frame.camera, self._frame.focus or 1)
        self._has_instrument = simulation.root.getObject("on_pointer") is not None
        self._mouse = Mouse(0, 0, False, False)
        self._gamepad = GamepadReader()
        self._overlay.notify("H shows the keys")

    def run(self, frames: int | None = None) -> None:
        due = time.perf_counter()
        while not (self._quit or self._window.closed or self.frames == frames):
            idle = self._paused or 0 in self._window.size
            events = self._window.events(0.5 if idle else due - time.perf_counter())
            pad, buttons = self._gamepad.read(self._frame.camera) if self._has_instrument else (None, [])
            if pad:
                self._simulation.send(pad.to_event())
            for event in [*events, *buttons]:
                if isinstance(event, Mouse):
                    self._on_mouse(event)
                else:
                    self._on_key(event)
            size, start = self._window.size, time.perf_counter()
            if 0 in size or not (self._paused or start >= due):
                continue
            if size != self._simulation.size:
                self._simulation.resize(size)
                self._frame_rate.forget()
            if self._paused:
                self._draw()  # also when nothing happened, so that notices come and go
                continue
            due = max(due + 1 / self._simulation.fps, start)
            self._advance()
            self._keep_up(time.perf_counter() - start)

    def _advance(self) -> None:
        self._simulation.step()
        self._draw()
        if self._practice:
            self._practice.after_step()

    def _draw(self) -> None:
        try:
            self._frame = self._simulation.draw()
        except Exception as error:
            if error is not self._attachment.error:
                raise
            warnings.warn(str(error), SurrealWarning, stacklevel=1)  # the viewport shows it over the raw frame
            self._window.show(self._simulation.read_viewport())
        else:
            assert self._frame.shown is not None
            self._window.show(self._frame.shown)

    def _keep_up(self, seconds: float) -> None:
        self.frames, self.seconds = self.frames + 1, self.seconds + seconds
        maker, stylizing = self._attachment.maker, self._frame.timings["stylize"]
        if not self._attachment.settings.record:
            maker.downscale = self._frame_rate.downscale(maker.pipeline.stylizer.shrink, seconds, stylizing)

    def _on_key(self, key: str) -> None:
        if key in ("Q", "ESCAPE"):
            self._quit = True
        elif key == " ":
            self._paused = not self._paused
            self._overlay.notify("paused" if self._paused else "")
        elif key == "S":
            self._paused = True
            self._advance()
        elif key == "R":
            if self._practice:
                self._practice.before_reset()
            self._simulation.reset()
            self._orbit.reset()
        elif key.isascii() and len(key) == 1:
            self._simulation.send(f"key {key}")
            if key == "H" and self._overlay.help:
                own = self._attachment.procedure.keys if self._attachment.procedure else ()
                left = "left button", "instrument" if self._has_instrument else "orbit"
                self._overlay.help = (
                    [left, *own, *HELP, *keys.HELP] if self._practice else [*keys.HELP, *HELP, left, *own]
                )

    def _on_mouse(self, mouse: Mouse) -> None:
        before, self._mouse = self._mouse, mouse
        if mouse.wheel:
            self._orbit.zoom(1.12**mouse.wheel)
        elif self._has_instrument and (mouse.left or before.left or (self._practice and not mouse.right)):
            self._simulation.send(Pointer(*self._frame.camera.ray(mouse.x, mouse.y), mouse.left).to_event())
        elif (mouse.right and before.right) or (mouse.left and before.left):
            radians = math.pi / self._simulation.size[0]
            self._orbit.turn((mouse.x - before.x) * radians, (mouse.y - before.y) * radians)
