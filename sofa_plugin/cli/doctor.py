"""surreal doctor"""

import argparse
from typing import Any

from sofa_plugin.processing.doctor import doctor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(args: argparse.Namespace) -> dict[str, Any]:
    return doctor()


def show(result: dict[str, Any]) -> str:
    marks = {True: "ok", False: "MISSING"}
    return "\n".join(f"{marks[x['present']]:8} {name:12} {x['detail']}" for name, x in result["checks"].items())
