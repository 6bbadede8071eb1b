"""Installs PyTorch when a program in ./run's environment first imports it.

PyTorch weighs 6 GB, and recording does not need it. ./run puts this folder last on Python's path, so this file is
found only while the real package is missing.
"""

import importlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve()

if subprocess.run([HERE.parents[2] / "run", "add", "torch"], stdin=subprocess.DEVNULL).returncode:
    raise ModuleNotFoundError("PyTorch could not be installed: try ./run add torch", name="torch")

# The import statement returns whatever it finds in sys.modules once this file has run.
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != HERE.parent]
importlib.invalidate_caches()
del sys.modules["torch"]
importlib.import_module("torch")
