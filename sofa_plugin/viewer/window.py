"""A GLFW window that shows images and collects what the user does."""

import ctypes
import warnings
from dataclasses import dataclass
from typing import Any

import glfw

from surreal_native import UnavailableError
from surreal_native.backend.arrays import RGBImage

GL_RGB, GL_UNSIGNED_BYTE, GL_UNPACK_ALIGNMENT, GL_TEXTURE_2D, GL_RGBA8 = 0x1907, 0x1401, 0x0CF5, 0x0DE1, 0x8058
GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_COLOR_BUFFER_BIT, GL_NEAREST = 0x8CA8, 0x8CE0, 0x4000, 0x2600
NAMED_KEYS = {glfw.KEY_ESCAPE: "ESCAPE", glfw.KEY_RIGHT: "S", glfw.KEY_BACKSPACE: "R"}


@dataclass(frozen=True)
class Mouse:
    """A button has gone down or up, the mouse has moved, or the wheel turned. Positions are in pixels."""

    x: float
    y: float
    left: bool
    right: bool
    wheel: float = 0


class Window:
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        with warnings.catch_warnings(record=True) as problems:  # which is how pyGLFW reports them
            warnings.simplefilter("always")
            self._window: Any = None
            if glfw.init():
                # The scene is drawn in an EGL context, and switching to one of GLX's and back costs more.
                glfw.window_hint(glfw.CONTEXT_CREATION_API, glfw.EGL_CONTEXT_API)
                self._window = glfw.create_window(*size, title, None, None)
        if not self._window:
            glfw.terminate()
            reason = str(problems[0].message).partition(" b'")[2].rstrip("'") if problems else "no reason given"
            raise UnavailableError(f"cannot open a window ({reason}): it needs a display; surreal record does not")
        self.hovering = False  # whether a move with no button down is an event
        self._events: list[str | Mouse] = []
        self._cursor: tuple[float, float] | None = None  # as of the event in hand, not of now
        self._texture_shape: tuple[int, ...] = ()
        glfw.make_context_current(self._window)
        glfw.swap_interval(0)  # the viewer keeps the pace itself
        glfw.set_char_callback(self._window, lambda _, code: self._events.append(chr(code).upper()))
        glfw.set_key_callback(self._window, self._on_key)
        glfw.set_mouse_button_callback(self._window, lambda *_: self._on_mouse())
        glfw.set_cursor_pos_callback(self._window, self._on_move)
        glfw.set_scroll_callback(self._window, lambda _, __, turn: self._on_mouse(turn))
        glfw.set_window_refresh_callback(self._window, lambda _: self._events.append(""))
        self._texture, framebuffer = ctypes.c_uint(), ctypes.c_uint()
        gl("GenTextures", 1, ctypes.byref(self._texture))
        gl("GenFramebuffers", 1, ctypes.byref(framebuffer))
        gl("BindTexture", GL_TEXTURE_2D, self._texture)
        gl("BindFramebuffer", GL_READ_FRAMEBUFFER, framebuffer)
        gl("PixelStorei", GL_UNPACK_ALIGNMENT, 1)

    @property
    def size(self) -> tuple[int, int]:
        """In pixels; (0, 0) while it is minimized."""
        minimized = glfw.get_window_attrib(self._window, glfw.ICONIFIED)
        return (0, 0) if minimized else glfw.get_framebuffer_size(self._window)

    @property
    def closed(self) -> bool:
        return bool(glfw.window_should_close(self._window))

    def events(self, wait: float) -> list[str | Mouse]:
        """Keys as upper-case names, and the mouse; "" asks for a redraw. It waits up to `wait` seconds for any."""
        if wait > 0:
            glfw.wait_events_timeout(wait)
        else:
            glfw.poll_events()
        events, self._events = self._events, []
        return events

    def show(self, image: RGBImage) -> None:
        height, width = image.shape[:2]
        pixels = image.ctypes.data_as(ctypes.c_void_p)
        if image.shape != self._texture_shape:
            self._texture_shape = image.shape
            gl("TexImage2D", GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGB, GL_UNSIGNED_BYTE, None)
            gl("FramebufferTexture2D", GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, self._texture, 0)
        gl("TexSubImage2D", GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels)
        gl("BlitFramebuffer", 0, 0, width, height, 0, height, width, 0, GL_COLOR_BUFFER_BIT, GL_NEAREST)
        glfw.swap_buffers(self._window)

    def close(self) -> None:
        glfw.terminate()

    def _on_key(self, _: object, key: int, scancode: int, action: int, modifiers: int) -> None:
        if action != glfw.RELEASE and key in NAMED_KEYS:
            self._events.append(NAMED_KEYS[key])

    def _buttons(self) -> list[bool]:
        return [
            glfw.get_mouse_button(self._window, b) == glfw.PRESS
            for b in (glfw.MOUSE_BUTTON_LEFT, glfw.MOUSE_BUTTON_RIGHT)
        ]

    def _on_move(self, _: object, x: float, y: float) -> None:
        self._cursor = x, y
        if self.hovering or any(self._buttons()):
            self._on_mouse()

    def _on_mouse(self, wheel: float = 0) -> None:
        x, y = self._cursor or glfw.get_cursor_pos(self._window)
        scale = self.size[0] / max(1, glfw.get_window_size(self._window)[0])  # above 1 on a dense screen
        left, right = self._buttons()
        self._events.append(Mouse(x * scale, y * scale, left, right, wheel))


def gl(name: str, *arguments: Any) -> None:
    """The window needs eight OpenGL calls, all on integers and pointers."""
    ctypes.cast(glfw.get_proc_address(f"gl{name}"), ctypes.CFUNCTYPE(None))(*arguments)
