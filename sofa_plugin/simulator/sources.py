"""Where a scene comes from: a bundled name, an XML file, a Python file or a `createScene` function."""

import inspect
import runpy
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree

from sofa_plugin.errors import SceneError
from surreal_native import InputError

SceneSpec: TypeAlias = str | PathLike[str] | Callable[..., object]

BUNDLED = Path(__file__).parents[1] / "scenes"


@dataclass(frozen=True)
class Source:
    name: str
    path: Path | None = None
    function: Callable[..., object] | None = None

    @classmethod
    def find(cls, scene: SceneSpec) -> "Source":
        if callable(scene):
            return cls(getattr(scene, "__name__", "scene"), function=scene)
        bundled = {path.stem: path for path in sorted(BUNDLED.glob("[!_]*.py"))}
        path = bundled[scene] if isinstance(scene, str) and scene in bundled else Path(scene).expanduser().absolute()
        if not path.is_file():
            raise InputError(
                f"there is no scene {str(scene)!r}: name a .scn or .py file, or one of: {', '.join(bundled)}"
            )
        if path.suffix.lower() not in (".py", ".scn", ".xml"):
            raise InputError(f"{scene} is not a scene: name a .scn, .xml or .py file")
        return cls(str(scene), path)

    def load(self, scene: Any, seed: int, arguments: Mapping[str, Any]) -> None:
        """Fills one of the host's scenes."""
        if self.function:
            scene.build(lambda root: create(self.function, root, seed, arguments))
        elif self.path and self.path.suffix.lower() == ".py":
            self._run_file(scene, self.path, seed, arguments)
        elif arguments:
            raise InputError(f"{self.name} is XML and has no createScene to take {', '.join(arguments)}")
        elif self.path:
            require_root_node(self.path)
            scene.load(str(self.path))

    def _run_file(self, scene: Any, path: Path, seed: int, arguments: Mapping[str, Any]) -> None:
        sys.path.insert(0, str(path.parent))  # for the modules beside it, as under runSofa
        try:
            function = runpy.run_path(str(path)).get("createScene")
            if not callable(function):
                raise SceneError(f"{self.name} defines no createScene(root)")
            scene.build(lambda root: create(function, root, seed, arguments))
        except ModuleNotFoundError as error:
            if not (error.name or "").startswith("Sofa"):
                raise
            raise SceneError(f"{self.name} imports {error.name}, which is SofaPython3's: see docs/scenes.md") from None
        finally:
            sys.path.remove(str(path.parent))


def create(function: Any, root: Any, seed: int, arguments: Mapping[str, Any]) -> None:
    signature = inspect.signature(function)
    names = list(signature.parameters)[1:]
    if "seed" in arguments:
        raise InputError("the seed is not one of the scene's arguments: give it as seed= or --seed")
    values = {**arguments, "seed": seed} if "seed" in names else arguments
    try:
        signature.bind(root, **values)
    except TypeError as error:
        raise InputError(f"createScene {error}; it takes {', '.join(names) or 'only the root'}") from None
    function(root, **values)


def require_root_node(path: Path) -> None:
    """SOFA ends the whole process when a file starts with anything else. Other mistakes it reports itself."""
    with suppress(ElementTree.ParseError, LookupError, ValueError), path.open("rb") as file:
        tag = next(ElementTree.iterparse(file, ["start"]))[1].tag
        if tag.rpartition("}")[2] != "Node":
            raise SceneError(f"{path} starts with <{tag}>; a scene starts with <Node>")
