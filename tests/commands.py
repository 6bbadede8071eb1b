"""Helpers for tests that run the `surreal` command, or another process."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

SQUARE = '<OglModel name="iris" position="-1 -1 0  1 -1 0  1 1 0  -1 1 0" triangles="0 1 2  0 2 3"/>'


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def assert_one_line(done, says):
    assert done.returncode in (1, 2), done.stderr
    assert len(done.stderr.splitlines()) == 1 and says in done.stderr, done.stderr
    assert not done.stdout


def result_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def python(code, *, cwd=None, timeout=120, before=(), **environment):
    """What it prints, in a process of its own that can import the tests' helpers and must end well."""
    path = os.pathsep.join([str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])])
    environment = os.environ | {"PYTHONPATH": path, "CUDA_VISIBLE_DEVICES": ""} | environment
    command = [*before, sys.executable, "-c", code]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=timeout)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout.strip()


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
