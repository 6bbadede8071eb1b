"""What a data set is made of: one object, from Python, a TOML file or the command line."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sofa_plugin.config import text as spelling
from sofa_plugin.config.layering import require_fields, stacked
from sofa_plugin.config.privacy import WITHHELD, public, public_arguments, public_name, public_scene, public_settings
from sofa_plugin.config.settings import Settings
from sofa_plugin.datasets.table import PRESETS, as_names
from sofa_plugin.experiments.parameters import is_setting, read_setting
from sofa_plugin.io.toml import read_toml
from sofa_plugin.simulator.sources import SceneSpec, located
from sofa_plugin.simulator.viewpoint import CameraSpec
from surreal_native import InputError
from surreal_native.backend.arrays import as_number, as_size, as_whole_number
from surreal_native.style.storage import bundled

MAX_COUNT = 10_000_000
EXTRAS = ("depth", "raw", "restored", "flow")
EXPORTS = ("coco", "yolo", "masks")
# Frames stand alone, are not shown, and are restored if `save` says so.
NO_SETTINGS = ("smoothing", "restore", "view", "overlay", "record", "record_overlay", "out", "save", "lookahead")
SPLIT = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Recipe:
    """docs/datasets.md describes each entry."""

    scene: SceneSpec = "cataract"
    count: int = 700
    every: float = 0.2
    patients: int | None = None
    seed: int = 0
    phases: Sequence[str] = ()
    duration: float | None = None
    splits: Mapping[str, float] = field(default_factory=lambda: {"train": 0.8, "val": 0.1, "test": 0.1})
    size: tuple[int, int] = (960, 540)
    annotations: str | PathLike[str] | None = None
    save: Sequence[str] = ("depth",)
    export: Sequence[str] = EXPORTS
    jpeg: bool = False
    stereo: float | None = None
    fps: float = 30
    dt: float | None = None
    camera: CameraSpec = None
    data: Sequence[str | PathLike[str]] = ()
    samples: int = 0
    host: str = "auto"
    arguments: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    vary: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("splits", "arguments", "settings", "vary"):
            if not isinstance(getattr(self, name), Mapping):
                raise InputError(f"{name} maps names to values; it is not {getattr(self, name)!r}")
        if not isinstance(self.scene, str | PathLike) and not callable(self.scene):
            raise InputError(f"scene is a name, a file or a createScene function, not {self.scene!r}")
        if self.jpeg not in (True, False):
            raise InputError(f"jpeg is true or false, not {self.jpeg!r}")
        as_whole_number("count", self.count, 1, MAX_COUNT)
        data = [self.data] if isinstance(self.data, str | PathLike) else self.data
        checked = {
            "every": as_number("every", self.every, 0, 3600),
            "patients": self.patients if self.patients is None else as_whole_number("patients", self.patients, 1),
            "seed": as_whole_number("seed", self.seed, 0, 2**40),
            "phases": as_names("phases", spelling.items(self.phases) if isinstance(self.phases, str) else self.phases),
            "duration": self.duration if self.duration is None else as_number("duration", self.duration, 1e-3, 1000),
            "splits": as_splits(self.splits),
            "size": as_size(spelling.size(self.size) if isinstance(self.size, str) else self.size),
            "save": among("save", self.save, EXTRAS),
            "export": among("export", self.export, EXPORTS),
            "fps": as_number("fps", self.fps, 0.01, 1000),
            "data": as_names("data", [str(folder) for folder in data] if isinstance(data, Sequence) else data),
            "settings": {name: read_setting(name, value) for name, value in self.settings.items()},
            "vary": as_variations(self.vary),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        Settings().updated(**self.settings)
        for name in sorted({*self.settings, *self.vary} & {"seed", *NO_SETTINGS}):
            raise InputError(
                f"{name} is not among a data set's settings, which leave out seed, {', '.join(NO_SETTINGS)}"
            )

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Recipe":
        """From a TOML file, whose paths start at its folder."""
        path = Path(path).expanduser()
        if not path.is_file():
            raise InputError(f"there is no recipe {path}")
        content = read_toml(path)
        try:
            require_fields("entry", content, cls)
            return cls(**content).anchored(path.parent)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def of(cls, recipe: "Recipe | str | PathLike[str] | None", entries: Mapping[str, Any]) -> "Recipe":
        """A recipe, a TOML file or neither, with these entries on top."""
        require_fields("entry in a recipe", entries, cls)
        base = recipe if isinstance(recipe, Recipe) else cls() if recipe is None else cls.load(recipe)
        new = replace(base, **entries)
        settings = stacked(base.settings, new.settings) if "settings" in entries else base.settings
        return replace(new, settings=settings).anchored(Path())

    def anchored(self, folder: Path) -> "Recipe":
        """With absolute paths, which mean the same to a worker."""

        def absolute(path: Any) -> Any:
            return str((folder / Path(path).expanduser()).absolute()) if isinstance(path, str | PathLike) else path

        def style(name: Any) -> Any:
            return name if name in list(bundled()) else absolute(name)

        paths = {"style": style, "encoder": absolute}
        return replace(
            self,
            scene=located(self.scene, folder),
            annotations=self.annotations if str(self.annotations).lower() in PRESETS else absolute(self.annotations),
            camera=absolute(self.camera) if str(self.camera).endswith(".view") else self.camera,
            data=[absolute(path) for path in self.data],
            settings={name: paths[name](x) if name in paths else x for name, x in self.settings.items()},
            vary={name: list(map(paths[name], x)) if name in paths else x for name, x in self.vary.items()},
        )

    def to_json(self) -> dict[str, Any]:
        """Without the names of files."""
        vary = {x: "{!r}..{!r}".format(*own) if isinstance(own, Range) else own for x, own in self.vary.items()}
        return vars(self) | {
            "scene": public_scene(str(getattr(self.scene, "__name__", self.scene))),
            "annotations": public_name(self.annotations and str(self.annotations).lower(), PRESETS),
            "camera": public(self.camera),
            "data": public(self.data, any_text=True),
            "arguments": public_arguments(self.scene, self.arguments),
            "settings": public_settings(self.settings),
            "vary": {x: own if isinstance(own, str) else [self.shown(x, y) for y in own] for x, own in vary.items()},
        }

    def shown(self, name: str, value: Any) -> Any:
        """One of the values that vary. What is withheld is told by its place among the choices."""
        one = {name: value}
        shown = (public_settings(one) if is_setting(name) else public_arguments(self.scene, one))[name]
        if isinstance(shown, str) and shown == WITHHELD:
            return f"choice {self.vary[name].index(value) + 1}"
        return shown

    def draw(self, seed: int, frame: int | None = None) -> dict[str, Any]:
        """What varies: a patient's arguments, or the settings of one of its frames."""
        rng = np.random.default_rng([seed, 7, 0 if frame is None else frame + 1])
        return {
            name: rng.uniform(*values) if isinstance(values, Range) else values[rng.integers(len(values))]
            for name, values in sorted(self.vary.items())
            if is_setting(name) == (frame is not None)
        }


def among(what: str, names: Any, known: Sequence[str]) -> tuple[str, ...]:
    names = as_names(what, spelling.items(names) if isinstance(names, str) else names)
    for name in set(names) - {*known, "none"}:
        raise InputError(f"{what} takes {', '.join(known)} or none, not {name!r}")
    return tuple(name for name in known if name in names)


def as_splits(splits: Mapping[str, Any]) -> dict[str, float]:
    for name in splits:
        if not SPLIT.fullmatch(str(name)):
            raise InputError(f"a split's name is a plain word, as it names folders; not {name!r}")
    shares = {name: as_number(f"the split {name}", share, 0, 1e9) for name, share in splits.items()}
    if not any(shares.values()):
        raise InputError("at least one split needs a share above 0")
    return {name: share for name, share in shares.items() if share}


def as_variations(vary: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Text such as "0.5..1" is a range, and a list is a choice. TOML nests what has a dot in its name."""
    found: dict[str, Any] = {}
    for name, values in vary.items():
        is_setting(name := prefix + name)
        if isinstance(values, Mapping):
            found |= as_variations(values, f"{name}.")
        elif isinstance(values, str) and ".." in values:
            found[name] = ends = Range(*map(spelling.number, values.split("..", 1)))
            if name in ("depth", "shrink"):
                raise InputError(f"{name} is a whole number, so it varies over a list, such as 1,2,4")
            if not 0 <= ends.high - ends.low < math.inf:
                raise InputError(f"{name} varies from a lower number to a higher one, not as {values!r}")
        elif isinstance(values, Sequence) and values and not isinstance(values, str):
            found[name] = values if isinstance(values, Range) else list(values)
        else:
            raise InputError(f'{name} varies over a range such as "0.5..1" or a list of choices, not {values!r}')
    return found
