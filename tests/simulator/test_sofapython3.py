"""What only a real SofaPython3 can show. test_live.py also runs on it."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from commands import assert_one_line, manifest_of

from sofa_plugin import Simulation

present = find_spec("SofaRuntime") is not None
needs_sofapython3 = pytest.mark.skipif(not present, reason="needs SofaPython3")

THEIRS = """import Sofa

class Mover(Sofa.Core.Controller):
    def onAnimateBeginEvent(self, event):
        1 / (self.getContext().getTime() < 0.15)

def createScene(root):
    root.addObject("OglModel", name="iris", position=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles=[[0, 1, 2]])
    root.addObject(Mover())
"""


@pytest.mark.skipif(present, reason="needs SofaPython3 to be absent")
def test_without_it_a_scene_that_imports_sofa_says_how_to_get_it(surreal, tmp_path):
    (tmp_path / "theirs.py").write_text(THEIRS)
    assert_one_line(surreal("record", "theirs.py"), "docs/runsofa.md")


@needs_sofapython3
def test_a_scene_that_imports_sofa_records_and_its_exceptions_fail_the_run(surreal, tmp_path):
    (tmp_path / "theirs.py").write_text(THEIRS)
    record = ("record", "theirs.py", "--size", "32x32", "--overwrite", "--json", "--frames")
    assert json.loads(surreal(*record, 3).stdout)["frames"] == 3
    failed = surreal(*record, 9)
    assert failed.returncode == 1 and "ZeroDivisionError" in failed.stderr
    assert not manifest_of(tmp_path / "out/theirs")["finished"]


@needs_sofapython3
@pytest.mark.parametrize(
    ("scene", "arguments"), [("cataract", {"phase": "caps"}), ("cataract", {"phase": "phaco"}), ("organ", {})]
)
def test_both_hosts_give_the_same_pixels(scene, arguments):
    def last(host):
        with Simulation(scene, (320, 180), arguments=arguments, host=host) as simulation:
            return list(simulation.frames(30))[-1]

    ours, theirs = last("embedded"), last("sofapython3")
    assert all(
        np.array_equal(getattr(ours, name), getattr(theirs, name)) for name in ("raw", "labels", "depth", "stylized")
    )


@needs_sofapython3
def test_a_host_with_its_own_context(display, tmp_path):
    here = Path(__file__).parent
    environment = os.environ | {"DISPLAY": display, "PYTHONPATH": os.pathsep.join([str(here.parent), *sys.path])}
    done = subprocess.run(
        [sys.executable, here / "own_context.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0 and "all drawn" in done.stdout, done.stderr
    assert (done.stdout + done.stderr).count("there is no style 'gone.style'") == 2  # once a scene
    manifests = [manifest_of(folder) for folder in sorted((tmp_path / "out/live").iterdir())]
    assert [(manifest["frames"], manifest["finished"]) for manifest in manifests] == [(2, True), (1, True)] * 2
