"""Makes the command line's options from a schema's."""

import argparse
from collections.abc import Callable, Collection
from typing import Any

from sofa_plugin.cli.file_options import keywords
from sofa_plugin.config import RunOptions, Settings
from sofa_plugin.config.layering import merged
from sofa_plugin.config.schema import Option, Schema
from sofa_plugin.config.settings import styles_in
from sofa_plugin.simulator.host import host

SCENE_SETTINGS = "settings (what the scene passes to attach is the default)"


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
        if option.name == "style" and old is not None:
            values = styles_in(old) + styles_in(values)
        elif isinstance(old, list) and isinstance(values, list) and option.name != "camera":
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
        group.add_argument(flag, dest=option.name, help=help_text, **how)


def add_scene(parser: argparse.ArgumentParser, live: bool = False) -> None:
    """A `live` run has the viewport's settings too, but no stereo."""
    scenes = "a .scn or .py file, organ, or cataract (the default)"
    parser.add_argument("scene", nargs="?", default="cataract", metavar="SCENE", help=scenes)
    run = {*RunOptions.names()} - {"stereo"} if live else RunOptions.names()
    settings = Settings.names() if live else Settings.names(live=False)
    add_options(parser, "the scene", RunOptions, run)
    add_options(parser, SCENE_SETTINGS, Settings, settings)


def run_scene(function: Callable[..., dict[str, Any]], args: argparse.Namespace, **more: Any) -> dict[str, Any]:
    """Calls it with the parsed options. If SOFA crashes, the process ends with one line."""
    host().exit_on_crash(f"surreal: error: SOFA crashed on {args.scene}: check its meshes and the files it includes\n")
    return function(**keywords(args), **more)
