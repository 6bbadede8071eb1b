"""Which SOFA this SurReal was built for."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from surreal_native import UnavailableError

GET_SOFAPYTHON3 = "it comes with SOFA's official binaries, and docs/runsofa.md says how to build SurReal against those"
FALLBACK_DATA = Path(__file__).parent / "simulator" / "data"
BUNDLED: dict[object, Path] = {path.stem: path for path in sorted(Path(__file__).parent.glob("scenes/[!_]*.py"))}


class Build(NamedTuple):
    version: str
    prefix: Path  # SOFA's
    plugin: Path  # our library


@cache
def own_version() -> str:
    from importlib.metadata import version  # which takes 50 ms

    return version("surreal-sofa")


@cache
def built_for() -> Build:
    spec = find_spec("sofa_plugin._host")
    if spec is None:
        raise UnavailableError(
            "this installation was built without SOFA: use ./run, or set SOFA_ROOT and install again"
        )
    folder = Path(str(spec.origin)).parent
    sofa_version, library = (folder / "built_for.txt").read_text().splitlines()
    return Build(sofa_version, Path(library).parents[1], folder / "libSurReal.so")


def require_same_sofa(mapped: Path = Path("/proc/self/maps")) -> None:
    """Loading our libraries beside another version of SOFA would bring in a second SOFA, and crash."""
    name, ours = "/libSofa.Core.so.", built_for().version
    for line in mapped.read_text(errors="replace").splitlines():
        _, found, running = line.rpartition(name)
        if found and running != ours:
            raise UnavailableError(
                f"SurReal was built for SOFA {ours}, but SOFA {running} is running: "
                "install it again with SOFA_ROOT set to that one (docs/runsofa.md)"
            )
