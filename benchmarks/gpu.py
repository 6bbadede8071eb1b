"""Builds the core, unless one with CUDA is installed, and runs every check and timing that needs a GPU.

python benchmarks/gpu.py

It needs NumPy, torch, OpenCV, pybind11, CMake and nvcc, and neither SOFA nor an installed SurReal. It also uses
compute-sanitizer, CuPy and pytest where it finds them.
"""

import json
import os
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "gpu"
SITE = BUILD / "site"


def build() -> None:
    import pybind11

    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_CUDA_FLAGS": "-lineinfo",
        "Python_EXECUTABLE": sys.executable,
        "pybind11_DIR": pybind11.get_cmake_dir(),
        "SKBUILD_PROJECT_VERSION": "0",
        "SURREAL_CUDA": "ON",
        "SURREAL_SOFA": "OFF",
    }
    subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, *(f"-D{k}={v}" for k, v in settings.items())], check=True)
    subprocess.run(["cmake", "--build", BUILD, "--parallel", str(os.cpu_count())], check=True)
    shutil.rmtree(SITE, ignore_errors=True)
    shutil.copytree(ROOT / "surreal_native", SITE / "surreal_native", ignore=shutil.ignore_patterns("cpp"))
    subprocess.run(["cmake", "--install", BUILD, "--prefix", SITE], check=True)


def run_part(name: str) -> None:
    """One of the scripts beside this one, in this process."""
    import numpy as np

    from surreal_native.backend import cuda
    from surreal_native.style.codecs import LIVE

    if cuda.absence():
        raise SystemExit(f"there is no GPU to check: {cuda.absence()}")
    if not find_spec("safetensors"):  # the weights are its only use here: a header, and then float32
        data = LIVE.file.read_bytes()
        end = 8 + int.from_bytes(data[:8], "little")
        entries = {key: entry for key, entry in json.loads(data[8:end]).items() if key != "__metadata__"}
        body = np.frombuffer(data[end:], np.uint8)
        tensors = {k: body[slice(*e["data_offsets"])].view("<f4").reshape(e["shape"]) for k, e in entries.items()}
        vars(LIVE)["weights"] = tensors
    runpy.run_module(name, run_name="__main__")


def main() -> int:
    # An editable installation would be imported in place of a new build.
    installed = find_spec("surreal_native") and find_spec("surreal_native._core_cuda")
    if not installed:
        build()
    part = [sys.executable, __file__]
    steps: dict[str, list[Any] | None] = {"checks": [*part, "gpu_checks"]}
    sanitizer = shutil.which("compute-sanitizer")
    for tool in ("memcheck", "racecheck", "initcheck", "synccheck"):
        command = [sanitizer, "--tool", tool, "--error-exitcode", "1", *part, "gpu_checks", "--brief"]
        steps[f"compute-sanitizer's {tool}"] = command if sanitizer else None
    tests = [sys.executable, "-m", "pytest", "-q", ROOT / "tests/native", "-k", "cuda"]
    steps["the test suite"] = tests if find_spec("pytest") and find_spec("safetensors") else None
    steps["timings"] = [*part, "gpu_timings"]

    outcomes = dict.fromkeys(steps, "not run")
    environment = os.environ | {"PYTHONUNBUFFERED": "1"} | ({} if installed else {"PYTHONPATH": str(SITE)})
    for name, step in steps.items():
        if step:
            print(f"\n# {name}", flush=True)
            outcomes[name] = (
                "FAILED" if subprocess.run(step, env=environment, cwd=ROOT / "benchmarks").returncode else "passed"
            )
    print("", *(f"{outcome:8} {name}" for name, outcome in outcomes.items()), sep="\n")
    return "FAILED" in outcomes.values()


if __name__ == "__main__":
    sys.exit(run_part(sys.argv[1]) if len(sys.argv) > 1 else main())  # type: ignore[func-returns-value]
