"""Runs the scripts in examples/, and the examples in the docstrings."""

import doctest
import importlib
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
SCRIPTS = sorted(path.stem for path in EXAMPLES.glob("*.py"))
WITH_DOCTESTS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("sofa_plugin", "surreal_native")
    for path in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in path.read_text()
]


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text)]


def restoration_helps(lines):
    return [restored > before for *_, before, restored in map(numbers, lines)]


def smoke_is_the_same_everywhere(lines):
    """The corner is black background, 200 mm away after 4/30 s: 180 × (1 − exp(−0.004 × 200 × 4/30)) is 18.2."""
    return [numbers(line) for line in lines] == [[18] * 3, [18] * 3, [18] * 6]


# What the lines that a script prints must satisfy.
EXPECTED = {
    "experiment": lambda lines: restoration_helps(lines[2:]) == [True] * 3,
    "live_settings": lambda lines: len(lines) == 4 and numbers(lines[3])[1] < numbers(lines[1])[1],
    "operate": lambda lines: numbers(lines[0])[0] > 0,
    "own_scene": lambda lines: numbers(lines[0]) == sorted(set(numbers(lines[0]))),
    "own_stage": smoke_is_the_same_everywhere,
    "stereo_pair": lambda lines: numbers(lines[0])[1] < 0.5,
    "sweep": lambda lines: numbers(lines[0])[1] > numbers(lines[1])[1] > numbers(lines[2])[1],
    "train_policy": lambda lines: numbers(lines[-2])[0] > 2 * numbers(lines[-1])[0],
    "train_pytorch": lambda lines: numbers(lines[-1]) < numbers(lines[0]),
    "visibility": lambda lines: restoration_helps(lines) == [True],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_runs_without_a_warning(name, long, tmp_path, monkeypatch, capfd):
    if name == "train_policy" and not long:
        pytest.skip("takes a minute: needs --long")
    script = EXAMPLES / f"{name}.py"
    monkeypatch.chdir(tmp_path)
    if "workers import this file" in script.read_text():
        subprocess.run([sys.executable, script], check=True)
    else:  # in this process, which has already loaded SOFA
        runpy.run_path(str(script), run_name="__main__")
    printed, errors = capfd.readouterr()
    assert errors == ""
    if name in EXPECTED:
        assert EXPECTED[name](printed.splitlines()), printed


def test_the_manual_names_every_script():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert sorted(set(re.findall(r"examples/(\w+)\.py", manual)) - {"NAME"}) == SCRIPTS


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_DOCTESTS)
def test_the_examples_in_docstrings(name, tmp_path, monkeypatch):
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(importlib.import_module(name), globs={}):
        if example.examples:
            (tmp_path / example.name).mkdir()
            monkeypatch.chdir(tmp_path / example.name)
            runner.run(example)
    assert runner.tries and not runner.failures
