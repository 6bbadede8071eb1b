"""Where a scene comes from: a bundled name, an XML file, a Python file or a `createScene` function."""

import ast
import inspect
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, Self
from xml.etree import ElementTree

from sofa_plugin.errors import SceneError
from sofa_plugin.installation import BUNDLED, GET_SOFAPYTHON3
from sofa_plugin.simulator.data_paths import is_data_path
from sofa_plugin.simulator.hosts import Node, sofapython3
from sofa_plugin.simulator.scene_package import run_in_package
from surreal_native import InputError, UnavailableError
from surreal_native.style.model import as_style

type SceneSpec = str | PathLike[str] | Callable[..., object]


SOFA_PACKAGES = ("Sofa", "SofaRuntime", "SofaTypes")


def as_scene(name: str, scene: Any) -> Any:
    if not isinstance(scene, str | PathLike) and not callable(scene):
        raise InputError(f"{name} must be a name, a file or a createScene function, got {scene!r:.80}")
    return scene


def located(scene: SceneSpec, folder: Path = Path()) -> SceneSpec:
    """As a process with another working folder finds it."""
    return scene if callable(scene) or scene in BUNDLED else str((folder / Path(scene).expanduser()).absolute())


@dataclass
class Source:
    name: str
    path: Path | None = None
    function: Callable[..., object] | None = None
    seeded: bool = False  # whether its createScene takes a seed; known once it is loaded

    @classmethod
    def find(cls, scene: SceneSpec) -> Self:
        as_scene("scene", scene)
        if callable(scene):
            return cls(getattr(scene, "__name__", "scene"), function=scene)
        path = BUNDLED.get(scene) or Path(scene).expanduser().absolute()
        if not path.is_file():
            known = ", ".join(map(str, BUNDLED))
            raise InputError(f"there is no scene {str(scene)!r}: name a .scn or .py file, or one of: {known}")
        if path.suffix.lower() not in (".py", ".scn", ".xml"):
            raise InputError(f"{scene} is not a scene: name a .scn, .xml or .py file")
        return cls(str(scene), path)

    @property
    def is_xml(self) -> bool:
        return bool(self.path and self.path.suffix.lower() != ".py")

    def search_paths(self, data: Sequence[str | PathLike[str]]) -> list[str]:
        """Where SOFA looks for files: beside the scene, and then in these folders."""
        folders = [Path(folder).expanduser().absolute() for folder in data]
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"there is no data folder {folder}")
        if self.path:
            folders.insert(0, self.path.parent)
        return [str(folder) for folder in folders]

    def load(self, scene: Any, seed: int, arguments: Mapping[str, Any], host: str, style: Any = None) -> Node:
        """Fills one of the embedded host's scenes. Returns its root if SofaPython3 built it, and else None."""
        arguments = {name: value for name, value in arguments.items() if not is_data_path(name)}
        if self.path and self.is_xml:
            if arguments:
                raise InputError(
                    f"{self.name} is XML and has no createScene to take {', '.join(arguments)}, only /Data.paths"
                )
            require_root_node(self.path)
            scene.load(str(self.path))
            return None
        with beside(self.path):
            imports = imports_of(self.path) if self.path else []
            if host == "auto" and any(name.partition(".")[0] in SOFA_PACKAGES for name in imports):
                host = "sofapython3"
            if host == "sofapython3":
                sofapython3(self.name)
            function = self.function or self._run_file(imports).get("createScene")
            if not callable(function):
                raise SceneError(f"{self.name} defines no createScene(root)")
            parameters = inspect.signature(function).parameters
            self.seeded = "seed" in parameters
            if style is not None and "clinic" in parameters:
                arguments = {"clinic": as_style(style), **arguments}
            if host == "embedded" or (host == "auto" and not uses_sofa(function)):
                scene.build(lambda root: create(function, root, seed, arguments))
                return None
            root = sofapython3(self.name).new_root()
            scene.adopt()
            scene.build(lambda _: create(function, root, seed, arguments))
            return root

    def _run_file(self, imports: list[str]) -> dict[str, Any]:
        """Returns its globals."""
        if self.name in BUNDLED:
            return vars(import_module(f"sofa_plugin.scenes.{self.name}"))
        if self.path and any(name.startswith(".") for name in imports):
            return run_in_package(self.path)
        return runpy.run_path(str(self.path))


@contextmanager
def beside(path: Path | None) -> Iterator[None]:
    """Lets a scene import the modules beside it, as under runSofa."""
    folders = [str(path.parent)] if path else []
    sys.path[:0] = folders
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("Sofa", "SofaRuntime"):
            raise
        raise UnavailableError(f"the scene imports {error.name}, which needs SofaPython3: {GET_SOFAPYTHON3}") from None
    finally:
        for folder in folders:
            sys.path.remove(folder)


def imports_of(path: Path) -> list[str]:
    """The names of the modules that a file imports. A relative one starts with a dot."""
    names = []
    for node in ast.walk(ast.parse(path.read_bytes(), str(path))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names.append("." * node.level + (node.module or ""))
    return names


def uses_sofa(function: Any) -> bool:
    """Whether its module holds one of SofaPython3's modules, or a class that derives from one of its."""
    values = getattr(function, "__globals__", {}).values()
    names = [value.__name__ for value in values if inspect.ismodule(value)]
    for kind in filter(inspect.isclass, values):
        names += [str(base.__module__) for base in getattr(kind, "__mro__", ())]
    return any(name.partition(".")[0] in SOFA_PACKAGES for name in names)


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
