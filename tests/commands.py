"""Helpers for tests that run the `surreal` command."""

import csv
import json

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
