"""Makes a scene's folder a package, so that its files can import each other relatively.

Each folder gets a name of its own, so two edited copies of one scene share no module.
"""

import os
import sys
from hashlib import sha256
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any


def package_name(folder: Path) -> str:
    return "surreal_scene_" + sha256(os.fsencode(folder.absolute())).hexdigest()[:16]


def allow_relative_imports(scene_globals: dict[str, Any]) -> None:
    """Lets a scene's file import the files beside it relatively, as in `from .eye import lens`, under runSofa.

    runSofa loads a scene as a top-level module, for which Python refuses such imports. `Simulation` and the command
    line need no such call. The imported files are read again each time that the scene is loaded.

    Args:
        scene_globals: the scene's `globals()`. Call it before the first relative import.

    Example:
        >>> import pathlib, runpy
        >>> _ = pathlib.Path("sizes.py").write_text("RADIUS = 4")
        >>> _ = pathlib.Path("scene.py").write_text('''
        ... import sofa_plugin
        ... if not __package__:
        ...     sofa_plugin.allow_relative_imports(globals())
        ... from .sizes import RADIUS
        ... ''')
        >>> runpy.run_path("scene.py")["RADIUS"]
        4
    """
    spec = scene_spec(Path(scene_globals["__file__"]).absolute())
    scene_globals.update(__spec__=spec, __package__=spec.parent)


def run_in_package(path: Path) -> dict[str, Any]:
    """Runs a scene's file as a module of its folder's package, and returns its globals."""
    spec = scene_spec(path)
    module = sys.modules[spec.name] = module_from_spec(spec)  # where dataclasses look for it
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return vars(module)


def scene_spec(path: Path) -> ModuleSpec:
    """It also starts the package afresh, so that edits since the last time count."""
    package = package_name(path.parent)
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            del sys.modules[name]
    spec = ModuleSpec(package, None, is_package=True)
    spec.submodule_search_locations = [str(path.parent)]
    sys.modules[package] = module_from_spec(spec)
    scene = ModuleSpec(f"{package}.__scene__", None, origin=str(path))
    scene.has_location = True  # which gives it a __file__
    return scene
