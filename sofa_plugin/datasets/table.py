"""The annotation table: which class, with which value in the masks, each label of the scene has."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from glob import escape
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sofa_plugin.config import Settings
from sofa_plugin.config.schema import require_fields
from sofa_plugin.errors import SceneError
from sofa_plugin.frames import Label
from sofa_plugin.frames.labels import is_within, last_match, listed, matches, materials_of
from sofa_plugin.io.toml import read_toml
from surreal_native import InputError, as_whole_number

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "tables").glob("*.toml"))}
MAX_VALUE = 65535


def as_names(what: str, names: Any) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, Sequence) or not all(isinstance(name, str) and name for name in names):
        raise InputError(f"{what} must be a name or a list of names, got {names!r}")
    return tuple(dict.fromkeys(names))


@dataclass(frozen=True)
class Class:
    value: int
    labels: Sequence[str] = ()  # paths or patterns
    over: Sequence[str] = ()  # where its transparent models lie in front of these labels, the pixels are its own
    phases: Sequence[str] = ()  # it holds only in these

    def __post_init__(self) -> None:
        as_whole_number("a class's value", self.value, 0, MAX_VALUE)
        for name in ("labels", "over", "phases"):
            object.__setattr__(self, name, as_names(f"a class's {name}", getattr(self, name)))

    def takes(self, label: Label, phase: str | None) -> bool:
        now = not self.phases or phase in self.phases
        return now and (bool(self.over) or not label.see_through) and is_among(label, self.labels)


def is_among(label: Label, patterns: Sequence[str]) -> bool:
    return any(matches(pattern, label.name) for pattern in patterns)


@dataclass(frozen=True)
class Table:
    """Of several classes that name a label, the last counts. A label that none names is background."""

    classes: Mapping[str, Class]
    background: int = 0
    phases: Mapping[str, str] = field(default_factory=dict)  # the scene's name -> the data set's
    complete: bool = False  # then a label that none names is an error

    def __post_init__(self) -> None:
        owners = {as_whole_number("background", self.background, 0, MAX_VALUE): "the background"}
        for name, entry in self.classes.items():
            if owners.setdefault(entry.value, name) != name:
                raise InputError(f"{name} and {owners[entry.value]} both have the value {entry.value}: change one")
        if not isinstance(self.phases, Mapping) or not all(isinstance(name, str) for name in self.phases.values()):
            raise InputError(f'phases renames the scene\'s, as in incision = "Incision", got {self.phases!r}')

    @classmethod
    def load(cls, table: str | PathLike[str]) -> Self:
        """A preset's name, or a TOML file."""
        path = PRESETS.get(str(table).lower(), Path(table).expanduser())
        if not path.is_file():
            raise InputError(f"there is no annotation table {table}: name a TOML file, or {', '.join(PRESETS)}")
        return read_toml(path, cls.from_json)

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> Self:
        require_fields("entry", content, cls)
        classes = content.get("classes")
        if not classes or not isinstance(classes, Mapping):
            raise InputError('it needs [classes], with rows such as iris = { value = 3, labels = ["/Eye/Iris"] }')
        for name, entry in classes.items():
            if not isinstance(entry, Mapping) or "value" not in entry:
                raise InputError(f'the class {name} needs a value, as in {{ value = 3, labels = ["/Eye/Iris"] }}')
            require_fields("entry in a class", entry, Class)
        return cls(**{**content, "classes": {name: Class(**entry) for name, entry in classes.items()}})

    @classmethod
    def of_labels(cls, labels: Sequence[Label], settings: Settings) -> Self:
        """For a scene without a table. A label with a material has its class, and any other one named by its path."""
        materials = materials_of(settings)
        members: dict[str, list[Label]] = {}
        for label in sorted((x for x in labels if not x.see_through), key=lambda x: x.name):  # a node comes first
            members.setdefault(label.class_name if last_match(materials, label.name) else label.name, []).append(label)
        classes = {name: Class(min(x.id for x in own), [escape(x.name) for x in own]) for name, own in members.items()}
        return cls(classes, complete=True)

    def require_matches(self, labels: Sequence[Label], nodes: Sequence[str], groups: Sequence[str] = ()) -> None:
        """One of the `nodes` may get a label later, unless it is in one of the `groups`."""
        paths = [label.name for label in labels]
        for name, entry in self.classes.items():
            for group, pattern in product(groups, (*entry.labels, *entry.over)):
                inside = (path for path in (pattern, *nodes) if is_within(path, group))
                if not matches(pattern, group) and any(matches(pattern, path) for path in inside):
                    raise InputError(
                        f"the class {name} needs {pattern}, which groups joins into {group}: "
                        "leave that group out, or name a table for it with --annotations"
                    )
            if not entry.over and {label.see_through for label in labels if is_among(label, entry.labels)} == {True}:
                raise InputError(f'the class {name} is transparent: say what it lies over, such as over = ["/"]')
            for pattern in (*entry.labels, *entry.over):
                if not any(matches(pattern, path) for path in (*paths, *nodes)):
                    raise InputError(f"{pattern!r}, of the class {name}, matches no label; there are {listed(paths)}")

    def require_phases(self, known: Collection[str]) -> None:
        for phase in (*self.phases, *(phase for entry in self.classes.values() for phase in entry.phases)):
            if phase not in known:
                raise InputError(f"the table names the phase {phase!r}; the scene has {', '.join(known) or 'none'}")

    def layers(self, labels: Sequence[Label]) -> list[str]:
        """The transparent models that the table gives pixels to."""
        patterns = [pattern for entry in self.classes.values() if entry.over for pattern in entry.labels]
        return [label.name for label in labels if label.see_through and is_among(label, patterns)]

    def annotate(
        self,
        ids: NDArray[np.uint16],
        layers: Mapping[str, NDArray[np.bool_]],
        labels: Sequence[Label],
        phase: str | None,
    ) -> tuple[NDArray[Any], NDArray[np.uint16], dict[Label, str]]:
        """The class mask, the instance mask (label ids, and 0 on the background), and the class of each label."""
        named = {x: name for name, entry in self.classes.items() for x in labels if entry.takes(x, phase)}
        for label in labels:
            if self.complete and not label.see_through and label not in named:
                raise SceneError(f"the label {label.name} has no class: name it in a table, with --annotations")
        small = max(self.background, *(entry.value for entry in self.classes.values())) < 256
        values = np.full(max(x.id for x in labels) + 1, self.background, np.uint8 if small else np.uint16)
        kept = np.zeros(len(values), np.uint16)
        for label, name in named.items():
            values[label.id], kept[label.id] = self.classes[name].value, label.id
        instances = kept.take(ids)
        for label, name in named.items():
            if label.name in layers:
                beneath = [other.id for other in labels if is_among(other, self.classes[name].over)]
                covered = np.flatnonzero(layers[label.name])
                instances.flat[covered[np.isin(ids.flat[covered], beneath)]] = label.id
        return values.take(instances), instances, named
