"""Builds the manual, and runs the code in its pages."""

import re
import runpy
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from commands import SQUARE, python
from images import CLASSES, image

import sofa_plugin
import surreal_native as sn
from sofa_plugin import cli, procedures
from sofa_plugin.io.images import write_image
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.procedures.attempts import Attempt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = re.compile(r"```(sh|python|py)\n(.*?)```", re.S)
# What is added to a command so that it ends soon.
SHORT = {
    "record": "--frames 2 --size 160x90 --overwrite",
    "labels": "--size 160x90",
    "view": "--frames 2 --size 160x90",
    "dataset": "--count 3 --patients 1 --splits train=1 --phases incision --size 160x90 --workers 1",
}
# These have tests of their own, or need a GPU.
ELSEWHERE = ("test", "docs", "python training/", "python benchmarks/gpu.py", "SOFA_ROOT=", "surreal match")
LIVER = """<Node><Node name="Liver">
<EulerImplicitSolver/><CGLinearSolver iterations="10" tolerance="1e-9" threshold="1e-9"/>
<MeshTopology position="0 0 0 2 0 0 0 2 0 0 0 2" tetrahedra="0 1 2 3"/><MechanicalObject/><UniformMass totalMass="1"/>
<TetrahedronFEMForceField name="FEM" youngModulus="3000" poissonRatio="0.3"/>
<FixedProjectiveConstraint indices="0 1 2"/>
<Node name="Visual"><OglModel position="0 0 0 2 0 0 0 2 0 0 0 2" triangles="1 2 3"/><IdentityMapping/></Node>
</Node></Node>"""


def examples(language):
    blocks = ((page, re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)) for page in PAGES)
    return [pytest.param(code, id=page.name) for page, codes in blocks for code in codes]


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """All that the examples name."""
    folder, images = tmp_path_factory.mktemp("user"), [image(144, 192, seed) for seed in range(2)]
    for name in ("frames", "masks", "share", "out/live"):
        (folder / name).mkdir(parents=True)
    for number, (frame, labels) in enumerate(images):
        write_image(folder / f"frames/{number}.png", frame)
        write_image(folder / f"masks/{number}.png", labels)
    write_image(folder / "liver.jpg", frame)
    (folder / "classes.csv").write_text("".join(f"{value},{name}\n" for value, name in CLASSES.items()))
    sn.Style.fit(*zip(*images), CLASSES, groups=["monday", "tuesday"]).save(folder / "clinic.style")
    for name in ("video.mp4", "dim.mp4"):
        with closing(VideoWriter(folder / name, 192, 144, 30)) as video:
            video.write(frame // 2)
    clear = SQUARE.replace("/>", ' color="1 1 1 0.2" translation="1 1 1"/>')
    nodes = {"Liver": SQUARE, "Tool": SQUARE.replace("/>", ' translation="-1 0 1"/>'), "Drape": clear}
    scene = "<Node>{}</Node>".format("".join(f'<Node name="{x}">{y}</Node>' for x, y in nodes.items()))
    (folder / "their.scn").write_text(scene.replace("iris", "model"))
    (folder / "liver.scn").write_text(LIVER)
    with (
        sofa_plugin.Simulation("organ", (192, 108)) as simulation,
        closing(VideoWriter(folder / "cholecystectomy.mp4", 192, 108, 30)) as video,
    ):
        for shot in simulation.frames(3):
            video.write(shot.stylized)
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "recipe.toml").write_text(examples("toml")[0].values[0])
    with sofa_plugin.Simulation("cataract", (32, 32), arguments={"scripted": False}) as simulation:
        simulation.procedure.hold([0, 0, -2.6])
        simulation.step()
        Attempt.of(simulation).save(folder / "out/live")
    return folder


def run_here(*arguments):
    """A command in this process, which saves starting Python and loading SOFA. A warning of ours is an error here."""
    args = cli.parse(arguments)
    result = args.module.run(args)
    assert result.get("ok", True) and args.module.show(result)
    return result


def commands(code):
    """The arguments of each `surreal` command, shortened."""
    for line in code.splitlines():
        words = [word for word in shlex.split(line, comments=True) if word != "./run"] or ["surreal", "record"]
        if "--scene" in words or not " ".join(words).startswith(ELSEWHERE):
            assert words[0] == "surreal"
            short = SHORT.get(words[1], "")
            short = short.replace("--phases incision", "--duration 1") if "liver.scn" in words else short
            yield (*words[1:], *short.split())


WINDOWS = sorted({x for block in examples("sh") for x in commands(block.values[0]) if x[0] == "view"})


@pytest.fixture
def among_users_files(users_files, tmp_path, monkeypatch):
    shutil.copytree(users_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if RUNNABLE.search(page.read_text())], ids=lambda x: x.name)
def test_a_page_can_be_followed_from_top_to_bottom(page, among_users_files, tmp_path):
    for language, code in RUNNABLE.findall(page.read_text()):
        if language == "sh":
            for arguments in commands(code):
                if "fit" in arguments:
                    (tmp_path / arguments[-1]).unlink()
                if arguments not in WINDOWS:
                    run_here(*arguments)
        elif language == "python":
            exec(code, {})
        else:  # a scene's file
            (tmp_path / "scene.py").write_text(code)
            assert sofa_plugin.record("scene.py", "out/scene", frames=2, size=(160, 90))["frames"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("arguments", WINDOWS, ids=" ".join)
def test_a_window_opens(arguments, among_users_files, surreal, display):
    done = surreal(*arguments, DISPLAY=display)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_the_annotation_table_is_used(tmp_path, monkeypatch):
    _recipe, table = examples("toml")  # its page's command uses the recipe
    monkeypatch.chdir(tmp_path)
    Path("table.toml").write_text(table.values[0])
    assert run_here("dataset", "--annotations", "table.toml", "--size", "160x90", "--estimate")["count"] == 700


def test_no_example_is_of_another_kind():
    assert {x for page in PAGES for x in re.findall(r"```(\w*)\n.*?```", page.read_text(), re.S)} <= {
        "python",
        "py",
        "sh",
        "toml",
        "text",  # a diagram
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#([^)]+)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / (target or page.name)).read_text(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Built as `./run docs` builds it, which must load neither SOFA nor PyTorch."""
    folder = tmp_path_factory.mktemp("site")
    python(f"""
import sys
from sphinx.cmd.build import main
assert main(["--fail-on-warning", "--quiet", {str(ROOT / "docs")!r}, {str(folder)!r}]) == 0
assert not {{"sofa_plugin._host", "torch._C"}} & sys.modules.keys()
""")
    return folder


@pytest.mark.slow
def test_the_site_is_complete_and_stands_alone(site):
    pages = {path.relative_to(site).as_posix(): path.read_text() for path in site.rglob("*.html")}
    for module, page in [(sofa_plugin, "sofa_plugin"), (procedures, "procedures"), (sn, "surreal_native")]:
        names = [f"{module.__name__}.{name}" for name in module.__all__ if name != "procedures"]
        assert [name for name in names if f'id="{name}"' not in pages[f"api/{page}.html"]] == []
    assert "SimulatedFrames" in pages["api/learning.html"] and "TaskEnv" in pages["api/learning.html"]
    options = [*sofa_plugin.Settings.options(), *sofa_plugin.Recipe.options()]
    assert [name for name in options if f">{name}</span>" not in pages["settings.html"]] == []
    assert "Smoke" in pages["stages.html"]

    styles = [path.read_text() for path in site.rglob("*.css")]
    from_elsewhere = r"""(?:src=|<link[^>]*href=|url\(|@import )["']?(?:https?:)?//[^"')]*"""
    assert re.findall(from_elsewhere, "".join([*pages.values(), *styles])) == []


def test_every_image_is_shown():
    shown = set(re.findall(r"\(images/(.+?)\)", "".join(page.read_text() for page in PAGES)))
    assert {path.name for path in (ROOT / "docs/images").iterdir()} == shown


@pytest.mark.parametrize("name", ["settings.md", "formats.md"])
def test_the_tables_are_those_of_the_schema(name):
    page = (ROOT / "docs" / name).read_text()
    assert runpy.run_path(ROOT / "docs/generated.py")["with_tables"](page) == page, "run docs/generated.py"
