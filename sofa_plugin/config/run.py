"""The options of a run: how a scene is loaded and cut into frames. Unlike the settings, they are chosen once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Annotated, Any, Literal

from msgspec import Meta

from sofa_plugin.config import text
from sofa_plugin.config.layering import merged
from sofa_plugin.config.privacy import WITHHELD, public
from sofa_plugin.config.schema import Schema, option, unchecked
from sofa_plugin.config.settings import Length, as_path
from surreal_native.backend.arrays import as_size
from surreal_native.style.model import as_style

type CameraSpec = str | PathLike[str] | Sequence[float] | Callable[[float], Sequence[float]] | None
Rate = Annotated[float, Meta(ge=0.01, le=1000)]


class DefaultSize(tuple[int, int]):
    """A width and a height that the user has not chosen."""


def size_for(size: tuple[int, int], style: Any) -> tuple[int, int]:
    """A default size keeps its height, and takes the aspect of a matched style's video."""
    clinic = as_style(style).clinic if isinstance(size, DefaultSize) else None
    return DefaultSize((2 * round(size[1] * clinic.aspect / 2), size[1])) if clinic and clinic.aspect else size


def size_option(width: int, height: int) -> Any:
    def check(name: str, size: Any) -> tuple[int, int]:
        if isinstance(size, DefaultSize):
            return size
        return as_size(text.size(size) if isinstance(size, str) else size)

    help_text = "the frames' width and height in pixels; by default in the aspect of a matched style"
    default = DefaultSize((width, height))
    return option(default, help_text, "WxH", check=check, parse=text.size, format="{0[0]}x{0[1]}".format)


def as_folders(name: str, folders: Any) -> tuple[str, ...]:
    is_list = isinstance(folders, Sequence) and not isinstance(folders, str)
    return tuple(dict.fromkeys(str(as_path(name, folder)) for folder in (folders if is_list else [folders])))


@dataclass(frozen=True, kw_only=True)
class RunOptions(Schema):
    size: tuple[int, int] = size_option(1280, 720)
    stereo: Length | None = option(None, "draw two views, this far apart in scene units", "BASELINE")
    fps: Rate = option(30.0, "frames a simulated second; each shows the nearest state of the scene", "F")
    dt: Annotated[float, Meta(ge=1e-9, le=1e6)] | None = option(None, "the time step, if not the scene's", "SECONDS")
    camera: CameraSpec = option(
        None,
        "a camera of the scene, a .view file, X,Y,Z,X,Y,Z[,DEGREES], orbit, handheld, follow:PATH or a .csv file",
        "CAMERA",
        check=unchecked,
        parse=text.camera,
        public=lambda camera: WITHHELD if callable(camera) else public(camera),
    )
    data: Sequence[str | PathLike[str]] = option(
        (),
        "a folder in which to look for meshes, textures and shaders; repeatable",
        "DIR",
        check=as_folders,
        parse=lambda folder: [folder],
        public=lambda folders: public(folders, any_text=True),
    )
    samples: Annotated[int, Meta(ge=0, le=32)] = option(0, "multisampling, which smooths the colour's edges", "N")
    host: Literal["auto", "embedded", "sofapython3"] = option(
        "auto", "how SOFA is run: embedded, or sofapython3, which auto takes for a scene that imports Sofa", "NAME"
    )
    arguments: Mapping[str, Any] = option(
        {},
        "an argument for createScene, or any Data as /Liver/FEM.youngModulus=500; repeatable",
        "NAME=VALUE",
        parse=text.argument,
        merge=merged,
        flag="set",
    )
