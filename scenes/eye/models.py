"""Puts meshes into the scene with the scene's shaders."""

import tempfile
import weakref
from pathlib import Path
from shutil import rmtree
from typing import Any

import numpy as np

from sofa_plugin import Node

from .canvas import Texture
from .meshes import Array, Mesh

SHADERS = Path(__file__).parent / "shaders"
STATE = 18  # the rows of `state` in common.glsl

# SOFA draws a model as transparent when its material says so; the shader then decides how much.
TRANSPARENT = "clear Diffuse 1 1 1 1 0.1 Ambient 0 0 0 0 1 Specular 0 0 0 0 1 Emissive 0 0 0 0 1 Shininess 0 1"


def temporary_folder(owner: object) -> Path:
    """For files that SOFA reads. It is removed with its owner, such as one of the scene's callbacks."""
    folder = Path(tempfile.mkdtemp(prefix="surreal-"))
    weakref.finalize(owner, rmtree, folder, ignore_errors=True)
    return folder


class Model:
    """An OglModel named "model". One that moves follows a state, in the node `points`, that no solver touches."""

    def __init__(self, node: Node, mesh: Mesh, points: Node | None, **data: Any) -> None:
        self.rest = mesh.points
        self._model = node.addObject("OglModel", name="model", position=mesh.points, triangles=mesh.triangles, **data)
        if points is not None:
            self._state = points.addObject("MechanicalObject", name="state", position=mesh.points)
            node.addObject("IdentityMapping", input=self._state.getLinkPath(), output="@model")

    def move(self, points: Array, texcoords: Array | None = None) -> None:
        self._state.findData("position").value = np.ascontiguousarray(points)
        if texcoords is not None:
            self._model.findData("texcoords").value = texcoords.astype(np.float32)


class Studio:
    """SOFA reads shaders and textures from files, which are written to `folder`."""

    def __init__(self, root: Node, folder: Path) -> None:
        self._folder = folder
        self._points = root.addChild("Points")  # SOFA starts them before what follows them
        self._states: list[Any] = []

    def shade(self, node: Node, shader: str) -> None:
        """All that is in this node or below it."""
        files = []
        for name in ("lamp.vert", f"{shader}.frag"):
            if not (self._folder / name).exists():  # SOFA compiles a file again whenever it is written
                (self._folder / name).write_text((SHADERS / "common.glsl").read_text() + (SHADERS / name).read_text())
            files.append(f"['{self._folder / name}']")
        node.addObject("OglShader", fileVertexShaders=files[0], fileFragmentShaders=files[1])
        self._states.append(
            node.addObject("OglFloatVector4Variable", name="uniforms", id="state", value=np.zeros((STATE, 4)).tolist())
        )

    def add(
        self,
        parent: Node,
        name: str,
        mesh: Mesh,
        shader: str | None,
        surface: Texture | Array | None = None,
        *,
        moves: bool = True,
        transparent: bool = False,
    ) -> Model:
        """In a child node. `surface` is its texture, or two numbers a point for the shader."""
        node = parent.addChild(name)
        if shader:
            self.shade(node, shader)
        data: dict[str, Any] = {"material": TRANSPARENT, "premultipliedAlpha": True} if transparent else {}
        if isinstance(surface, Texture):
            path = self._folder / f"{name}.png"
            path.write_bytes(surface.png)
            data |= {"texturename": str(path), "texcoords": surface.coordinates(mesh.points)}
        elif surface is not None:
            data |= {"putOnlyTexCoords": True, "texcoords": surface}
        return Model(node, mesh, self._points.addChild(name) if moves else None, **data)

    def publish(self, state: Array) -> None:
        for variable in self._states:
            variable.findData("value").value = state.tolist()
