"""SurReal among other libraries, threads and processes, and on a machine that is set up oddly."""

import itertools
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from commands import assert_one_line, python
from stage import add_beam, add_square, first_frame, glowing, simulate

import sofa_plugin

pytestmark = pytest.mark.slow

DIGEST = """
def digest(scene="organ"):
    import hashlib, sofa_plugin
    with sofa_plugin.Simulation(scene, (96, 54), optics={"blur": 0.5}, alpha=0.5) as simulation:
        return hashlib.sha256([*simulation.frames(3)][-1].stylized).hexdigest()
"""


@pytest.fixture(scope="module")
def usual():
    return python(DIGEST + "print(digest())")


def test_two_simulations_take_turns_also_from_threads():
    def frames(simulation):
        return np.array([frame.stylized for frame in simulation.frames(6)])

    def open_both():
        return sofa_plugin.Simulation("cataract", (96, 54)), sofa_plugin.Simulation("organ", (64, 80))

    alone = []
    for simulation in open_both():
        with simulation:
            alone.append(frames(simulation))
    first, second = open_both()
    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(frames, (first, second)))
        threads.submit(first.close).result()
    assert all(map(np.array_equal, alone, together))
    with second:
        second.reset()
        assert np.array_equal(frames(second)[0], alone[1][0])


def test_threads_that_share_a_simulation_get_whole_frames():
    with (
        simulate(lambda root: add_beam(root, material=glowing((255, 0, 0)))) as simulation,
        ThreadPoolExecutor(4) as threads,
    ):
        runs = [threads.submit(lambda: list(simulation.frames(10))) for _ in range(4)]
        frames = [frame for run in runs for frame in run.result(60)]
    assert len(frames) == 40 and all(np.array_equal(frame.labels > 0, frame.raw[..., 0] > 0) for frame in frames)


def test_every_use_after_closing_raises():
    with sofa_plugin.Simulation("cataract", (32, 32)) as simulation:
        root, data = simulation.root, simulation.camera.findData("position")
        frames, procedure = simulation.frames(), simulation.procedure
        next(frames)
    simulation.close()
    for use in (
        *(simulation.step, simulation.draw, simulation.reset, simulation.read_viewport, frames.__next__),
        *(lambda: simulation.send("x"), lambda: simulation.root, lambda: simulation.resize((9, 9))),
        *(lambda: root.addChild("a"), lambda: data.value, lambda: simulation.attachment.change(alpha=0.1)),
        lambda: [procedure.skip() for _ in range(3)],
    ):
        with pytest.raises(RuntimeError, match="closed"):
            use()


@pytest.mark.long
def test_a_forked_loader_worker_raises_and_a_spawned_one_works():
    code = """
import sofa_plugin
from torch.utils.data import DataLoader
from sofa_plugin.learning.data import SimulatedFrames
fresh = SimulatedFrames(scene="organ", size=(32, 32), patients=1)
with sofa_plugin.Simulation("organ", (32, 32)) as simulation:
    simulation.draw()
    class Inherited:
        __len__ = lambda self: 1
        __getitem__ = lambda self, index: simulation.draw().raw
    for frames, start in ((Inherited(), "fork"), (fresh, "fork"), (fresh, "spawn")):
        try:
            loader = DataLoader(frames, num_workers=1, timeout=60, multiprocessing_context=start)
            print(next(iter(loader))["mask"].shape)
        except RuntimeError as error:
            print(str(error).strip().splitlines()[-1])
    simulation.draw()
"""
    inherited, fresh, spawned = python(code).splitlines()
    assert "forked process" in inherited and "'spawn'" in fresh and spawned == "torch.Size([1, 32, 32])"


@pytest.mark.parametrize("api", ["NATIVE", "EGL"])
def test_beside_another_librarys_context(api, display, usual):
    code = f"""
import ctypes, glfw
from sofa_plugin.viewer.window import gl
assert glfw.init()
glfw.window_hint(glfw.CONTEXT_CREATION_API, glfw.{api}_CONTEXT_API)
glfw.make_context_current(glfw.create_window(70, 50, "other", None, None))
gl("Viewport", 1, 2, 3, 4)
print(digest())
gl("GetIntegerv", 0x0BA2, viewport := (ctypes.c_int * 4)())
print(*viewport)"""
    assert python(DIGEST + code, DISPLAY=display) == f"{usual}\n1 2 3 4"


def test_a_camera_inside_a_mesh():
    def build(root):
        corners = np.array(list(itertools.product([-30, 30], repeat=3)))
        quads = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
        root.addObject("OglModel", name="skin", position=corners, quads=quads, material=glowing((200, 90, 70)))
        add_square(root, centre=(0, 0, 10))  # through the camera itself

    frame, ids = first_frame(build)
    assert (frame.labels == ids["/skin"]).all() and frame.depth == pytest.approx(40) and frame.stylized.any()


def test_a_display_and_a_sofa_root_that_lead_nowhere(usual, surreal, tmp_path):
    (tmp_path / "old/etc").mkdir(parents=True)
    (tmp_path / "old/etc/sofa.ini").write_text("SHARE_DIR=gone\n")
    for stale in ("old", "gone"):
        nowhere = {"DISPLAY": ":4711", "WAYLAND_DISPLAY": "gone", "SOFA_ROOT": str(tmp_path / stale)}
        assert python(DIGEST + "print(digest())", **nowhere) == usual
    assert_one_line(surreal("view", "square.scn", DISPLAY=":4711"), "cannot open a window")


@pytest.mark.long
def test_a_decimal_comma(tmp_path):
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("needs the sources of locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1.5 0 0\nv 0 0.75 0.5\nf 1 2 3\n")
    model = '<MeshOBJLoader name="m" filename="a.obj"/><OglModel name="iris" src="@m" color="0.5 0.25 0.75 1"/>'
    (tmp_path / "a.scn").write_text(f'<Node dt="0.01" gravity="0 -9.81 0">{model}</Node>')
    code = """
import locale, sofa_plugin
locale.setlocale(locale.LC_ALL, "")
print(locale.str(0.5), digest(), digest("a.scn"), digest("cataract"))
with sofa_plugin.Simulation("a.scn", (32, 32), classes={"iris": "iris"}, units=chr(181)) as simulation:
    with sofa_plugin.Recorder(simulation, "take", overwrite=True) as recorder:
        recorder.write(simulation.draw())
    print(open("take/metrics.csv").read(), simulation.dt)
print(ascii(sofa_plugin.Recording("take").manifest["units"]), locale.str(0.5))"""
    german, plain = (
        python(DIGEST + code, cwd=tmp_path, LC_ALL=x, LOCPATH=str(tmp_path)).split() for x in ("de_DE", "C")
    )
    assert german[0] == german[-1] == "0,5" and german[1:-1] == plain[1:-1]


def test_a_read_only_installation_and_home(own_mounts, usual, tmp_path):
    folders = Path(sofa_plugin.__file__).parents[1], Path(sys.prefix), tmp_path
    script = "".join(f"mount --bind '{x}' '{x}' && mount -o remount,ro,bind '{x}' && " for x in folders) + 'exec "$@"'
    code = DIGEST + "import os, sofa_plugin\nprint(os.access(sofa_plugin.__file__, os.W_OK), digest())"
    assert python(code, before=[*own_mounts, script, "sh"], HOME=str(tmp_path)) == f"False {usual}"


@pytest.mark.parametrize("order", [*itertools.permutations(["torch", "cv2", "sofa"])], ids="-".join)
def test_any_import_order(order, usual):
    steps = {
        "torch": "import torch; torch.nn.functional.conv2d(torch.ones(1, 3, 64, 64), torch.ones(8, 3, 3, 3))",
        "cv2": "import cv2, numpy; cv2.GaussianBlur(numpy.ones((500, 500)), (9, 9), 2)",
        "sofa": "import ctypes; ctypes.CDLL('libSofa.GL.so', ctypes.RTLD_GLOBAL)",
    }
    if order[0] != "sofa":
        steps["sofa"] = "digest()"
    assert python(DIGEST + "\n".join([*map(steps.get, order), "print(digest())"])) == usual
