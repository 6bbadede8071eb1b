"""A host of its own, as LapGym is: a multisampled GLFW window, a viewport in part of it, and Sofa.SofaGL.draw.

test_sofapython3.py runs it in a process of its own.
"""

import torch  # noqa: F401 (first, on purpose)

# isort: split
import ctypes

import glfw
import numpy as np
import Sofa
import Sofa.SofaGL
import SofaRuntime
from stage import add_beam, add_square

import sofa_plugin

glfw.init()
glfw.window_hint(glfw.SAMPLES, 4)
window = glfw.create_window(500, 300, "host", None, None)
glfw.make_context_current(window)
gl = ctypes.CDLL("libGL.so.1")
Sofa.SofaGL.glewInit()
for name in ("Sofa.Component", "Sofa.GL.Component"):
    SofaRuntime.importPlugin(name)


def draw(root, width, height):
    gl.glClearColor(*map(ctypes.c_float, (0, 0, 1, 1)))
    gl.glClear(0x4100)
    gl.glEnable(0x0B71)
    gl.glViewport(30, 20, width, height)
    gl.glMatrixMode(0x1701)
    gl.glLoadIdentity()
    gl.glOrtho(*map(ctypes.c_double, (-5, 5, -3, 3, -9, 9)))
    gl.glMatrixMode(0x1700)
    Sofa.SofaGL.draw(root)
    pixels = np.zeros((300, 500, 3), np.uint8)
    gl.glReadPixels(0, 0, 500, 300, 0x1907, 0x1401, pixels.ctypes.data_as(ctypes.c_void_p))
    assert gl.glGetError() == 0
    inside = pixels[20 : 20 + height, 30 : 30 + width].copy()
    pixels[20 : 20 + height, 30 : 30 + width] = 0, 0, 255
    assert (pixels == [0, 0, 255]).all()
    return inside[::-1]


for _ in range(2):  # as when a scene is reloaded
    root = Sofa.Core.Node("root")
    root.addObject("DefaultAnimationLoop")
    add_beam(root, color=[1, 1, 1, 1])
    add_square(root, "skin", (0, 0, -2), 2)
    attachment = sofa_plugin.attach(root, record=True)
    Sofa.Simulation.initRoot(root)
    Sofa.Simulation.initTextures(root)
    for size in ((401, 241), (401, 241), (0, 0), (333, 200)):
        Sofa.Simulation.animate(root, 0.02)
        Sofa.Simulation.updateVisual(root)
        shown = draw(root, *size)
        assert not shown.size or np.array_equal(shown, attachment.frame.shown)
    gl.glViewport(-1, 0, 99, 99)
    Sofa.SofaGL.draw(root)
    assert "outside" in str(attachment.error)
    raw = attachment.frame.raw
    attachment.controller.style.value = "gone.style"
    assert all(np.array_equal(draw(root, 333, 200)[:, 270:], raw[:, 270:]) for _ in range(3))
    Sofa.Simulation.unload(root)
print("all drawn")
