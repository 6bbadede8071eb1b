"""The `surreal` command."""

import argparse
import json
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import NoReturn, TextIO

import cv2

from sofa_plugin.cli import dataset, doctor, labels, record, restore, stereo, style, stylize, view, visibility
from surreal_native import SurrealError

COMMANDS = {
    "record": record,
    "view": view,
    "labels": labels,
    "dataset": dataset,
    "style": style,
    "stylize": stylize,
    "visibility": visibility,
    "restore": restore,
    "stereo": stereo,
    "doctor": doctor,
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"surreal: error: {message} (see {self.prog} --help)\n")


def make_parser() -> Parser:
    parser = Parser(prog="surreal", description="Makes a SOFA simulation look like real surgery.")
    parser.add_argument("--version", action="version", version=version("surreal-sofa"))
    add_commands(parser, COMMANDS)
    return parser


def add_commands(parser: argparse.ArgumentParser, modules: Mapping[str, ModuleType]) -> None:
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, module in modules.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        if hasattr(module, "COMMANDS"):
            add_commands(command, module.COMMANDS)
            continue
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON, for scripts")
        command.set_defaults(module=module)


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    command = args.module
    for number in (signal.SIGTERM, signal.SIGHUP):  # so that these too leave whole files; nohup's choice stands
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    stdout = take_stdout()
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            result = command.run(args)
        except KeyboardInterrupt:
            say("interrupted")
            return 130
        except (Exception, SystemExit) as error:
            say(f"error: {explain(error, getattr(args, 'scene', ''))}")
            return 1
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends us quietly
    print(json.dumps(result, indent=2) if args.json else command.show(result), file=stdout, flush=True)
    return 0 if result.get("ok", True) else 1


def take_stdout() -> TextIO:
    """Scenes print, and so does SofaPython3 up to the process's end. That goes to stderr; this is for results."""
    stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    return stdout


def say(text: str) -> None:
    over_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{over_progress_bar}surreal: {' '.join(text.split())}", file=sys.stderr)


def explain(error: BaseException, scene: str) -> str:
    """One line for a mistake of the user's or a fault of the machine. A fault of ours keeps its traceback."""
    if isinstance(error, SurrealError):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if Path(frame.filename).name in (Path(scene).name, f"{scene}.py"):
            return f"{frame.filename}, line {frame.lineno}: {type(error).__name__}: {error}"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, MemoryError) or (isinstance(error, cv2.error) and error.code == cv2.Error.StsNoMem):
        return "out of memory: try smaller frames"
    raise error
