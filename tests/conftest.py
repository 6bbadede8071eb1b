import os
import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import emulation
import pytest
from commands import SQUARE

import sofa_plugin
import surreal_native as sn
from surreal_native.backend import cuda
from surreal_native.backend.choice import instruction_sets

SLOW_FIXTURES = {"surreal", "display", "real_data", "encoder", "ring_set", "ring_recipe", "own_mounts"}


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if getattr(config.option, "numprocesses", None):  # PyTorch's threads would spin on the other worker's core
        os.environ["OMP_NUM_THREADS"] = "1"


def pytest_collection_modifyitems(config, items):
    def is_left_out(item):
        is_long = item.get_closest_marker("long") or is_emulated(item)
        is_slow = item.get_closest_marker("slow") or SLOW_FIXTURES & {*item.fixturenames}
        return (is_long and not config.getoption("--long")) or (is_slow and config.getoption("--quick"))

    config.hook.pytest_deselected(items=list(filter(is_left_out, items)))
    items[:] = [item for item in items if not is_left_out(item)]
    items.sort(key=lambda item: "sanitizers" not in item.nodeid)  # the longest first, to run beside the others


def is_emulated(item):
    """The CUDA emulator takes minutes to build and to run."""
    chosen = item.callspec.params if hasattr(item, "callspec") else {}
    on_cuda = {"gpu", "emulated"} & {*item.fixturenames} or "cuda" in (chosen.get("native"), chosen.get("backend"))
    return on_cuda and bool(cuda.absence())


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")
    parser.addoption("--long", action="store_true", help="also the long runs, and every way to install")


@pytest.fixture(scope="session")
def long(request):
    return request.config.getoption("--long")


@pytest.fixture(scope="session")
def own_mounts():
    """Put before a shell command, this lets it mount what no other process sees."""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if (
        not shutil.which("unshare")
        or subprocess.run([*prefix, "mount -t tmpfs none /mnt"], capture_output=True).returncode
    ):
        pytest.skip("needs mount namespaces")
    return prefix


@pytest.fixture
def gpu():
    """The cuda back end: on the GPU if there is one, and else on the emulator."""
    with emulation.in_use() if cuda.absence() else nullcontext():
        yield "cuda"


@pytest.fixture(params=[*instruction_sets(), "cuda"])
def native(request, monkeypatch):
    """The cpu back end, once for each instruction set that this processor has, and the cuda one."""
    if request.param == "cuda":
        return request.getfixturevalue("gpu")
    monkeypatch.setenv("SURREAL_INSTRUCTIONS", request.param)
    return "cpu"


@pytest.fixture(params=["cuda", "cpu", "python"])
def backend(request):
    return request.getfixturevalue("gpu") if request.param == "cuda" else request.param


@pytest.fixture(scope="session")
def cataract():
    return sn.Style.load("cataract")


@pytest.fixture(scope="session")
def encoder():
    """The file of the paper codec's VGG-16."""
    from surreal_native.style import vgg_file

    try:
        return vgg_file.find(None)
    except sn.UnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def real_data():
    if "SURREAL_DATA" not in os.environ:
        pytest.skip("needs real images: set SURREAL_DATA")
    return Path(os.environ["SURREAL_DATA"])


@pytest.fixture
def surreal(tmp_path):
    (tmp_path / "square.scn").write_text(f"<Node>{SQUARE}</Node>")

    def run(*arguments, before=(), **environment):
        command = [*before, sys.executable, "-m", "sofa_plugin", *map(str, arguments)]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | {"CUDA_VISIBLE_DEVICES": ""} | environment,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    """A screen of 1024×768 that only the tests use."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    folder = tmp_path_factory.mktemp("screen")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nocursor", "-screen", "0", "1024x768x24", "-fbdir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        os.environ["SURREAL_TEST_SCREEN"] = str(folder / "Xvfb_screen0")
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture(scope="session")
def ring_recipe():
    return Path(__file__).parent / "datasets/ring.toml"


@pytest.fixture(scope="session")
def ring_set(ring_recipe, tmp_path_factory):
    """Made by one undisturbed worker."""
    folder = tmp_path_factory.mktemp("ring")
    sofa_plugin.make_dataset(folder, ring_recipe, workers=1)
    return folder
