"""The options that say which scene to run and how, shared by the commands that run one."""

import argparse
import ast
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from sofa_plugin.settings import Settings
from sofa_plugin.simulator.host import host
from sofa_plugin.simulator.simulation import Simulation


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT, such as 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def pair(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def pairs(text: str) -> list[tuple[str, str]]:
    return [pair(item) for item in items(text)]


def alpha(text: str) -> float | dict[str, float]:
    return {name: float(value) for name, value in pairs(text)} if "=" in text else float(text)


def weights(text: str) -> dict[str, float]:
    return {name: float(value) for name, value in (pair(item) if "=" in item else (item, 1) for item in items(text))}


def amounts(text: str) -> dict[str, Any]:
    """blur=1,gain.iris=2 gives {"blur": 1, "gain": {"iris": 2}}."""
    values = {name: float(value) for name, value in pairs(text)}
    gain = {name.removeprefix("gain."): values.pop(name) for name in list(values) if name.startswith("gain.")}
    return values | ({"gain": gain} if gain else {})


def camera(text: str) -> str | list[float]:
    try:
        return [float(number) for number in text.replace(",", " ").split()]
    except ValueError:
        return text


def argument(text: str) -> tuple[str, Any]:
    name, value = pair(text)
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(value.lower(), value))
    except (SyntaxError, ValueError):
        return name, value


# How each of the Settings is typed. Those that are lists can be given more than once.
SPELLINGS: dict[str, tuple[Callable[[str], Any], str]] = {
    "style": (str, "STYLE"),
    "classes": (pairs, "PATH=CLASS,..."),
    "alpha": (alpha, "A|CLASS=A,..."),
    "weights": (weights, "NAME[=W],..."),
    "depth": (int, "N"),
    "smoothing": (float, "S"),
    "photorealism": (bool, ""),
    "optics": (amounts, "NAME=VALUE,..."),
    "degrade": (amounts, "NAME=VALUE,..."),
    "restore": (bool, ""),
    "focus": (float, "DISTANCE"),
    "seed": (int, "S"),
    "groups": (items, "PATH,..."),
    "opaque": (items, "PATH,..."),
    "units": (str, "NAME"),
    "backend": (str, "NAME"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scene", nargs="?", default="cataract", metavar="SCENE", help="a .scn or .py file (default: cataract)"
    )
    scene = parser.add_argument_group("the scene")
    scene.add_argument(
        "--size", type=size, default=(1280, 720), metavar="WxH", help="of the frames (default: 1280x720)"
    )
    scene.add_argument(
        "--camera", type=camera, help="the name of one in the scene, a .view file, or X,Y,Z,X,Y,Z[,DEGREES]: from, to"
    )
    scene.add_argument(
        "--data", action="append", default=[], metavar="DIR", help="where to look for meshes and textures"
    )
    scene.add_argument(
        "--set", type=argument, action="append", default=[], metavar="NAME=VALUE", help="an argument for createScene"
    )
    look = parser.add_argument_group("settings (what the scene passes to attach is the default)")
    for setting in fields(Settings):
        parse, spelling = SPELLINGS[setting.name]
        how: dict[str, Any] = {
            "type": parse,
            "metavar": spelling,
            "action": "extend" if parse in (items, pairs) else "store",
        }
        how = {"action": argparse.BooleanOptionalAction} if parse is bool else how
        look.add_argument(f"--{setting.name}", help=setting.metadata["help"], **how)


def open_simulation(args: argparse.Namespace, **more: Any) -> Simulation:
    host().exit_on_crash(f"surreal: error: SOFA crashed on {args.scene}: check its meshes and the files it includes\n")
    settings = {name: getattr(args, name) for name in SPELLINGS if getattr(args, name) is not None}
    if "classes" in settings:
        settings["classes"] = dict(settings["classes"])
    return Simulation(
        args.scene,
        args.size,
        camera=args.camera,
        data=args.data,
        arguments=dict(args.set),
        **settings,
        **more,
    )
