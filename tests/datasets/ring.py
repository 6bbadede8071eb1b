"""A scene for the tests: a ring about a pupil, cut in two by a sliding tool, and a clear square over the pupil."""

import os
import signal
import time
from pathlib import Path

import numpy as np

import sofa_plugin


def glowing(colour, alpha=1):
    return f"m Diffuse 1 0 0 0 {alpha} Ambient 1 0 0 0 1 Specular 0 0 0 0 1 Emissive 1 {colour} 1 Shininess 0 1"


def ring(inner, outer):
    turns = np.exp(1j * np.linspace(0, 2 * np.pi, 41))
    points = np.outer(turns, [inner, outer]).ravel()
    quads = 2 * np.arange(40)[:, None] + [0, 1, 3, 2]
    return {"position": np.column_stack([points.real, points.imag, 0 * points.real]), "quads": quads}


def box(x, y, z, width, height):
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * [width, height, 0] + [x, y, z]
    return {"position": corners, "quads": [[0, 1, 2, 3]]}


def createScene(root, seed=0, reach=4, bad_seed=None, trouble=None):
    """`trouble` is a folder. If it holds kill-SEED or hold-SEED, that run dies once, or waits, after some frames."""
    if seed == bad_seed:
        raise ValueError("no such patient")
    root.findData("dt").value = 1 / 30
    root.addObject("InteractiveCamera", position=[0, 0, 10], lookAt=[0, 0, 0])
    root.addObject("OglModel", name="iris", material=glowing("0.2 0.5 0.6"), **ring(1.5, 3 + seed % 5 / 10))
    root.addObject("OglModel", name="pupil", material=glowing("0.7 0.2 0.1"), **ring(0, 1.5))
    root.addObject("OglModel", name="implant", material=glowing("1 1 1", 0.2), **box(0.5, 0, 0.1, 1.5, 0.5))
    tool = root.addObject("OglModel", name="instrument", material=glowing("0.8 0.8 0.8"), **box(0, 0, 1, 0.3, reach))

    def step(now):
        tool.findData("position").value = box(now / 4, 0, 1, 0.3, reach)["position"]
        if trouble and now > 0.5:
            kill, hold = (Path(trouble, f"{kind}-{seed}") for kind in ("kill", "hold"))
            if kill.exists():
                kill.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            while hold.exists():
                hold.write_text(str(os.getpid()))
                time.sleep(0.05)

    sofa_plugin.on_step(root, step)
