"""The options that say which scene to run and how, shared by the commands that run one."""

import argparse
import ast
from collections.abc import Callable, Collection
from dataclasses import fields
from functools import partial
from typing import Any

from sofa_plugin.config.layering import layered, merged
from sofa_plugin.config.settings import Settings
from sofa_plugin.config.text import SPELLINGS, pair, parse, size
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.simulation import Simulation

LIVE_ONLY = ("overlay", "record", "out", "save")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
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

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option: str | None = None) -> None:
        name, old = self.dest.removeprefix("setting_"), getattr(namespace, self.dest)
        if isinstance(old, list) and isinstance(values, list):
            values = old + values
        elif name == "weights" and isinstance(old, dict):
            values = merged(old, values)
        elif old is not None:
            try:
                values = layered(name, old, values)
            except ValueError as error:
                raise argparse.ArgumentError(self, str(error)) from None
        setattr(namespace, self.dest, values)


def camera(text: str) -> str | list[float]:
    try:
        return [float(number) for number in text.replace(",", " ").split()]
    except ValueError:
        return text


def literal(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text.lower(), text))
    except (SyntaxError, ValueError):
        return text


def argument(text: str) -> tuple[str, Any]:
    name, value = pair(text)
    return name, literal(value)


def add_arguments(
    parser: argparse.ArgumentParser,
    size_default: tuple[int, int] = (1280, 720),
    without: Collection[str] = LIVE_ONLY,
    other: str = "",
) -> None:
    parser.add_argument(
        "scene",
        nargs="?",
        default="cataract",
        metavar="SCENE",
        help=f"{other}a .scn or .py file, organ, or cataract (the default)",
    )
    scene = parser.add_argument_group("the scene")
    scene.add_argument(
        "--size",
        type=parsed_by(size),
        default=size_default,
        metavar="WxH",
        help="of the frames (default: {}x{})".format(*size_default),
    )
    scene.add_argument(
        "--camera", type=camera, help="the name of one in the scene, a .view file, or X,Y,Z,X,Y,Z[,DEGREES]: from, to"
    )
    scene.add_argument(
        "--data", action="append", default=[], metavar="DIR", help="where to look for meshes and textures"
    )
    scene.add_argument(
        "--set",
        type=parsed_by(argument),
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an argument for createScene",
    )
    scene.add_argument(
        "--samples", type=int, default=0, metavar="N", help="multisampling, which smooths edges (default: 0)"
    )
    scene.add_argument("--dt", type=float, metavar="SECONDS", help="the time step, instead of the scene's own")
    scene.add_argument("--host", default="auto", metavar="NAME", help="auto, embedded or sofapython3")
    names = [name for name in SPELLINGS if name not in without]
    add_settings(parser, "settings (what the scene passes to attach is the default)", names)


def add_settings(parser: argparse.ArgumentParser, title: str, names: Collection[str]) -> None:
    look = parser.add_argument_group(title)
    for setting in fields(Settings):
        if setting.name not in names:
            continue
        spelling = SPELLINGS[setting.name]
        how: dict[str, Any] = {
            "type": parsed_by(partial(parse, setting.name)),
            "metavar": spelling.example,
            "action": Accumulate,
        }
        how = {"action": argparse.BooleanOptionalAction} if spelling.parse is bool else how
        option = f"--{setting.name.replace('_', '-')}"
        look.add_argument(option, dest=f"setting_{setting.name}", help=setting.metadata["help"], **how)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(args, f"setting_{name}", None) for name in SPELLINGS}
    return {name: value for name, value in given.items() if value is not None}


def open_simulation(args: argparse.Namespace, **more: Any) -> Simulation:
    host().exit_on_crash(f"surreal: error: SOFA crashed on {args.scene}: check its meshes and the files it includes\n")
    scene = {"camera": args.camera, "data": args.data, "arguments": dict(args.set), "samples": args.samples}
    return Simulation(args.scene, args.size, dt=args.dt, host=args.host, **scene, **(more | given_settings(args)))
