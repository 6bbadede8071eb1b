"""Puts a mesh into the scene with one of the scene's shaders."""

from pathlib import Path
from typing import Any

from sofa_plugin import Node
from sofa_plugin.scenes.eye.meshes import Mesh
from sofa_plugin.scenes.eye.textures import Texture

SHADERS = Path(__file__).parent / "shaders"

# SOFA draws a model as see-through when its material says so; the shader then decides how much.
SEE_THROUGH = "clear Diffuse 1 1 1 1 0.1 Ambient 0 0 0 0 1 Specular 0 0 0 0 1 Emissive 0 0 0 0 1 Shininess 0 1"


def add_model(
    parent: Node,
    name: str,
    mesh: Mesh,
    shader: str,
    texture: Texture | None = None,
    wetness: float | None = None,
    see_through: bool = False,
) -> Node:
    """A child node with an OglModel named "model"."""
    node = parent.addChild(name)
    vertex, fragment = str(SHADERS / "lamp.vert"), str(SHADERS / f"{shader}.frag")
    node.addObject("OglShader", fileVertexShaders=f"['{vertex}']", fileFragmentShaders=f"['{fragment}']")
    if wetness is not None:
        node.addObject("OglFloatVariable", name="wetness", value=wetness)
    data: dict[str, Any] = {"material": SEE_THROUGH, "premultipliedAlpha": True} if see_through else {}
    if texture:
        data |= {"texturename": str(texture.path), "texcoords": texture.coordinates(mesh.points)}
    node.addObject("OglModel", name="model", position=mesh.points, triangles=mesh.triangles, **data)
    return node
