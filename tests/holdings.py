"""What this process holds, to see that it stays flat."""

import ctypes
import gc
import tempfile
from pathlib import Path

from stage import add_square, simulate

import sofa_plugin

KINDS = "Texture", "Buffer", "Framebuffer", "Renderbuffer", "Program", "Shader", "List"


def opengl_objects():
    """In the current context. Mesa gives out the lowest names that are free, or nearly."""
    find = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    find.restype = ctypes.CFUNCTYPE(ctypes.c_ubyte, ctypes.c_uint)
    return {kind: sum(map(find(f"glIs{kind}".encode()), range(1, 50_000))) for kind in KINDS}


def holdings(simulation=None):
    """The megabytes, and the counts of all else. All simulations share most OpenGL objects."""
    if simulation is None:
        with simulate(add_square) as fresh:
            return holdings(fresh)
    counts = {}
    sofa_plugin.on_key(simulation.root, lambda _: counts.update(opengl_objects()))
    simulation.send("key 0")
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    counts |= {name: len(list(Path("/proc/self", name).iterdir())) for name in ("task", "fd")}
    counts["temporary"] = len(list(Path(tempfile.gettempdir()).iterdir()))
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6, counts
