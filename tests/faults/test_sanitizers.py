"""The core's tests again, on a build with AddressSanitizer and UBSan."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from surreal_native.backend.choice import instruction_sets

ROOT = Path(__file__).parents[2]
FLAGS = "-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"


def run(*command, **environment):
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[:6000]
    return done.stdout.strip()


@pytest.mark.long
def test_the_core_under_sanitizers():
    import pybind11

    folder = ROOT / "build" / "sanitized"
    settings = {"SURREAL_SOFA": "OFF", "SURREAL_CUDA": "OFF", "SKBUILD_PROJECT_VERSION": "0", "CMAKE_CXX_FLAGS": FLAGS}
    settings |= {
        "Python_EXECUTABLE": sys.executable,
        "pybind11_DIR": pybind11.get_cmake_dir(),
        "CMAKE_CXX_COMPILER": "c++",
    }
    run("cmake", "-G", "Ninja", "-B", folder, *(f"-D{name}={value}" for name, value in settings.items()))
    chosen = instruction_sets()
    cores = (f"_core_{name}" for name in chosen)
    run("cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0))), "--target", *cores)
    report = run(
        *(sys.executable, "-m", "pytest", "-q", "-x", "--capture=sys", "-p", "sanitized", "-p", "no:cacheprovider"),
        *("tests/native", "--ignore=tests/native/cuda"),
        *("--ignore-glob=*paper*", "--ignore-glob=*process*", "-k", "not cuda and not python-"),
        SURREAL_SANITIZED=str(folder),
        PYTHONPATH=str(ROOT / "tests"),
        LD_PRELOAD=" ".join(run("c++", f"-print-file-name={name}") for name in ("libasan.so", "libstdc++.so")),
        ASAN_OPTIONS="detect_leaks=0",  # Python frees little at its end; test_endurance.py looks for leaks
    )
    assert f"ran {folder}" in report
    print(report)
