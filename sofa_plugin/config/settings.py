"""The settings: how frames are labelled, finished, shown and recorded. They can change while a scene runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Annotated, Any, Literal, Self, get_args

from msgspec import Meta

from sofa_plugin.config import layering, text
from sofa_plugin.config.materials import MATERIALS, Material, as_materials
from sofa_plugin.config.privacy import public_name, public_style
from sofa_plugin.config.schema import Schema, option, require_fields, unchecked
from sofa_plugin.config.streams import streams_to_save
from sofa_plugin.config.viewing import Laparoscope, Light, Viewpoint, as_scope, format_scope, merged_scope, parse_scope
from surreal_native import Alpha, Backend, Degradation, InputError, Optics, Style, Weights
from surreal_native.backend.classes import WHOLE
from surreal_native.style.storage import AUTO

Name = Annotated[str, Meta(min_length=1)]
Length = Annotated[float, Meta(ge=1e-12, le=1e12)]
View = Literal["auto", "stylized", "raw", "split", "labels", "depth", "restored", "disparity"]
VIEWS = get_args(View)[1:]
CAMERA_PARTS = ("tone", "blur", "sharpen", "grain", "aperture", "compression")

appearance = partial(option, appearance=True)
labelling = partial(option, labelling=True)
viewing = partial(option, in_datasets=False)
live = partial(option, in_datasets=False, live=True)


def effect(kind: type, name: str, help_text: str, declare: Any = appearance) -> Any:
    check, merge = partial(layering.as_effect, kind), partial(layering.merged_effect, kind, name)
    return declare(None, help_text, "NAME=VALUE,...", check=check, parse=text.amounts, off=None, merge=merge)


def as_path(name: str, value: Any) -> Any:
    if not isinstance(value, str | PathLike):
        raise InputError(f"{name} must be a path, got {value!r}")
    return value


def as_camera_parts(name: str, parts: Any) -> tuple[str, ...]:
    parts = [parts] if isinstance(parts, str) else parts
    if not isinstance(parts, Sequence) or any(part not in (*CAMERA_PARTS, "all") for part in parts):
        raise InputError(f"{name} takes {', '.join(CAMERA_PARTS)}, all or off, got {parts!r}")
    return tuple(part for part in CAMERA_PARTS if part in parts or "all" in parts)


def styles_in(style: Any) -> list[Any]:
    """The setting may be given as a list."""
    styles = list(style) if isinstance(style, list | tuple) else [style]
    if not styles:
        raise InputError("style must name at least one style, got none")
    return styles


def style_of(style: Any, seed: int) -> Any:
    """The seeds take several styles in turn."""
    styles = styles_in(style)
    return styles[seed % len(styles)]


def as_stages(name: str, stages: Any) -> tuple[Any, ...]:
    if not isinstance(stages, Sequence) or any(isinstance(x, type) or not hasattr(x, "process") for x in stages):
        raise InputError(f"{name} must be a list of Stage objects, such as [Tint()], got {stages!r}")
    return tuple(stages)


@dataclass(frozen=True)
class Settings(Schema):
    """What `attach`, `Simulation`, the controller's Data and the command line can set. It is read-only.

    Example:
        >>> import sofa_plugin
        >>> sofa_plugin.Settings(alpha=0.4).updated(alpha={"iris": 0.8}).alpha
        {'*': 0.4, 'iris': 0.8}
    """

    style: str | PathLike[str] | Style = appearance(
        AUTO,
        "a bundled style or a .style file; of several, each seed takes one; auto is cataract if there is an eye",
        "STYLE",
        check=unchecked,
        parse=text.styles,
        public=public_style,
        labelling=True,
    )
    classes: Mapping[Name, Name] = labelling(
        {},
        "the class of the labels at a path or pattern; the last match counts",
        "PATH=CLASS,...",
        parse=text.classes,
        off={},
        merge=layering.merged_classes,
    )
    materials: Mapping[str, str | Material] = labelling(
        {},
        f"the material of the models at a path or pattern: {', '.join(MATERIALS)} or a .toml file",
        "PATH=MATERIAL,...",
        check=as_materials,
        parse=text.classes,
        public=lambda given: as_materials("materials", given) if isinstance(given, Mapping) else given,
        format=lambda materials: ",".join(f"{pattern}={material}" for pattern, material in materials.items()),
        off={},
        merge=layering.merged_classes,
    )
    tint: Annotated[float, Meta(ge=0, le=1)] = option(0.0, "how far the seed shifts each model's colour", "T")
    scope: Laparoscope | None = option(
        None,
        "laparoscope, with any of its numbers, such as angle=0 or smoke=0.3; or off",
        "laparoscope[,NAME=VALUE,...]",
        check=as_scope,
        parse=parse_scope,
        format=format_scope,
        off=None,
        merge=merged_scope,
    )
    light: Light | None = effect(Light, "light", "a lamp's azimuth, elevation, brightness and warmth; or off", option)
    viewpoint: Viewpoint | None = effect(
        Viewpoint,
        "viewpoint",
        "moves the camera by azimuth, elevation, roll, distance, aim_x and aim_y; or off",
        option,
    )
    alpha: Alpha = appearance(
        1.0,
        "the style's strength from 0 to 1, for all classes or class by class",
        "A|CLASS=A,...",
        check=unchecked,
        parse=text.alpha,
        off=0.0,
        merge=layering.merged_alpha,
    )
    weights: Weights = appearance(
        None,
        "how much each surgery or image of the style counts; random draws a blend; '0: a; 2: b' goes from a to b",
        "NAME[=W],...",
        check=unchecked,
        parse=text.weights,
        format=text.format_weights,
        off=None,
        merge=layering.merged_weights,
    )
    whitening: Literal["frame", "population"] = appearance(
        "frame", "frame, as the paper has it, or population: the fixed maps of a matched style", "NAME"
    )
    depth: Annotated[int, Meta(ge=1, le=5)] = appearance(
        4, "how many levels are stylized, from 1 (colour) to 4 (coarser texture too); 5 with the paper codec", "N"
    )
    smoothing: Annotated[float, Meta(ge=0, le=1)] = appearance(
        0.9, "how much of the past frames' statistics is kept", "S", in_datasets=False
    )
    photorealism: bool = appearance(False, "give the stylized image the render's edges, by a guided filter")
    clinic_camera: Sequence[str] = appearance(
        (),
        f"which parts of the camera come from a matched style: {', '.join(CAMERA_PARTS)}, all or off",
        "PART,...",
        check=as_camera_parts,
        parse=text.items,
        off=(),
    )
    optics: Optics | None = effect(
        Optics, "optics", "blur, aperture, sharpen, glare, vignette, grain, compression and gain.CLASS; or off"
    )
    degrade: Degradation | None = effect(
        Degradation, "degrade", "light, uneven, haze, smoke, fog, defocus and noise; or off"
    )
    restore: bool = appearance(False, "restore visibility, and report it before and after", in_datasets=False)
    match_stereo: bool = viewing(
        False, "match the two views of a stereo pair, for the frame's match and the view disparity"
    )
    focus: Length | None = appearance(
        None, "the distance in focus; by default the first frame's median depth", "DISTANCE", off=None
    )
    seed: Annotated[int, Meta(ge=0)] = appearance(0, "for grain and noise, and for createScene if it takes a seed", "S")
    shrink: Annotated[int, Meta(ge=1, le=4)] = appearance(
        1, "stylize at 1/N of the size, and upscale the result with the guided filter", "N"
    )
    view: View = viewing("auto", f"what the viewport shows: {', '.join(VIEWS)}; auto is the last image made", "NAME")
    overlay: bool = live(True, "show the visibility score and the frame time in the viewport")
    record: bool = live(False, "record the frames drawn, each time into a new numbered folder")
    record_overlay: bool = viewing(False, "also record viewport.mp4: the view with its overlay")
    out: str | PathLike[str] = live(
        "out/live", "where live recordings and screenshots go", "DIR", check=as_path, public=public_name
    )
    save: tuple[str, ...] = live((), "the streams that live recordings keep as an image a frame", "STREAM,...", off=())
    lookahead: bool = viewing(False, "surreal record may simulate the next frame while this one is stylized")
    groups: tuple[str, ...] = labelling((), "paths of nodes whose models share one label", "PATH,...", off=())
    opaque: tuple[str, ...] = labelling((), "paths of transparent models that get labels and depth", "PATH,...", off=())
    units: str = option("scene units", "what a length of 1 is in the scene, such as mm", "NAME")
    backend: Backend = option("auto", "auto, cuda, cpu or python", "NAME")
    encoder: str | PathLike[str] | None = option(
        None,
        "the folder of the paper codec's VGG-16; by default it is downloaded",
        "DIR",
        check=unchecked,
        parse=lambda folder: folder or None,
        public=public_name,
    )
    stages: Sequence[Any] = appearance(
        (),
        "stages of your own, from Python",
        "[Stage, ...]",
        check=as_stages,
        off=(),
        public=lambda stages: [stage.name for stage in stages],
        textual=False,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "style", style_of(self.style, self.seed))
        for name in ("groups", "opaque"):
            object.__setattr__(self, name, tuple("/" + path.strip("/") for path in getattr(self, name)))
        object.__setattr__(self, "save", tuple(streams_to_save(self.save, self.restore, stereo=False)))

    def updated(self, **changes: Any) -> Self:
        """These settings with changes on top, part by part. A new style drops what was meant for the old one."""
        require_fields("setting", changes, Settings)
        base = self
        if changes.get("style", self.style) != self.style:
            alpha = self.alpha.get(WHOLE, 1.0) if isinstance(self.alpha, Mapping) else self.alpha
            base = replace(self, weights=None, alpha=alpha)
        if "optics" in changes:  # what is set by name wins over the clinic's
            named = changes["optics"] if isinstance(changes["optics"], Mapping) else CAMERA_PARTS[1:]
            base = replace(base, clinic_camera=[part for part in self.clinic_camera if part not in named])
        return replace(base, **stacked(vars(base), changes))

    def differ(self, other: "Settings", *names: str) -> bool:
        return any(getattr(self, name) != getattr(other, name) for name in names)


def stacked(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """Two sets of changes as one, which has the effect of both in turn."""
    options = Settings.options()
    both = lower.keys() & upper.keys() & options.keys()
    return {**lower, **upper, **{name: options[name].layered(lower[name], upper[name]) for name in both}}
