"""Hashes of what decides a data set's frames, by which a resumed one notices that it has changed."""

import inspect
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import numpy as np

from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.experiments.parameters import arguments_in
from sofa_plugin.installation import BUNDLED
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.messages import raise_errors
from sofa_plugin.simulator.scene_package import package_name
from sofa_plugin.simulator.sources import Source

REFERENCES = {".obj": re.compile(rb"(?m)^[ \t]*mtllib (.+)"), ".mtl": re.compile(rb"(?m)^[ \t]*(?:map_\w+|bump) (.+)")}


def digest(values: bytes, files: Iterable[str | bytes | os.PathLike[str]]) -> str:
    """Of the files' contents, so that it tells nothing of their names."""
    total = sha256(values)
    for path in filter(os.path.isfile, files):
        with Path(os.fsdecode(path)).open("rb") as file:
            total.update(file_digest(file, "sha256").digest())
    return total.hexdigest()


def scene_digest(recipe: Recipe, seed: int) -> str:
    """Of one episode's scene as SOFA has loaded it, with its meshes, textures and shaders. A bundled one has none."""
    if recipe.scene in BUNDLED:
        return ""
    source = Source.find(recipe.scene)
    arguments = {**recipe.arguments, **arguments_in(recipe.draw(seed))}
    with closing(host().Scene(1, 1, source.search_paths(recipe.data))) as scene:
        root = source.load(scene, seed, arguments, recipe.host)
        raise_errors(source.name, scene.take_messages())
        values, files = scene.contents()
        found = digest(values, with_materials(Path(os.fsdecode(file)) for file in files))
        del root
    return found


def with_materials(files: Iterable[Path]) -> Iterator[Path]:
    """An OBJ file names its materials' file, and that one their textures."""
    for path in filter(Path.is_file, files):
        yield path
        if reference := REFERENCES.get(path.suffix.lower()):
            names = [os.fsdecode(line.strip()) for line in reference.findall(path.read_bytes())]
            names += [word for name in names for word in name.split()]  # several files, or options before one
            named = (path.parent / name for name in dict.fromkeys(names))
            yield from with_materials(x for x in named if x.suffix.lower() not in (".obj", path.suffix.lower()))


def sources_digest(recipe: Recipe) -> str:
    """Of the scene's code, and of what the manifest withholds. The scene must have been loaded."""
    given = leaves([recipe.camera, recipe.arguments, recipe.vary])
    withheld = [str(value) for value in given if isinstance(value, str | os.PathLike)]
    texts = [text for text in withheld if not os.path.isfile(text)]  # noqa: PTH113, as a Path refuses a long text
    return digest(repr(texts).encode(), [*code_of(recipe), *withheld])


def code_of(recipe: Recipe) -> list[Path]:
    """The scene's own file, and those that it has imported from beside it, absolutely or relatively."""
    scene = Source.find(recipe.scene).path
    if scene is None:
        return []
    if recipe.scene in BUNDLED:
        return sorted(scene.parent.rglob("*.py"))
    package = package_name(scene.parent)
    imported = []
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if module else None
        top = name.partition(".")[0]
        if not file or top in ("sofa_plugin", "surreal_native"):
            continue
        if top == package or file.startswith(str(scene.parent / top)):
            imported.append(Path(file))
    return [scene, *sorted(imported)]


def stages_digest(recipe: Recipe) -> str:
    """Of the code and the attributes of the user's stages."""
    parts = []
    for stage in recipe.settings.get("stages", ()):
        with suppress(OSError, TypeError):  # a class that was typed at a prompt has no source
            parts.append(inspect.getsource(type(stage)))
        with np.printoptions(threshold=sys.maxsize):
            parts.append(repr({name: value for name, value in vars(stage).items() if name != "name"}))
    return digest(repr(parts).encode(), ())


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from leaves(inner)
    else:
        yield value
