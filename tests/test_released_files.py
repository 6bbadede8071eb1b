"""What the first release saved opens, whole. tests/data/README.md lists the files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from commands import table
from images import worst

from sofa_plugin import DataSet, Recording
from sofa_plugin.io.images import read_image
from sofa_plugin.procedures import Attempt

DATA = Path(__file__).parent / "data"


def test_a_data_set():
    frames = list(DataSet(DATA / "version1.dataset"))
    assert [(x["split"], x["seed"], x["phase"]) for x in frames] == [
        (split, seed, "incision") for seed, split in enumerate(["train", "val", "test"])
    ]
    for frame in frames:
        assert frame["image"].shape == frame["next"].shape == (32, 48, 3) and frame["flow"].shape == (32, 48, 2)
        assert np.isfinite(frame["depth"][frame["mask"] > 0]).all() and 0.2 <= frame["varied"]["alpha"] <= 1
        assert all(x["area"] == (frame["instances"] == x["id"]).sum() for x in frame["objects"])


@pytest.mark.parametrize("fps", [30, 20])
def test_an_attempt_opens_whole_and_its_replay_says_that_the_score_may_differ(surreal, fps):
    path = DATA / f"version1.attempt-{fps}fps.json"
    saved, attempt = json.loads(path.read_text()), Attempt.load(path)
    assert (attempt.inputs, attempt.score) == (saved["inputs"], saved["score"])
    done = surreal("record", "--replay", path, "--size", "32x32", "--json")
    result = json.loads(done.stdout)
    assert (
        result["frames"] == 2 * fps + 1
        and "may differ" in done.stderr
        and str(saved["score"]["score"])[:4] in done.stderr
    )
    assert result["score"]["phases"][0]["seconds"] == pytest.approx(saved["score"]["phases"][0]["seconds"])


def test_a_recording_whose_settings_change_is_restyled_to_its_own_frames(surreal, tmp_path):
    done = surreal("stylize", DATA / "version1.changes", "--pictures", "--out", "again")
    assert (done.returncode, done.stderr) == (0, "")
    for frame in Recording(DATA / "version1.changes"):
        again = read_image(tmp_path / f"again/stylized/{frame.index:06d}.png")
        assert worst(again, frame.stylized) <= 2  # another processor rounds otherwise


def test_overwriting_a_recording_removes_all_of_it_and_no_more(surreal, tmp_path):
    folder = shutil.copytree(DATA / "version1.changes", tmp_path / "take")
    (folder / "restored.mp4").write_text("mine")
    assert surreal("record", "square.scn", "--frames", 1, "--size", "32x32", "--out", folder, "--overwrite").stdout
    own = {"manifest.json", "stylized.mp4", "metrics.csv", "cameras.csv", "preview.png"}
    assert {path.name for path in folder.iterdir()} == own | {"restored.mp4"}
    assert len(table(folder / "metrics.csv")) == 1
