"""A pytest plugin that has the tests use the core built into SURREAL_SANITIZED instead of the installed one."""

import os
import sys
from importlib.machinery import PathFinder


class Sanitized:
    @staticmethod
    def find_spec(name, path, target=None):
        if name.startswith("surreal_native._core_"):
            return PathFinder.find_spec(name, [os.environ["SURREAL_SANITIZED"] + "/surreal_native/cpp"])


sys.meta_path.insert(0, Sanitized)


def pytest_terminal_summary(terminalreporter):
    from surreal_native.backend.choice import core

    terminalreporter.write_line(f"ran {core('cpu').__file__}")
