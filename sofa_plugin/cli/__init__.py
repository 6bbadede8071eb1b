"""The `surreal` command. Only the module of the command that is named is imported."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

COMMANDS = {
    "record": "Run a scene and write it as a stylized video, with metrics.",
    "view": "Run a scene in a window. H shows the keys.",
    "debrief": "Replay a practice attempt, and write the page that goes through its faults.",
    "labels": "List a scene's labels: each one's path, class and pixels in the first frame.",
    "dataset": "Make a labelled data set from many runs of a scene.",
    "match": "Make the simulator look like your clinic, from a video without labels.",
    "style": "Fit a style to your own surgery, look into one, or blend four.",
    "stylize": "Give images, a video or an earlier recording a style. It needs no SOFA.",
    "visibility": "Score how visible the field is in images or a video.",
    "restore": "Remove smoke from images or video, and brighten what is dim.",
    "stereo": "Match rectified stereo images or videos: disparity, density, depth and a coloured surface.",
    "doctor": "Say what is present, and how to get the rest.",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"surreal: error: {message} (see {self.prog} --help)\n")


class ShowVersion(argparse.Action):
    """Finding the version is slow, so it waits until it is asked for."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from sofa_plugin.installation import own_version

        print(own_version())
        parser.exit()


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = Parser(prog="surreal", description="Makes a SOFA simulation look like real surgery.")
    parser.add_argument(
        "--version", action=ShowVersion, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    commands = subcommands(parser)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:
            add_options(command, import_module(f"{__name__}.{name}"))
    return parser.parse_args(one_style_each(argv))


def one_style_each(argv: Sequence[str]) -> list[str]:
    """`--style a.style b.style`, as a shell expands *.style, stands for the option given twice."""
    words: list[str] = []
    for word in argv:
        if words[-2:-1] == ["--style"] and word.lower().endswith(".style") and not word.startswith("-"):
            words.append("--style")
        words.append(word)
    return words


def subcommands(parser: argparse.ArgumentParser) -> Any:
    return parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)


def add_options(command: argparse.ArgumentParser, module: ModuleType) -> None:
    if hasattr(module, "COMMANDS"):
        commands = subcommands(command)
        for name, inner in module.COMMANDS.items():
            add_options(commands.add_parser(name, help=inner.__doc__, description=inner.__doc__), inner)
        return
    command.argument_default = argparse.SUPPRESS  # so that the defaults are those of the function that it calls
    module.add_arguments(command)
    command.add_argument("--json", action="store_true", default=False, help="print the result as JSON, for scripts")
    command.set_defaults(module=module)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(sys.argv[1:] if argv is None else argv)
    from sofa_plugin.cli.running import run

    return run(args)
