"""What a data set is made of: one object, from Python, a TOML file or the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from sofa_plugin.config import RunOptions, Settings, stacked, text
from sofa_plugin.config.layering import merged
from sofa_plugin.config.materials import as_material, material_of
from sofa_plugin.config.privacy import WITHHELD, public_arguments, public_name, public_scene
from sofa_plugin.config.run import size_for, size_option
from sofa_plugin.config.schema import option, require_fields, unchecked
from sofa_plugin.config.settings import styles_in
from sofa_plugin.config.streams import IN_DATASETS
from sofa_plugin.datasets.randomization import Range, as_variations, is_fixed_by, parse_variation
from sofa_plugin.datasets.splits import as_splits
from sofa_plugin.datasets.table import PRESETS, as_names
from sofa_plugin.experiments.parameters import is_setting
from sofa_plugin.io.toml import read_toml
from sofa_plugin.simulator.movements import is_relative
from sofa_plugin.simulator.sources import SceneSpec, as_scene, located
from surreal_native import InputError
from surreal_native.style.storage import is_bundled

OPTIONAL = tuple(name for name, stream in IN_DATASETS.items() if stream.optional)
EXPORTS = ("coco", "yolo", "masks")


def as_list(what: str, names: Any) -> tuple[str, ...]:
    return as_names(what, text.items(names) if isinstance(names, str) else names)


def as_choices(known: Sequence[str], what: str, given: Any) -> tuple[str, ...]:
    names = as_list(what, given)
    if unknown := sorted({*names} - {*known, "none"}):
        raise InputError(f"{what} takes {', '.join(known)} or none, got {unknown[0]!r}")
    return tuple(name for name in known if name in names)


def choices(default: Sequence[str], help_text: str, metavar: str, known: Sequence[str]) -> Any:
    help_text = f"{help_text}: {', '.join(known)} or none"
    return option(default, help_text, metavar, check=partial(as_choices, known), parse=text.items)


@dataclass(frozen=True)
class Recipe(RunOptions):
    """What a data set is made of. Its entries are the options of a run, and those below.

    Example:
        >>> import sofa_plugin
        >>> recipe = sofa_plugin.Recipe("organ", count=20, vary={"degrade.light": "0.5..1"})
        >>> recipe.size, recipe.save
        ((960, 540), ('depth',))
    """

    scene: SceneSpec = option("cataract", "a bundled scene or a file", "SCENE", check=as_scene, textual=False)
    _: KW_ONLY
    count: Annotated[int, Meta(ge=1, le=10_000_000)] = option(700, "how many frames", "N")
    every: Annotated[float, Meta(ge=0, le=3600)] = option(0.2, "the least time between two frames", "SECONDS")
    patients: Annotated[int, Meta(ge=1)] | None = option(None, "how many episodes; by default enough", "N")
    seed: Annotated[int, Meta(ge=0, le=2**40)] = option(0, "the first episode's seed; the next has one more", "S")
    phases: Sequence[str] = option((), "only these phases give frames", "NAME,...", check=as_list, parse=text.items)
    duration: Annotated[float, Meta(ge=1e-3, le=1000)] | None = option(
        None, "how long an episode lasts; by default as long as the scene's script, or 6", "SECONDS"
    )
    splits: Mapping[str, float] = option(
        {"train": 0.8, "val": 0.1, "test": 0.1},
        "shares of the episodes",
        "NAME=SHARE,...",
        check=as_splits,
        parse=text.numbers,
    )
    size: tuple[int, int] = size_option(960, 540)
    annotations: str | PathLike[str] | None = option(
        None,
        f"the table of classes: a TOML file, or {', '.join(PRESETS)}",
        "TABLE",
        check=unchecked,
        public=lambda table: public_name(table and str(table).lower(), PRESETS),
    )
    save: Sequence[str] = choices(("depth",), "the streams beside images and masks", "STREAM,...", OPTIONAL)
    export: Sequence[str] = choices(EXPORTS, "the formats of the annotations", "FORMAT,...", EXPORTS)
    randomize: bool | None = option(
        None,
        "give each episode its own view, light and colours; by default if the scene takes no seed",
        "on|off",
        parse=lambda given: {"on": True, "auto": None}.get(given.lower(), given),
        off=False,
    )
    jpeg: bool = option(False, "store images as JPEG, not PNG")
    settings: Mapping[str, Any] = option(
        {}, "any settings, as values or as text", public=Settings.public, textual=False
    )
    vary: Mapping[str, Any] = option(
        {},
        "draws an argument or a Data for each episode, or a setting for each frame: grade=1..5 or iris=blue,brown",
        "NAME=VALUES",
        check=as_variations,
        parse=parse_variation,
        merge=merged,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "settings", Settings.parsed(self.settings))
        Settings().updated(**self.settings)
        # Frames stand alone, are not shown, and are restored if `save` says so.
        left_out = ["seed", *Settings.names(in_datasets=False)]
        if refused := sorted({*self.settings, *self.vary} & {*left_out}):
            raise InputError(f"{refused[0]} is not among a data set's settings, which leave out {', '.join(left_out)}")

    @property
    def streams(self) -> list[str]:
        """The names of each frame's images."""
        present = {None: True, "restore": True, "stereo": self.stereo is not None, "flow": "flow" in self.save}
        return [name for name, x in IN_DATASETS.items() if present[x.needs] and (name in self.save or not x.optional)]

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Recipe":
        """From a TOML file, whose paths start at its folder."""
        path = Path(path).expanduser()
        if not path.is_file():
            raise InputError(f"there is no recipe {path}")

        def build(content: Mapping[str, Any]) -> "Recipe":
            require_fields("entry", content, cls)
            return cls(**content).anchored(path.parent)

        return read_toml(path, build)

    @classmethod
    def of(cls, recipe: "Recipe | str | PathLike[str] | None", entries: Mapping[str, Any]) -> "Recipe":
        """A recipe, a TOML file or neither, with these entries on top."""
        require_fields("entry in a recipe", entries, cls)
        base = recipe if isinstance(recipe, Recipe) else cls() if recipe is None else cls.load(recipe)
        new = replace(base, **entries)
        settings = stacked(base.settings, new.settings) if "settings" in entries else base.settings
        new = replace(new, settings=settings).anchored(Path())
        return replace(new, size=size_for(new.size, styles_in(settings["style"])[0])) if "style" in settings else new

    def extended(self, **entries: Any) -> "Recipe":
        """As `of`, but arguments, folders and variations are added, and what an entry sets no longer varies."""
        arguments = entries.get("arguments", {})
        fixed = {**arguments, **entries.get("settings", {})}
        vary = {name: values for name, values in self.vary.items() if not is_fixed_by(name, fixed)}
        entries |= {"arguments": merged(self.arguments, arguments), "data": [*self.data, *entries.get("data", ())]}
        return Recipe.of(self, entries | {"vary": vary | entries.get("vary", {})})

    def anchored(self, folder: Path) -> "Recipe":
        """With absolute paths, which mean the same to a worker."""

        def absolute(path: Any) -> Any:
            return str((folder / Path(path).expanduser()).absolute()) if isinstance(path, str | PathLike) else path

        def style(name: Any) -> Any:
            if isinstance(name, list | tuple):
                return list(map(style, name))
            return name if is_bundled(name) else absolute(name)

        paths = {"style": style, "encoder": absolute}
        return replace(
            self,
            scene=located(self.scene, folder),
            annotations=self.annotations if str(self.annotations).lower() in PRESETS else absolute(self.annotations),
            camera=absolute(self.camera) if str(self.camera).lower().endswith((".view", ".csv")) else self.camera,
            data=[absolute(path) for path in self.data],
            settings={name: paths[name](x) if name in paths else x for name, x in self.settings.items()},
            vary={name: list(map(paths[name], x)) if name in paths else x for name, x in self.vary.items()},
        )

    def to_json(self) -> dict[str, Any]:
        """Without the names of files."""
        vary = {x: "{!r}..{!r}".format(*own) if isinstance(own, Range) else own for x, own in self.vary.items()}
        return self.public(vars(self)) | {
            "scene": public_scene(str(getattr(self.scene, "__name__", self.scene))),
            "arguments": public_arguments(self.scene, self.arguments),
            "vary": {x: own if isinstance(own, str) else [self.shown(x, y) for y in own] for x, own in vary.items()},
        }

    def shown(self, name: str, value: Any) -> Any:
        """One of the values that vary. What is withheld is told by its place among the choices."""
        if name == "camera" and is_relative(value):
            return value
        if name.startswith("materials."):
            return material_of(as_material(value)).name
        one = {name: value}
        shown = (Settings.public(one) if is_setting(name) else public_arguments(self.scene, one))[name]
        if isinstance(shown, str) and shown == WITHHELD:
            return f"choice {self.vary[name].index(value) + 1}"
        return shown

    def draw(self, seed: int, frame: int | None = None) -> dict[str, Any]:
        """What varies: an episode's arguments, or the settings of one of its frames."""
        rng = np.random.default_rng([seed, 7, 0 if frame is None else frame + 1])
        return {
            name: rng.uniform(*values) if isinstance(values, Range) else values[rng.integers(len(values))]
            for name, values in sorted(self.vary.items())
            if is_setting(name) == (frame is not None)
        }
