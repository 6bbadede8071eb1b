"""How the GPU is chosen and used, and what happens when it fails."""

import gc
import os
import subprocess
import sys
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import emulation
import numpy as np
import pytest
from images import CLASSES, image, psnr

import surreal_native as sn
from surreal_native.backend import cuda


def test_a_cuda_build_loads_and_uses_the_cpu_where_there_is_no_device():
    spec = find_spec("surreal_native._core_cuda")
    if spec is None:
        assert os.environ.get("SURREAL_CUDA") != "ON"
        pytest.skip("needs a build with CUDA")
    code = "import surreal_native as sn, surreal_native._core_cuda; print(sn.Stylizer('cataract').backend)"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True
    )
    assert (done.stdout, done.stderr) == (b"cpu\n", b"")
    assert b"-arch sm_75" in Path(spec.origin).read_bytes()


@pytest.mark.long
def test_auto_takes_a_gpu_that_passes_its_self_test():
    doctor = pytest.importorskip("sofa_plugin.processing.doctor", exc_type=ImportError)
    with emulation.in_use(checked=False) as controls:
        assert sn.backends() == ("cuda", "cpu", "python")
        launches = controls.launches
        assert sn.Restorer().backend == "cuda" and controls.launches == launches
        assert doctor.gpu() == "emulator; its results match the CPU's"


@pytest.mark.long
def test_auto_says_so_once_and_takes_the_cpu_if_it_does_not():
    doctor = pytest.importorskip("sofa_plugin.processing.doctor", exc_type=ImportError)
    with emulation.in_use(checked=False) as controls:
        controls.corrupt_tensor_cores = 1
        with pytest.warns(sn.SurrealWarning, match="CPU is used: its stylizing is off"):
            assert sn.Restorer().backend == "cpu"
        assert sn.backends() == ("cpu", "python", "cuda")
        with pytest.raises(sn.UnavailableError, match="emulator failed its check"):
            doctor.gpu()


@pytest.mark.long
def test_auto_takes_the_cpu_if_the_gpu_is_full():
    with emulation.in_use(checked=False) as controls, pytest.warns(sn.SurrealWarning, match="out of memory"):
        controls.memory_limit = 1
        assert sn.Restorer().backend == "cpu"


@pytest.mark.long
@pytest.mark.parametrize("what", ["a larger frame", "more classes", "restoration", "stereo"])
def test_running_out_of_memory_anywhere_leaves_things_usable(cataract, what):
    small, large = image(9, 14), image(33, 47)
    with emulation.in_use() as controls:
        stylizer, restorer = sn.Stylizer(cataract, {2: "iris"}, depth=2, smoothing=0), sn.Restorer(0)
        attempt = {
            "a larger frame": lambda: stylizer(*large),
            "more classes": lambda: setattr(stylizer, "classes", CLASSES),
            "restoration": lambda: restorer(large[0] // 3),
            "stereo": lambda: sn.disparity(large[0], large[0], 2),
        }[what]
        expected = stylizer(*small), restorer(small[0] // 3)
        for failures in count():
            gc.collect()
            cuda.core().synchronize()
            controls.memory_limit = controls.memory_used + int(2000 * 1.5**failures)
            try:
                attempt()
                break
            except sn.OutOfMemoryError as error:
                assert "out of memory" in str(error)
            controls.memory_limit = 0
            assert np.array_equal((stylizer(*small), restorer(small[0] // 3)), expected)
        assert failures > 5


@pytest.mark.long
def test_a_stylizer_replays_a_graph_and_nothing_comes_back_but_the_frame(cataract):
    frame, labels = image(20, 30)
    with emulation.in_use() as controls:
        stylizer = sn.Stylizer(cataract, CLASSES)
        for _ in range(2):
            stylizer(frame, labels)
        gc.collect()
        before = np.array([controls.launches, controls.replays, controls.downloaded, controls.memory_used])
        stylizer(frame, labels)
        after = np.array([controls.launches, controls.replays, controls.downloaded, controls.memory_used])
    assert (after - before).tolist() == [2, 1, frame.size, 0]  # the launches read the frame and the labels


@pytest.mark.long
def test_a_simulated_frame_stays_on_the_device_through_all_stages():
    sofa_plugin = pytest.importorskip("sofa_plugin", exc_type=ImportError)
    stages = {"photorealism": True, "optics": sn.Optics(1, 9, 1, gain={"iris": 1.2}), "degrade": sn.Degradation(0.4)}
    pixels, frames = 256 * 192, {}
    with emulation.in_use() as controls:
        for backend in ("cpu", "auto"):
            with sofa_plugin.Simulation("cataract", (256, 192), **stages, restore=True, backend=backend) as simulation:
                next(simulation.frames(1))
                up, down = controls.uploaded, controls.downloaded
                frames[backend] = next(simulation.frames(1))
        # Up go colour, labels and depth; down come the stylized and the restored frame. The rest is tables.
        assert 9 * pixels < controls.uploaded - up < 9.3 * pixels
        assert 6 * pixels < controls.downloaded - down < 6.3 * pixels
    assert psnr(frames["cpu"].restored, frames["auto"].restored) > 50
    assert frames["auto"].visibility.score == pytest.approx(frames["cpu"].visibility.score, rel=0.01)


@pytest.mark.long
def test_a_forked_child_takes_the_cpu_and_says_why_an_old_stylizer_cannot(cataract):
    frame, labels = image(9, 9)
    with emulation.in_use():
        stylizer = sn.Stylizer(cataract, CLASSES)
        if os.fork() == 0:
            try:
                stylizer(frame, labels)
            except sn.UnavailableError as error:
                del stylizer
                with pytest.warns(sn.SurrealWarning, match="the CPU is used"):
                    backend = sn.Restorer().backend
                os._exit("spawn" not in str(error) or backend != "cpu")
            finally:
                os._exit(1)
        assert os.wait()[1] == 0
