import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from commands import SQUARE, result_of
from images import CLASSES, image

import sofa_plugin
import surreal_native as sn
from sofa_plugin.io.images import write_image
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.procedures.attempts import Attempt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# What is added to a command so that it ends soon.
SHORT = {
    "record": "--frames 2 --size 160x90 --overwrite",
    "view": "--frames 2 --size 160x90",
    "dataset": "--count 2 --phases incision",
}
# These have tests of their own, or need a GPU.
ELSEWHERE = ("test", "python training/", "python benchmarks/gpu.py", "SOFA_ROOT=")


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
    (folder / "their.scn").write_text(
        "<Node>{}</Node>".format("".join(f'<Node name="{x}">{y}</Node>' for x, y in nodes.items()))
    )
    (folder / "recipe.toml").write_text(examples("toml")[0].values[0])
    with sofa_plugin.Simulation("cataract", (32, 32), arguments={"scripted": False}) as simulation:
        simulation.procedure.hold([0, 0, -2.6])
        simulation.step()
        Attempt.of(simulation).save(folder / "out/live")
    return folder


@pytest.mark.parametrize("code", examples("python"))
def test_an_example_runs_without_a_warning(code, tmp_path):
    (tmp_path / "example.py").write_text(code)  # workers import the main script, unless that came by -c
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("code", examples("sh"))
def test_commands_run(code, users_files, surreal, display, tmp_path):
    shutil.copytree(users_files, tmp_path, dirs_exist_ok=True)
    for line in code.splitlines():
        words = [word for word in shlex.split(line, comments=True) if word != "./run"] or ["surreal", "record"]
        if " ".join(words).startswith(ELSEWHERE):
            continue
        assert words[0] == "surreal"
        if "fit" in words:
            (tmp_path / words[-1]).unlink()
        done = surreal(*words[1:], *SHORT.get(words[1], "").split(), DISPLAY=display)
        assert done.returncode == 0, (line, done.stderr)


@pytest.mark.parametrize("code", examples("py"))
def test_a_scene_records(code, users_files, surreal, tmp_path):
    shutil.copy(users_files / "their.scn", tmp_path)
    (tmp_path / "scene.py").write_text(code.replace("...", "sofa_plugin.include(root, 'their.scn')"))
    assert result_of(surreal("record", "scene.py", *SHORT["record"].split(), "--json"))["frames"] == 2


@pytest.mark.parametrize("code", examples("toml"))
def test_a_recipe_or_a_table_is_used(code, surreal, tmp_path):
    (tmp_path / "a.toml").write_text(code)
    options = ["--annotations"] * ("[classes]" in code)
    assert result_of(surreal("dataset", *options, "a.toml", "--size", "160x90", "--estimate", "--json"))["count"] >= 700


def test_no_example_is_of_another_kind():
    assert {x for page in PAGES for x in re.findall(r"```(\w*)\n.*?```", page.read_text(), re.S)} <= {
        "python",
        "py",
        "sh",
        "toml",
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#([^)]+)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / (target or page.name)).read_text(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_scripted_experiment():
    rows = subprocess.check_output([sys.executable, ROOT / "examples/experiment.py"], text=True).splitlines()[1:]
    assert [float(restored) > float(before) for _, before, restored in map(str.split, rows)] == [True] * 4
