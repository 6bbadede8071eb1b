"""surreal doctor"""

import argparse
import platform
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import surreal_native as sn
from sofa_plugin.installation import GET_SOFAPYTHON3, built_for
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.hosts import Node
from sofa_plugin.simulator.simulation import Simulation
from surreal_native.backend import choice as backend
from surreal_native.backend import cuda


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def core() -> str:
    if "cpu" not in sn.backends():
        raise sn.UnavailableError("not built: install SurReal again, with a C++20 compiler")
    return f"{sn.instruction_set()}, {sn.thread_count()} threads"


def gpu() -> str:
    if cuda.absence():
        raise sn.UnavailableError(f"the CPU is used: {cuda.absence()}")
    name = cuda.core().device_name()
    if fault := backend.cuda_fault(cuda.core().current_device()):
        raise sn.UnavailableError(f"the CPU is used, as the {name} failed its check: {fault}")
    return f"{name}; its results match the CPU's"


def torch() -> str:
    try:
        return version("torch")
    except PackageNotFoundError:
        raise sn.UnavailableError("only stylizing with backend='python' needs it: pip install torch") from None


def style() -> str:
    bundled = sn.Style.load("cataract")
    return f"cataract ({', '.join(bundled.classes)}; from {', '.join(bundled.groups)})"


def video() -> str:
    import av

    if "libx264" not in av.codecs_available:
        raise sn.UnavailableError("this PyAV cannot write H.264: pip install --force-reinstall av")
    return f"H.264 by PyAV {av.__version__}"


def sofapython3() -> str:
    spec = find_spec("SofaRuntime")
    if spec is None:
        raise sn.UnavailableError(f"only scenes that import Sofa need it: {GET_SOFAPYTHON3}")
    return str(Path(str(spec.origin)).parents[1])


def trial_frame() -> str:
    def createScene(root: Node) -> None:
        root.addObject("OglModel", name="iris", position=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles=[[0, 1, 2]])

    with Simulation(createScene, (64, 48)) as simulation:
        frame = next(simulation.frames(1))
        if not frame.labels.any() or (simulation.read_viewport() != frame.stylized).any():
            raise sn.UnavailableError("the driver draws wrongly: try LIBGL_ALWAYS_SOFTWARE=1")
    return "drawn, labelled, stylized and written back"


# Each check, and whether recording needs it.
CHECKS: dict[str, tuple[Callable[[], str], bool]] = {
    "SurReal": (lambda: f"{version('surreal-sofa')} on Python {platform.python_version()}", True),
    "native core": (core, False),
    "CUDA": (gpu, False),
    "PyTorch": (torch, False),
    "styles": (style, True),
    "video": (video, True),
    "SOFA": (lambda: host() and built_for().version, True),
    "SofaPython3": (sofapython3, False),
    "OpenGL": (lambda: host().renderer(), True),
    "trial frame": (trial_frame, True),
}


def run(args: argparse.Namespace) -> dict[str, Any]:
    checks, ok = {}, True
    for name, (check, needed) in CHECKS.items():
        try:
            checks[name] = {"present": True, "detail": check()}
        except sn.SurrealError as error:
            checks[name] = {"present": False, "detail": str(error)}
            ok = ok and not needed
    return {"ok": ok, "backends": sn.backends(), "checks": checks}


def show(result: dict[str, Any]) -> str:
    return "\n".join(
        f"{'ok' if check['present'] else 'MISSING':8} {name:12} {check['detail']}"
        for name, check in result["checks"].items()
    )
