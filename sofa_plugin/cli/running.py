"""Runs a command: its result goes to stdout, and a mistake becomes one line."""

import argparse
import json
import os
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import TextIO

import cv2

from sofa_plugin.io.json import plain
from surreal_native import SurrealError


def run(args: argparse.Namespace) -> int:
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
    print(json.dumps(result, indent=2, default=plain) if args.json else command.show(result), file=stdout, flush=True)
    return 0 if result.get("ok", True) else 1


def take_stdout() -> TextIO:
    """Scenes print, and so does SofaPython3 up to the process's end. That goes to stderr; this is for results."""
    stdout = os.fdopen(os.dup(1), "w", errors="backslashreplace")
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
