"""A schema is a frozen dataclass whose fields are options. Each option is described once, in its field.

The keywords, the command line's options, the controller's Data, the entries of recipes and manifests, and the rows of
the reference are all made from that. msgspec checks the types and ranges: it imports in a tenth of pydantic's time.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any

import msgspec
import numpy as np
from msgspec import inspect

from sofa_plugin.config import text
from surreal_native import InputError


@dataclass(frozen=True)
class Option:
    """Most options need only a default, a help text and the field's type."""

    default: Any
    help: str
    metavar: str = ""
    check: Callable[[str, Any], Any] | None = None  # for Python objects, which msgspec does not know
    parse: Callable[[str], Any] | None = None  # for text that the type does not explain
    format: Callable[[Any], str] = text.format_value
    off: Any = msgspec.UNSET  # what "off" stands for
    merge: Callable[[Any, Any], Any] | None = None  # how a mapping of parts goes on top of an earlier value
    public: Callable[[Any], Any] | None = None  # what saved files hold in its place
    flag: str = ""  # on the command line, if that differs from its name
    textual: bool = True  # whether the command line and the controller's Data have it
    appearance: bool = False  # whether it changes the image, so that restyling follows it
    labelling: bool = False  # whether it changes the labels or their classes
    live: bool = False  # whether only a live viewport has a use for it
    in_datasets: bool = True
    name: str = ""
    type: Any = Any

    @cached_property
    def kind(self) -> inspect.Type:
        return inspect.AnyType() if self.check else inspect.type_info(self.type)

    @property
    def expected(self) -> str:
        """The values that it takes, in words."""
        return self.metavar if self.check else describe(self.kind)

    def checked(self, value: Any) -> Any:
        value = self.unless_off(value)
        if self.check:
            return self.check(self.name, value)
        plain = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        if isinstance(self.kind, inspect.VarTupleType) and isinstance(plain, str):
            plain = [plain]
        if isinstance(self.kind, inspect.DictType) and plain is None:
            plain = {}
        try:
            converted = msgspec.convert(plain, self.type, strict=False)
        except msgspec.ValidationError:
            raise InputError(f"{self.name} must be {self.expected}, got {value!r:.200}") from None
        return plain if isinstance(converted, float) and isinstance(plain, int) else converted

    def read(self, value: Any) -> Any:
        """Parses text as the command line does, and leaves any other value as it is."""
        if not isinstance(value, str) or self.unless_off(value) is not value:
            return value
        return self.parse(value) if self.parse else parse_as(self.kind, value)

    def layered(self, old: Any, new: Any) -> Any:
        """A mapping changes the parts that it names. Any other value replaces the whole."""
        return self.merge(self.unless_off(old), new) if self.merge and isinstance(new, Mapping) else new

    def unless_off(self, value: Any) -> Any:
        off = False if self.type is bool else self.off
        is_off = isinstance(value, str) and value.strip().lower() == text.OFF
        return off if is_off and off is not msgspec.UNSET else value


def option(default: Any, help_text: str, metavar: str = "", **more: Any) -> Any:
    return field(default_factory=lambda: default, metadata={"option": Option(default, help_text, metavar, **more)})


@dataclass(frozen=True)
class Schema:
    def __post_init__(self) -> None:
        for name, entry in self.options().items():
            object.__setattr__(self, name, entry.checked(getattr(self, name)))

    @classmethod
    @cache
    def options(cls) -> dict[str, Option]:
        return {x.name: replace(x.metadata["option"], name=x.name, type=x.type) for x in fields(cls)}

    @classmethod
    def names(cls, **traits: bool) -> list[str]:
        """Of the options that have these traits, such as `live=False`."""
        return [name for name, x in cls.options().items() if all(getattr(x, k) == v for k, v in traits.items())]

    @classmethod
    def parse(cls, name: str, value: Any) -> Any:
        return cls.options()[name].read(value) if name in cls.options() else value

    @classmethod
    def parsed(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: cls.parse(name, value) for name, value in values.items()}

    @classmethod
    def public(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """These values of its options as a saved file may hold them, which is without the names of files."""
        hiding = {name: entry.public for name, entry in cls.options().items() if entry.public}
        return {name: hiding[name](value) if name in hiding else value for name, value in values.items()}


def unchecked(name: str, value: Any) -> Any:
    """For what can only be checked against a style or a scene."""
    return value


def require_fields(what: str, names: Iterable[str], of: Any) -> None:
    require_among(what, names, [entry.name for entry in fields(of)])


def require_among(what: str, names: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            raise InputError(f"there is no {what} {name!r}; there are {', '.join(known)}")


def describe(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types=[first, inspect.NoneType()]):
            return describe(first)
        case inspect.IntType(ge=low, le=high):
            return f"a whole number from {low} " + ("up" if high is None else f"to {high:,}")
        case inspect.FloatType(ge=low, le=high):
            return f"from {low:g} to {high:g}"
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.BoolType():
            return "true or false"
        case inspect.VarTupleType(item_type=item):
            return f"a list, each {describe(item)}"
        case inspect.DictType(value_type=item):
            return f"a mapping from names, each to {describe(item)}"
        case inspect.StrType():
            return "a name"
    return "a value"


def parse_as(kind: inspect.Type, given: str) -> Any:
    match kind:
        case inspect.UnionType(types=[first, inspect.NoneType()]):
            return parse_as(first, given) if given else None
        case inspect.IntType():
            return text.whole_number(given)
        case inspect.FloatType():
            return text.number(given)
        case inspect.VarTupleType():
            return text.items(given)
    return given
