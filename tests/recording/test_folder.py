"""What is in an output folder already is never lost."""

import json

import pytest
from commands import assert_one_line
from images import image
from stage import add_square, simulate

from sofa_plugin import Recorder, Recording
from sofa_plugin.io.images import write_image
from sofa_plugin.processing.results import Results, claimed
from surreal_native import InputError


def record(folder, count, save=(), **settings):
    with simulate(add_square, (32, 24), **settings) as simulation, Recorder(simulation, folder, save, True) as recorder:
        for frame in simulation.frames(count):
            recorder.write(frame)


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_overwriting_removes_only_what_the_earlier_run_lists(tmp_path):
    record(tmp_path, 3, ["labels", "raw"])
    mine = {"restored.mp4", "score.json", "labels/20240115.png", "raw/000007.png", "depth/000000.tiff", ".a.partial/b"}
    for name in mine | {".manifest.partial"}:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    record(tmp_path, 1, ["labels"])
    own = {"manifest.json", "stylized.mp4", "metrics.csv", "cameras.csv", "preview.png", "labels/000000.png"}
    assert names_in(tmp_path) == own | mine
    assert Recording(tmp_path).streams == ("labels", "stylized")


@pytest.mark.parametrize("name", ["restored.mp4", "labels/000001.png"])
def test_a_file_of_the_users_that_is_in_the_way_is_named(tmp_path, name):
    record(tmp_path, 1, ["labels"])
    (tmp_path / name).write_text("mine")
    before = names_in(tmp_path)
    with pytest.raises(InputError, match=f"{name} exists, and no earlier run lists it"):
        record(tmp_path, 2, ["labels"], restore=True)
    assert names_in(tmp_path) == before and (tmp_path / name).read_text() == "mine"


def test_a_killed_runs_last_frames_go_and_a_manifest_names_nothing_else(tmp_path):
    record(folder := tmp_path / "take", 3, ["labels"])
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest |= {"finished": False, "frames": 1, "files": [*manifest["files"], "../notes", "notes"]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "notes").touch(), (folder / "notes").touch()
    record(folder, 1)
    assert not (folder / "labels").exists() and {"notes", "take/notes"} <= names_in(tmp_path)


def test_a_second_command_on_one_folder_is_refused_while_the_first_runs(surreal, tmp_path):
    write_image(tmp_path / "a.png", image()[0])
    with Results("stylize", tmp_path / "out", ["mine.txt"], [], overwrite=False) as first:
        first.path("mine.txt").touch()
        assert_one_line(surreal("stylize", "a.png", "--out", "out", "--overwrite"), "another run is writing")
    assert names_in(tmp_path / "out") == {"mine.txt", "results.json"}


def test_of_two_commands_that_found_a_file_free_only_one_writes_it(tmp_path):
    with claimed(tmp_path / "a.style", overwrite=False):
        with pytest.raises(InputError, match="exists"), claimed(tmp_path / "a.style", overwrite=False):
            pass
        (tmp_path / "a.style").write_text("first")
    assert (tmp_path / "a.style").read_text() == "first"
