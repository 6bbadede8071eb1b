"""A pytest plugin that has the tests use the core built into SURREAL_SANITIZED instead of the installed one."""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

for path in Path(os.environ["SURREAL_SANITIZED"]).glob("surreal_native/cpp/_core_*.so"):
    spec = spec_from_file_location(f"surreal_native.{path.name.partition('.')[0]}", path)
    sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def pytest_terminal_summary(terminalreporter):
    from surreal_native.backend import core

    terminalreporter.write_line(f"ran {core('cpu').__file__}")
