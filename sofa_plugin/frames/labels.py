"""Which class each label has: the one that the user names for its path, or else the one that its path suggests."""

import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from sofa_plugin.config import Settings
from sofa_plugin.config.materials import CAVITY, IN_THE_CAVITY, Material
from surreal_native import InputError, SurrealWarning

# Names that say what a node is for, not what it shows.
GENERIC = re.compile(r"(ogl|visual|visu|model|mesh|surface|surf|collision|node|[\W\d_])*", re.IGNORECASE)
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@dataclass(frozen=True)
class Label:
    """One visual model of the scene.

    Attributes:
        id: its value in `Frame.labels`, from 1 to 65535.
        name: its path in the scene graph.
        class_name: the class of the style that it takes.
        see_through: whether it is transparent. Then no pixel has its id.

    Example:
        >>> import sofa_plugin
        >>> with sofa_plugin.Simulation("organ", (64, 48)) as simulation:
        ...     simulation.labels[0]
        Label(id=1, name='/Organ/Visual/model', class_name='liver', see_through=False)
    """

    id: int
    name: str
    class_name: str
    see_through: bool = False

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "name": self.name, "class": self.class_name}


def make_labels(
    paths: Sequence[str], see_through: Collection[str], settings: Settings, known: Collection[str]
) -> tuple[Label, ...]:
    """Labels 1, 2, ... for these paths. `known` are the style's classes."""
    labels = []
    for index, path in enumerate(paths, 1):
        named = last_match(settings.classes, path) or last_match(materials_of(settings), path)
        labels.append(Label(index, path, str(named or suggested_class(path, known)), path in see_through))
    return tuple(labels)


def materials_of(settings: Settings) -> dict[str, str | Material]:
    """With those of a laparoscope's cavity. A pattern for all of the scene does not reach into that."""
    if not settings.scope:
        return dict(settings.materials)
    for_the_cavity = {pattern: x for pattern, x in settings.materials.items() if pattern.startswith(CAVITY)}
    others = {pattern: x for pattern, x in settings.materials.items() if pattern not in for_the_cavity}
    return (
        others | {pattern: x for pattern, x in IN_THE_CAVITY.items() if pattern not in for_the_cavity} | for_the_cavity
    )


def last_match[Value](patterns: Mapping[str, Value], path: str) -> Value | None:
    return next((value for pattern, value in reversed([*patterns.items()]) if matches(pattern, path)), None)


def is_within(path: str, ancestor: str) -> bool:
    return f"{path}/".startswith(ancestor.rstrip("/") + "/")


def matches(pattern: str, path: str) -> bool:
    """Whether a pattern names this path or a node above it. One without a leading / may start at any depth."""
    if is_within(path, pattern):
        return True
    pattern = pattern if pattern.startswith("/") else f"*/{pattern}"
    return fnmatchcase(path, pattern) or fnmatchcase(f"{path}/", pattern.removesuffix("/*").rstrip("/") + "/*")


def suggested_class(path: str, known: Collection[str]) -> str:
    """The innermost known class that the path mentions, as /Eye/LeftIris/Visual does; else its last telling name."""
    names = path.split("/")[::-1]
    by_word = {name.lower(): name for name in known}
    for name in names:
        for word in [name, *WORD.findall(name)[::-1]]:
            if word.lower() in by_word:
                return by_word[word.lower()]
    return next((name.lower() for name in names if not GENERIC.fullmatch(name)), "unnamed")


def require_matches(settings: Settings, paths: Sequence[str], nodes: Sequence[str]) -> None:
    """`paths` are the labels'. One of the `nodes` may get a label later, once it draws something."""
    for name in ("groups", "opaque"):
        for wanted in getattr(settings, name):
            in_a_group = any(is_within(wanted, group) for group in settings.groups if group in paths)
            if not in_a_group and not any(is_within(path, wanted) for path in paths):
                raise InputError(f"{name}: {wanted!r} is the path of no label or node above one: see {listed(paths)}")
    for name, pattern in [(kind, x) for kind in ("classes", "materials") for x in getattr(settings, kind)]:
        in_a_group = any(is_within(pattern, group) for group in settings.groups)
        if in_a_group or any(matches(pattern, path) for path in paths):
            continue
        if not any(matches(pattern, node) for node in nodes):
            raise InputError(f"{name}: {pattern!r} matches no label; the scene has {listed(paths)}")
        warnings.warn(f"{name}: {pattern!r} names a node that has drawn nothing so far", SurrealWarning, stacklevel=1)


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
