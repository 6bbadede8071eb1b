"""The controller's Data: a setting each, to edit while the scene runs, and the visibility, to link to."""

import re
from collections.abc import Collection, Mapping
from dataclasses import astuple, fields
from typing import Any

from sofa_plugin.config.settings import Settings
from sofa_plugin.config.text import SPELLINGS, parse
from sofa_plugin.io.metrics import PARTS
from sofa_plugin.simulator.hosts import Component
from surreal_native import InputError, Visibility


class ControllerData:
    def __init__(self, controller: Component, settings: Settings) -> None:
        def add(name: str, value: Any, help_text: str, group: str, kind: str) -> Any:
            camel_case = re.sub("_(.)", lambda match: match[1].upper(), name)
            controller.addData(name=camel_case, value=value, help=help_text, group=group, type=kind)
            return controller.findData(camel_case)

        self._written = as_data(settings)
        self._inputs = {
            entry.name: add(
                entry.name,
                self._written[entry.name],
                entry.metadata["help"],
                "Settings",
                SPELLINGS[entry.name].data_type,
            )
            for entry in fields(Settings)
        }
        self._outputs = [add(name, 0.0, f"the last frame's {name}", "Visibility", "double") for name in PARTS]
        for output in self._outputs:
            output.setReadOnly(True)

    def show(self, settings: Settings, settled: Collection[str]) -> None:
        """Writes the settings that have changed or are `settled`, and leaves the user's edits of others to be found."""
        for name, value in as_data(settings).items():
            if value != self._written[name] or name in settled:
                self._inputs[name].value = self._written[name] = value

    def edits(self) -> dict[str, Any]:
        """The Data that differ from the settings shown."""
        return {name: value for name, data in self._inputs.items() if (value := data.value) != self._written[name]}

    def publish(self, visibility: Visibility) -> None:
        for output, value in zip(self._outputs, astuple(visibility)):
            output.value = value


def as_data(settings: Settings) -> dict[str, Any]:
    return {
        name: SPELLINGS[name].spell(value) if SPELLINGS[name].data_type == "string" else SPELLINGS[name].parse(value)
        for name, value in vars(settings).items()
    }


def edited(settings: Settings, edits: Mapping[str, Any]) -> Settings:
    changes = {}
    for name, value in edits.items():
        try:
            changes[name] = parse(name, value)
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None
    return settings.updated(**changes)
