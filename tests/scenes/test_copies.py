"""A copy of the bundled scenes runs its own code."""

import ast
import runpy
import shutil

import pytest
from commands import result_of

import sofa_plugin
import surreal_native as sn
from sofa_plugin import DataSet, Simulation, make_dataset
from sofa_plugin.installation import BUNDLED

pytestmark = pytest.mark.slow

SCENES = BUNDLED["cataract"].parent


def copy(folder, tool):
    """Without an __init__.py beside the scene. Returns the scene's file."""
    for part in ("eye", "operation"):
        shutil.copytree(SCENES / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    edit(folder / "operation/phases.py", '"keratome"', f'"{tool}"')
    return shutil.copy(SCENES / "cataract.py", folder)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def first_tool(scene):
    with Simulation(scene, (32, 18)) as simulation:
        return simulation.procedure.instruments["main"].name


def test_two_copies_and_the_original_run_in_one_process(tmp_path):
    one, other = copy(tmp_path / "one/my", "cannula"), copy(tmp_path / "other/my", "phaco")
    with Simulation(one, (32, 18)) as simulation:
        assert (first_tool(other), first_tool("cataract")) == ("phaco", "keratome")
        edit(tmp_path / "one/my/operation/phases.py", '"cannula"', '"aspirator"')
        assert first_tool(one) == "aspirator"
        assert list(simulation.frames(2))[-1].instruments["main"].name == "cannula"


def test_the_command_records_a_copy(surreal, tmp_path):
    copy(tmp_path / "my", "cannula")
    result_of(surreal("record", "my/cataract.py", "--size=32x18", "--frames=1", "--out=run", "--json"))
    assert sofa_plugin.Recording(tmp_path / "run")[0].instruments["main"].name == "cannula"


def test_a_copy_runs_as_a_top_level_module(tmp_path, monkeypatch):
    """Which is how runSofa loads a scene: by its bare name, from within its folder."""
    copy(tmp_path, "cannula")
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        scene = runpy.run_path("cataract.py", run_name="cataract")["createScene"]
    assert first_tool(scene) == "cannula"


def test_a_scene_imports_relatively_with_no_call_of_its_own(tmp_path):
    (tmp_path / "names.py").write_text("NAME = 'Liver'")
    (tmp_path / "scene v1.2.py").write_text(
        "from .names import NAME\n"
        "def createScene(root):\n"
        "    root.addChild(NAME).addObject('OglModel', position='0 0 0 1 0 0 0 1 0', triangles='0 1 2')"
    )
    with Simulation(tmp_path / "scene v1.2.py", (32, 18)) as simulation:
        assert simulation.root.Liver.getName() == "Liver"


@pytest.mark.long
def test_workers_run_a_copy_and_resuming_notices_its_edits(tmp_path):
    scene = copy(tmp_path / "my", "keratome")
    edit(tmp_path / "my/operation/scenery.py", '"Speculum"', '"MySpeculum"')

    def make():
        return make_dataset(tmp_path / "set", scene=scene, count=1, phases=["incision"], size=(64, 36), workers=1)

    assert (make().resumed, make().resumed) == (0, 1)
    assert "MySpeculum" in repr(DataSet(tmp_path / "set").manifest)
    edit(tmp_path / "my/eye/tear.py", "20, 150", "21, 150")
    with pytest.raises(sn.InputError, match="scene's code"):
        make()
    edit(tmp_path / "my/eye/tear.py", "21, 150", "20, 150")
    edit(tmp_path / "my/eye/shaders/iris.frag", "void main", "\nvoid main")
    with pytest.raises(sn.InputError, match="a file that it loads"):
        make()


def test_the_scenes_import_only_public_names():
    faces = {x.__name__: x.__all__ for x in (sofa_plugin, sofa_plugin.procedures, sn)}
    for path in SCENES.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith(("sofa_plugin.", "surreal_native.")) for alias in node.names), path
            elif isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith(tuple(faces)):
                assert {alias.name for alias in node.names} <= {*faces.get(node.module, ())}, path
