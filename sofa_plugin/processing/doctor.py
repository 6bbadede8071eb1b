"""What this installation has, and how to get the rest."""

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


def sofa() -> str:
    host()  # fails if SOFA cannot be loaded
    return built_for().version


def sofapython3() -> str:
    spec = find_spec("SofaRuntime")
    if spec is None:
        raise sn.UnavailableError(f"only scenes that import Sofa need it: {GET_SOFAPYTHON3}")
    return str(Path(str(spec.origin)).parents[1])


def first_frame() -> str:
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
    "SOFA": (sofa, True),
    "SofaPython3": (sofapython3, False),
    "OpenGL": (lambda: host().renderer(), True),
    "test frame": (first_frame, True),
}


def doctor() -> dict[str, Any]:
    """Checks the native core, the GPU, SOFA, OpenGL and the video encoder, and draws one frame.

    This is `surreal doctor`. What is missing is reported, not raised.

    Returns:
        `ok`, which says that all that recording needs is there; the available `backends`, the preferred one first; and
        by name the `checks`, each with whether it is `present` and a `detail` that says how to get it if not.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.doctor()["checks"]["styles"]["present"]
        True
    """
    checks = {}
    ok = True
    for name, (check, needed) in CHECKS.items():
        try:
            checks[name] = {"present": True, "detail": check()}
        except sn.SurrealError as error:
            checks[name] = {"present": False, "detail": str(error)}
            ok = ok and not needed
    return {"ok": ok, "backends": list(sn.backends()), "checks": checks}
