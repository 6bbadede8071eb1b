"""SurReal as users install it. Each way takes a build, so they run with --long."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import cv2
import pytest
from commands import assert_one_line, python
from images import image

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
STUBS = sorted(ROOT.glob("*/_[a-z]*.pyi"))
ARRAY_COMMANDS = [
    "visibility a.png",
    "restore a.png",
    "stereo a.png b.png --max-disparity 4",
    "style fit a.png b.png --no-masks --out a.style",
    "style info a.style",
    "stylize b.png --style a.style",
]
ARRAYS = """
import numpy as np, surreal_native as sn
frame = np.random.default_rng(0).integers(0, 120, (24, 32, 3), np.uint8)
results = sn.Stylizer("cataract")(frame), sn.restore(frame), sn.guided_filter(frame, frame, 2, 1), sn.Optics(1)(frame)
print(sn.backends(), {x.shape for x in results}, end=" ")
print(sn.disparity(frame, frame, 3).max() < 0.5, sn.luo_visibility(frame).score > 0 <= sn.visibility(frame).score < 0.1)
"""


def run(*command, cwd, check=True, **environment):
    kept = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "SURREAL_DATA", "SOFA_ROOT")
    }
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=kept | environment, capture_output=True, text=True)
    assert not (check and done.returncode), done.stdout[-2000:] + done.stderr[-4000:]
    return done


def add_images(folder):
    for seed, name in enumerate(["a.png", "b.png"]):
        cv2.imwrite(folder / name, image(seed=seed)[0])


@pytest.mark.parametrize("stub", STUBS, ids=lambda path: path.stem)
def test_a_stub_names_what_its_module_has(stub):
    def declared(body):
        names = {getattr(x, "name", None) or getattr(getattr(x, "target", None), "id", "_") for x in body}
        return names | {alias.asname or "_" for x in body if isinstance(x, ast.ImportFrom) for alias in x.names}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    name, text = f"{stub.parent.name}.{stub.stem}", stub.read_text()
    if find_spec(name) is None or (
        "avx" in name and stub.stem[6:] not in import_module("surreal_native.backend.choice").instruction_sets()
    ):
        pytest.skip("needs that module")
    module, tree = (
        import_module(name),
        ast.parse(stub.with_stem("_core_baseline").read_text() if "import *" in text else text),
    )
    assert public(declared(tree.body)) == public(vars(module))
    for kind in (x for x in tree.body if isinstance(x, ast.ClassDef)):
        assert public(declared(kind.body)) == public(vars(getattr(module, kind.name)))


def test_without_any_extension(tmp_path):
    """A wheel from the sdist, with nothing compiled, ahead of the installed package."""
    build = "import sys, scikit_build_core.build as x; getattr(x, sys.argv[1])(sys.argv[2], {'wheel.cmake': 'false'})"
    run(sys.executable, "-c", build, "build_sdist", tmp_path, cwd=ROOT)
    run("tar", "xf", next(tmp_path.glob("*.tar.gz")), cwd=tmp_path)
    run(sys.executable, "-c", build, "build_wheel", tmp_path, cwd=next(tmp_path.glob("surreal_sofa-*/")))
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    for package in ("surreal_native", "sofa_plugin", "sofa_plugin/scenes"):
        files = (path.relative_to(ROOT) for path in (ROOT / package).rglob("*") if path.is_file())
        assert [x for x in files if not {"cpp", "__pycache__"} & {*x.parts} and not (tmp_path / x).is_file()] == []
    hide = "import sys; sys.meta_path[:] = [x for x in sys.meta_path if 'editable' not in type(x).__module__]\n"
    assert python(hide + ARRAYS, cwd=tmp_path) == "('python',) {(24, 32, 3)} True True"
    add_images(tmp_path)
    surreal = [sys.executable, "-c", hide + "from sofa_plugin.cli import main; sys.exit(main())"]
    assert_works_without_sofa(surreal, tmp_path, ["restore a.png", "stylize a.png"], ["record"])


def assert_works_without_sofa(surreal, folder, working, refused):
    for command in working:
        run(*surreal, *command.split(), cwd=folder)
    for command in refused:
        assert_one_line(run(*surreal, command, cwd=folder, check=False), "built without SOFA")
    doctor = run(*surreal, "doctor", "--json", cwd=folder, check=False)
    checks = json.loads(doctor.stdout)["checks"]
    assert doctor.returncode == 1 and checks["styles"]["present"] and not checks["SOFA"]["present"]


@pytest.mark.parametrize(("system", "says"), [("Darwin arm64", "found Darwin arm64"), ("MINGW64_NT x86_64", "WSL 2")])
def test_run_refuses_another_system_before_it_does_anything(system, says, tmp_path):
    (tmp_path / "uname").write_text(f"#!/bin/sh\necho {system}\n")
    (tmp_path / "uname").chmod(0o755)
    done = run(shutil.copy(ROOT / "run", tmp_path), cwd=tmp_path, check=False, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert_one_line(done, says)
    assert {path.name for path in tmp_path.iterdir()} == {"run", "uname"}


@pytest.fixture(scope="module")
def source(long, tmp_path_factory):
    """A repository of the working tree, away from this one."""
    if not long:
        pytest.skip("needs --long")
    folder = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    for command in ("init", "add -A", "-c user.name=test -c user.email=test@example.invalid commit -m all"):
        run("git", *command.split(), cwd=folder)
    return folder


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder / "venv", cwd=folder)
    return folder / "venv/bin"


@pytest.mark.parametrize("way", ["wheel", "sdist", "git"])
def test_recording_after_an_installation(way, source, tmp_path):
    tools, how = new_environment(tmp_path), {"SOFA_ROOT": sys.prefix, "SKBUILD_CMAKE_DEFINE": "SURREAL_CUDA=OFF"}
    if way != "git":
        run(tools / "pip", "install", "build", cwd=tmp_path)
        run(tools / "python", "-m", "build", f"--{way}", "--outdir", "dist", source, cwd=tmp_path, **how)
    package = f"git+file://{source}" if way == "git" else next(tmp_path.glob("dist/*"))
    if way == "wheel":
        names = set(zipfile.ZipFile(package).namelist())
        assert names >= {str(x.relative_to(ROOT)) for x in [*STUBS, *ROOT.glob("*/py.typed")]}
        assert not [name for name in names if name.endswith((".cpp", ".h", ".pyc"))]
    run(tools / "pip", "install", package, cwd=tmp_path, **how)
    result = run(
        tools / "surreal", "record", "--frames", 3, "--size", "160x90", "--json", cwd=tmp_path, PATH="/usr/bin:/bin"
    )
    assert json.loads(result.stdout)["frames"] == 3 and (tmp_path / "out/cataract/stylized.mp4").stat().st_size
    run(tools / "surreal", "dataset", "--count", 1, "--size", "160x90", "--annotations", "cadis", cwd=tmp_path)
    where = run(tools / "python", "-c", "import sofa_plugin.scenes.cataract as x; print(x.__file__)", cwd=tmp_path)
    assert where.stdout.startswith(str(tmp_path))


def test_a_plain_environment_without_sofa(source, tmp_path):
    """On a Python and a compiler that know nothing of conda."""
    plain = {"PATH": "/usr/bin:/bin", "CONDA_PREFIX": "", "SKBUILD_CMAKE_DEFINE": "SURREAL_CUDA=OFF"}
    others = os.pathsep.join(x for x in os.environ["PATH"].split(os.pathsep) if not x.startswith(sys.prefix))
    run(shutil.which("python3", path=others), "-m", "venv", "venv", cwd=tmp_path)
    tools = tmp_path / "venv/bin"
    run(tools / "pip", "install", source, cwd=tmp_path, **plain)
    assert run(tools / "python", "-c", ARRAYS, cwd=tmp_path).stdout == "('cpu', 'python') {(24, 32, 3)} True True\n"
    add_images(tmp_path)
    assert_works_without_sofa([tools / "surreal"], tmp_path, ARRAY_COMMANDS, ["record", "labels", "view", "dataset"])
    assert_one_line(run(tools / "surreal", "dataset", "--ray", "auto", cwd=tmp_path, check=False), "needs Ray")
    for module, needs in (("data", "needs PyTorch"), ("gym", "needs Gymnasium")):
        assert (
            needs
            in run(tools / "python", "-c", f"import sofa_plugin.learning.{module}", cwd=tmp_path, check=False).stderr
        )
    run(tools / "pip", "install", "mypy", cwd=tmp_path)
    typed = "from surreal_native import _core_avx2, backends\nreveal_type((backends(), _core_avx2.worker_count()))"
    assert "tuple[tuple[str, ...], int]" in run(tools / "mypy", "-c", typed, cwd=tmp_path).stdout.replace(
        "builtins.", ""
    )


def test_help_loads_nothing_heavy_and_every_public_name_can_come_first():
    code = """
import contextlib, os, sys, sofa_plugin.cli
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(None):
    sofa_plugin.cli.main(["--help"])
print({"numpy", "cv2"} & set(sys.modules), flush=True)
import cv2, surreal_native
for name in sofa_plugin.__all__:
    if not os.fork():
        os._exit(getattr(sofa_plugin, name) is None)
    assert not os.wait()[1], name"""
    assert python(code) == "set()"


def test_run_takes_the_python_that_is_named_and_adds_pytorch_only_on_request(tmp_path):
    """With a conda and a pip that only note what they are asked for."""
    for name in ("run", "environment.yml", "pyproject.toml", "CMakeLists.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for package in ("surreal_native", "sofa_plugin"):
        (tmp_path / package / "cpp").mkdir(parents=True)
    (tmp_path / ".python-version").write_text("3.13\r\n")
    tools = {"micromamba": "mkdir .env; cat $7 >asked", "python": 'echo "$*" >>asked; (echo .); true'}
    for name, script in tools.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for command, times in (("true", 0), ("add torch", 1), ("add torch", 1)):
        run(tmp_path / "run", *command.split(), cwd=tmp_path, PATH=f"{tmp_path}:{os.environ['PATH']}")
        asked = (tmp_path / "asked").read_text()
        assert "- python=3.13\n" in asked and asked.count("torch") == times


def test_recording_and_a_data_set_import_no_pytorch_and_work_after_it(tmp_path):
    code = """
import sys, sofa_plugin, sofa_plugin.cli.dataset, sofa_plugin.cli.record, sofa_plugin.cli.stylize
with sofa_plugin.Simulation("organ", (32, 32)) as simulation:
    with sofa_plugin.Recorder(simulation, "a", overwrite=True) as recorder:
        recorder.write(simulation.draw())
print("torch" in sys.modules)"""
    assert python(code, cwd=tmp_path) == "False"
    assert python("import torch" + code, cwd=tmp_path) == "True"  # it may load an older C++ library than SOFA needs
