"""The one list of settings, for `attach`, `Simulation`, the controller's Data and the command line."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from typing import Any, Self

from sofa_plugin.config.layering import STAGES, WHEN_OFF, as_stage, is_off, layered, require_fields
from sofa_plugin.recording.layout import streams_to_save
from surreal_native import Alpha, Backend, Degradation, InputError, Optics, Style, Weights
from surreal_native.backend.arrays import as_number, as_whole_number
from surreal_native.backend.classes import WHOLE

VIEWS = ("stylized", "raw", "split", "labels", "depth", "restored")


def setting(default: Any, help_text: str) -> Any:
    return field(default_factory=lambda: default, metadata={"help": help_text})


@dataclass(frozen=True)
class Settings:
    style: str | PathLike[str] | Style = setting("cataract", "a bundled style's name or a .style file")
    classes: Mapping[str, str] = setting({}, "the class of the labels at a path or pattern; the last match counts")
    alpha: Alpha = setting(1.0, "the style's strength from 0 to 1, for all classes or class by class")
    weights: Weights = setting(
        None,
        "which of the style's images or surgeries to use, and how much of each; also random, or TIME: WEIGHTS; ...",
    )
    depth: int = setting(
        4, "how many levels are stylized, from 1 (colour) to 4 (coarser texture too); 5 with the paper codec"
    )
    smoothing: float = setting(0.9, "how much of past frames' statistics is kept, from 0 to 1")
    photorealism: bool = setting(False, "give the stylized frame the render's edges, by a guided filter")
    optics: Optics | None = setting(None, "the camera: blur, aperture, glare, vignette, grain and gain.CLASS; or off")
    degrade: Degradation | None = setting(None, "bad conditions: light, uneven, haze, defocus and noise; or off")
    restore: bool = setting(False, "restore visibility, and report it before and after")
    focus: float | None = setting(None, "the distance in focus; the first frame's median depth otherwise")
    seed: int = setting(0, "for grain and noise, and for createScene if it takes a seed")
    shrink: int = setting(1, "stylize at 1/N of the size, 1 to 4, and bring the result back with the guided filter")
    view: str = setting("auto", f"what the viewport shows: {', '.join(VIEWS)}; auto is the pipeline's last image")
    overlay: bool = setting(True, "show the visibility score and the frame time in the viewport")
    record: bool = setting(False, "record the frames drawn, each time into a new numbered folder")
    record_overlay: bool = setting(False, "also record viewport.mp4: the view with its overlay")
    out: str | PathLike[str] = setting("out/live", "where live recordings and screenshots go")
    save: Sequence[str] = setting((), "the streams that live recordings keep as an image a frame")
    lookahead: bool = setting(False, "surreal record may simulate the next frame while this one is stylized")
    groups: Sequence[str] = setting((), "paths of nodes whose models share one label")
    opaque: Sequence[str] = setting((), "paths of transparent models that get labels and depth all the same")
    units: str = setting("scene units", "what a length of 1 is in the scene, such as mm")
    backend: Backend = setting("auto", "auto, cuda, cpu or python")
    encoder: str | PathLike[str] | None = setting(None, "where the paper codec's VGG-16 is; downloaded otherwise")

    def __post_init__(self) -> None:
        for name, nothing in WHEN_OFF.items():
            if is_off(getattr(self, name)):
                object.__setattr__(self, name, nothing)
        pairs = self.classes.items() if isinstance(self.classes, Mapping) else [(None, None)]
        if not all(isinstance(text, str) and text for pair in pairs for text in pair):
            raise InputError(f"classes maps paths to classes, as in {{'/Liver/*': 'sclera'}}, not {self.classes!r}")
        object.__setattr__(self, "classes", dict(self.classes))
        for name in ("groups", "opaque"):
            paths = getattr(self, name)
            paths = [paths] if isinstance(paths, str) else paths
            if not isinstance(paths, Iterable) or not all(isinstance(path, str) for path in paths):
                raise InputError(f"{name} is a list of paths, not {paths!r}")
            object.__setattr__(self, name, tuple("/" + path.strip("/") for path in paths))
        for name in STAGES:
            object.__setattr__(self, name, as_stage(name, getattr(self, name)))
        as_whole_number("seed", self.seed, 0)
        for entry in fields(self):
            if entry.type is bool and getattr(self, entry.name) not in (True, False):
                raise InputError(f"{entry.name} is True or False, not {getattr(self, entry.name)!r}")
        if not isinstance(self.out, str | PathLike):
            raise InputError(f"out is a folder, not {self.out!r}")
        object.__setattr__(self, "save", tuple(streams_to_save(self.save, self.restore, stereo=False)))
        as_whole_number("shrink", self.shrink, 1, 4)
        if self.view not in ("auto", *VIEWS):
            raise InputError(f"view is auto or one of {', '.join(VIEWS)}, not {self.view!r}")
        if self.focus is not None:
            as_number("focus", self.focus, 1e-12, 1e12)

    def updated(self, **changes: Any) -> Self:
        """With a user's changes on top, part by part. A new style drops what was meant for the old one."""
        require_fields("setting", changes, Settings)
        base = self
        if changes.get("style", self.style) != self.style:
            alpha = self.alpha.get(WHOLE, 1.0) if isinstance(self.alpha, Mapping) else self.alpha
            base = replace(self, weights=None, alpha=alpha)
        return replace(base, **{name: layered(name, getattr(base, name), x) for name, x in changes.items()})
