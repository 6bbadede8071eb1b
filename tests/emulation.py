"""The CUDA core's kernels on the CPU: builds tests/cuda/emulator, and puts it in the place of the real module."""

import ctypes
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

from surreal_native.backend import choice as backend
from surreal_native.backend import cuda

ROOT = Path(__file__).parents[1]
COUNTS = ["reverse", "corrupt_tensor_cores", "memory_limit", "memory_used", "uploaded", "downloaded", "launches"]
COUNTS += ["replays", "opened", "refuse_devices"]


class Controls(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in COUNTS]


@cache
def build():
    import pybind11

    folder, torch = ROOT / "build" / "emulator", Path(find_spec("torch").origin).parent
    settings = {
        "Python_EXECUTABLE": sys.executable,
        "pybind11_DIR": pybind11.get_cmake_dir(),
        "TORCH_INCLUDE": torch / "include",
    }
    configure = [
        "-S",
        ROOT / "tests/cuda/emulator",
        "-B",
        folder,
        *(f"-D{k}={v}" for k, v in settings.items()),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for arguments in configure, ["--build", folder, "--parallel", str(os.cpu_count())]:
        done = subprocess.run(["flock", folder, "cmake", *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    path = next(folder.glob("_core_cuda*.so"))
    spec = spec_from_file_location("emulated._core_cuda", path)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module, Controls.in_dll(ctypes.CDLL(path), "controls")


@contextmanager
def in_use(checked=True):
    """Yields the emulator's controls. Unless it is `checked` already, `auto` checks it as it would a GPU."""
    if find_spec("surreal_native._core_cuda") is None:
        pytest.skip("needs a build with CUDA")
    module, controls = build()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cuda, "core", lambda: module)
        patch.setattr(cuda, "absence", cuda.absence.__wrapped__)
        patch.setattr(backend, "cuda_fault", (lambda device: "") if checked else cache(backend.cuda_fault.__wrapped__))
        try:
            yield controls
        finally:
            controls.refuse_devices = 0
            module.synchronize()
            controls.reverse = controls.corrupt_tensor_cores = controls.memory_limit = 0
