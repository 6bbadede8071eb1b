"""Makes the command line's options from a schema's."""

import argparse
from collections.abc import Callable, Collection
from typing import Any

from sofa_plugin.config.layering import merged
from sofa_plugin.config.run import RunOptions
from sofa_plugin.config.schema import Option, Schema
from sofa_plugin.config.settings import Settings
from sofa_plugin.simulator.host import host


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, got {text!r}")
    return int(text)


def parsed_by(read: Callable[[str], Any]) -> Callable[[str], Any]:
    """For argparse, which otherwise hides what a ValueError says."""

    def parse_option(text: str) -> Any:
        try:
            return read(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_option


class Accumulate(argparse.Action):
    """An option that is given again adds to its list, or goes on top as any change of a setting does."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        option: Option = self.const
        old = getattr(namespace, self.dest, None)
        if isinstance(old, list) and isinstance(values, list) and option.name != "camera":
            values = old + values
        elif option.name == "weights" and isinstance(old, dict):
            values = merged(old, values)
        elif old is not None:
            try:
                values = option.layered(old, values)
            except ValueError as error:
                raise argparse.ArgumentError(self, str(error)) from None
        setattr(namespace, self.dest, values)


def add_options(parser: argparse.ArgumentParser, title: str, schema: type[Schema], names: Collection[str]) -> None:
    """Those that are not given stay out of the parsed arguments."""
    group = parser.add_argument_group(title)
    for option in schema.options().values():
        if option.name not in names or not option.textual:
            continue
        how: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if option.type is not bool:
            how = {"action": Accumulate, "const": option, "type": parsed_by(option.read), "metavar": option.metavar}
        shown = option.format(parser.get_default(option.name) or option.default)
        help_text = f"{option.help} (default: {shown})" if shown and schema is not Settings else option.help
        flag = f"--{option.flag or option.name.replace('_', '-')}"
        group.add_argument(flag, dest=option.name, default=argparse.SUPPRESS, help=help_text, **how)


def add_settings(parser: argparse.ArgumentParser, title: str, names: Collection[str]) -> None:
    add_options(parser, title, Settings, names)


def add_scene(parser: argparse.ArgumentParser, run: Collection[str], settings: Collection[str]) -> None:
    scenes = "a .scn or .py file, organ, or cataract (the default)"
    parser.add_argument("scene", nargs="?", default="cataract", metavar="SCENE", help=scenes)
    add_options(parser, "the scene", RunOptions, run)
    add_settings(parser, "settings (what the scene passes to attach is the default)", settings)


def run_scene(function: Callable[..., dict[str, Any]], args: argparse.Namespace, **more: Any) -> dict[str, Any]:
    """Calls it with the parsed options. If SOFA crashes, the process ends with one line."""
    host().exit_on_crash(f"surreal: error: SOFA crashed on {args.scene}: check its meshes and the files it includes\n")
    return function(**{name: x for name, x in vars(args).items() if name not in ("command", "module", "json")}, **more)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in [*Settings.names(appearance=True), "encoder"]}
