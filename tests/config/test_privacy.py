"""No output holds the name of an input's file or folder, or an absolute path."""

import json
import shutil
from pathlib import Path

import pytest
from commands import SQUARE, assert_one_line, result_of, table
from images import CLASSES, image

import sofa_plugin
import surreal_native as sn
from sofa_plugin.config.privacy import WITHHELD, public
from sofa_plugin.io.images import write_image
from sofa_plugin.procedures.attempts import Attempt

TABLE = "--classes=" + ",".join(f"{value}={name}" for value, name in CLASSES.items())
SCENE = """
from sofa_plugin.scenes import cataract

def createScene(root, seed=0, photo=None, **more):
    if seed == 1 and photo:
        open(photo + ".missing")
    cataract.createScene(root, seed, phase="incision", last="incision", **more)
"""


@pytest.fixture
def patients(tmp_path):
    for seed, name in enumerate(["Doe_1950-03-02", "Doe_1961-11-30"]):
        (tmp_path / name).mkdir()
        for number, suffix in enumerate(["", "_mask"]):
            write_image(tmp_path / name / f"Doe_1{suffix}.png", image(150, 200, seed)[number])
    (tmp_path / "Doe.py").write_text(SCENE)
    return sorted(path.name for path in tmp_path.glob("Doe_*"))


def assert_nameless(folder, tmp_path):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    for path in files:
        content = path.read_bytes() + str(path.relative_to(folder)).encode()
        # Three letters turn up by chance in compressed images.
        assert [x for x in ("Doe_1", "Doe.py", "Doe.style", tmp_path.name) if x.encode() in content] == [], path


def test_a_style_and_all_that_is_made_with_it(surreal, patients, tmp_path):
    done = surreal("style", "fit", *patients, TABLE)
    assert "surgery2 is Doe_1961-11-30" in done.stderr
    assert sn.Style.load(tmp_path / "out/own.style").groups == {"surgery1": ("frame1",), "surgery2": ("frame2",)}
    style, photo = shutil.copy(tmp_path / "out/own.style", tmp_path / "Doe.style"), f"{patients[0]}/Doe_1.png"
    options = [tmp_path / "Doe.py", "--style", style, "--size", "48x32", "--data", patients[0], "--weights", "surgery2"]
    assert surreal("record", *options, "--set", f"photo={photo}", "--frames", 2, "--out", "out/take").returncode == 0
    varied = ["--vary", f"photo={photo},{patients[1]}", "--vary", f"style={style},Doe.style"]
    done = surreal("dataset", *options, *varied, "--count", 3, "--workers", 1)
    assert "Seed 1 keeps failing" in done.stdout and "Doe_19" in done.stdout
    assert {row["photo"] for row in table(tmp_path / "out/dataset/frames.csv")} <= {"choice 1", "choice 2"}
    assert json.loads((tmp_path / "out/dataset/dataset.json").read_text())["failed"] == {"1": "FileNotFoundError"}
    assert_nameless(tmp_path / "out", tmp_path)


def test_groups_take_the_names_that_the_user_gives(surreal, patients):
    fit = ["style", "fit", *patients, TABLE, "--json", "--overwrite"]
    assert list(result_of(surreal(*fit, "--names", "monday,tuesday"))["groups"]) == ["monday", "tuesday"]
    assert list(result_of(surreal(*fit, "--keep-names"))["groups"]) == patients
    assert_one_line(surreal(*fit, "--names", "monday"), "each of the 2 groups")


@pytest.mark.parametrize("command", ["stylize", "restore", "visibility", "stereo"])
def test_the_results_of_images(surreal, patients, tmp_path, command):
    inputs = [f"{name}/Doe_1.png" for name in patients][: 1 + (command == "stereo")]
    more = ["--max-disparity", 2, "--min-disparity", 0] * (command == "stereo")
    assert surreal(command, *inputs, *more, "--out", "out").returncode == 0
    assert_nameless(tmp_path / "out", tmp_path)
    assert surreal(command, *inputs, *more, "--out", "named", "--keep-names").returncode == 0
    assert table(tmp_path / "named/metrics.csv")[0]["name"] == "Doe_1"


def test_a_live_take_whose_style_and_folder_are_paths(tmp_path):
    (scene := tmp_path / "Doe_1.scn").write_text(f"<Node>{SQUARE}</Node>")
    style = shutil.copy(Path(__file__).parents[1] / "data/version1.style", tmp_path / "Doe.style")
    with sofa_plugin.Simulation(scene, (32, 32), record=True, out=tmp_path / "out", encoder=tmp_path) as simulation:
        list(simulation.frames(1))
        simulation.attachment.change(style=style)
        list(simulation.frames(1))
    assert_nameless(tmp_path / "out", tmp_path)


def test_an_attempt_asks_for_its_files_again(surreal, patients, tmp_path):
    arguments = {"scripted": False, "photo": "Doe_1.png"}
    with sofa_plugin.Simulation(tmp_path / "Doe.py", (32, 32), dt=0.025, arguments=arguments) as simulation:
        simulation.procedure.hold([0, 0, -2.6])
        list(simulation.frames(6))
        attempt = Attempt.of(simulation)
        path = attempt.save(tmp_path / "out")
    assert_nameless(tmp_path / "out", tmp_path)
    replay = ["--replay", path, "--size", "32x32", "--json"]
    assert_one_line(surreal("record", *replay), "a scene of your own")
    assert_one_line(surreal("record", "Doe.py", *replay), "--set photo=")
    assert result_of(surreal("record", "Doe.py", *replay, "--set", "photo=Doe_1.png"))["score"] == attempt.score


@pytest.mark.parametrize("value", ["a/b", "C:\\Doe", "Doe.OBJ", "~/Doe", Path("Doe"), "tests", b"a.png", {"a.png"}])
def test_what_may_name_a_file_is_withheld(value, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    assert public({"a": [value, "blue", 1.5, "1.5", None]}) == {"a": [WITHHELD, "blue", 1.5, "1.5", None]}


@pytest.mark.long
def test_text_of_which_a_scene_makes_a_files_name(surreal, patients, tmp_path):
    options = ["Doe.py", "--size", "32x32", "--seed", 2]
    assert surreal("record", *options, "--set", "photo=Doe_1", "--frames", 1, "--out", "out/one").returncode == 0
    assert surreal("dataset", *options, "--vary", "photo=Doe_1,Doe_12", "--count", 1).returncode == 0
    assert_nameless(tmp_path / "out", tmp_path)
