"""The controller's Data: one for each setting, to edit while the scene runs, and the visibility, to link to."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import astuple
from typing import Any

from msgspec import inspect

from sofa_plugin.config import Settings
from sofa_plugin.config.schema import Option
from sofa_plugin.io.metrics import PARTS
from sofa_plugin.simulator.hosts import Component
from surreal_native import InputError, SurrealError, Visibility

OPTIONS = {name: option for name, option in Settings.options().items() if option.textual}


class ControllerData:
    def __init__(self, controller: Component, settings: Settings) -> None:
        def add(name: str, value: Any, help_text: str, group: str, kind: str) -> Any:
            camel_case = re.sub("_(.)", lambda match: match[1].upper(), name)
            controller.addData(name=camel_case, value=value, help=help_text, group=group, type=kind)
            return controller.findData(camel_case)

        self._written = as_data(settings)
        self._inputs = {
            name: add(name, self._written[name], option.help, "Settings", data_type(option))
            for name, option in OPTIONS.items()
        }
        self._outputs = [add(name, 0.0, f"the last frame's {name}", "Visibility", "double") for name in PARTS]
        self._outputs.append(add("cause", "", "the main cause of a low score", "Visibility", "string"))
        for output in self._outputs:
            output.setReadOnly(True)

    def show(self, settings: Settings, settled: Collection[str]) -> None:
        """Writes the settings that have changed or are `settled`, and leaves the user's edits of others to be found."""
        for name, value in as_data(settings).items():
            if value != self._written[name] or name in settled:
                self._inputs[name].value = self._written[name] = value

    def apply_edits(self, change: Callable[..., None]) -> Iterator[SurrealError]:
        """All at once, as some depend on each other. Failing that, one by one, so that a typo blocks nothing else."""
        edits = {name: value for name, data in self._inputs.items() if (value := data.value) != self._written[name]}
        if not edits:
            return
        try:
            change(**{name: parsed(name, value) for name, value in edits.items()})
        except SurrealError:
            for name, value in edits.items():
                try:
                    change(**{name: parsed(name, value)})
                except SurrealError as error:
                    yield error

    def publish(self, visibility: Visibility) -> None:
        for output, value in zip(self._outputs, astuple(visibility)):
            output.value = value if isinstance(value, str) else float(value)


def data_type(option: Option) -> str:
    """SOFA's name for it. Its int has 32 bits, so a number without an upper bound is text."""
    match option.kind:
        case inspect.BoolType():
            return "bool"
        case inspect.IntType(le=int()):
            return "int"
        case inspect.FloatType():
            return "double"
    return "string"


def as_data(settings: Settings) -> dict[str, Any]:
    converters: dict[str, Callable[[Any], Any]] = {"bool": bool, "int": int, "double": float}
    return {name: converters.get(data_type(x), x.format)(getattr(settings, name)) for name, x in OPTIONS.items()}


def parsed(name: str, value: Any) -> Any:
    try:
        return OPTIONS[name].read(value)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
