"""Domain randomization of a plain .scn file."""

import csv
import json

import numpy as np
import pytest
import spheres

import sofa_plugin
from surreal_native import InputError

SMALL = {"size": (96, 54), "duration": 0.1, "workers": 1}


def test_by_default_each_episode_differs_and_all_splits_are_filled(tmp_path):
    outcome = sofa_plugin.make_dataset(tmp_path / "set", scene=spheres.save(tmp_path / "a.scn"), count=10, **SMALL)
    assert outcome.patients == {"train": 8, "val": 1, "test": 1}
    items = list(sofa_plugin.DataSet(tmp_path / "set"))
    assert len({item["mask"].tobytes() for item in items}) == 10
    assert np.std([item["image"][item["mask"] > 0].mean(0) for item in items], 0).min() > 8


def test_materials_name_the_classes_and_data_and_cameras_vary(tmp_path):
    settings = {"materials": "/Ball=liver", "scope": "laparoscope"}
    vary = {"/Ball/model.scale3d": ["1 1 1", "2 2 2"], "camera": ["orbit", "handheld"], "scope.smoke": "0..0.3"}
    scene, save = spheres.save(tmp_path / "a.scn"), ["normals", "poses"]
    sofa_plugin.make_dataset(tmp_path / "set", scene=scene, count=3, settings=settings, vary=vary, save=save, **SMALL)
    assert '"liver"' in (tmp_path / "set/yolo.yaml").read_text()
    with (tmp_path / "set/frames.csv").open() as file:
        assert vary.keys() < next(csv.DictReader(file)).keys()
    item = sofa_plugin.DataSet(tmp_path / "set")[0]
    assert np.linalg.norm(item["normals"][item["mask"] > 0], axis=1) == pytest.approx(1, abs=1e-3)
    assert item["poses"].shape == (5, 4, 4)


def test_a_sweep_sets_any_data():
    rows = sofa_plugin.sweep(
        {"/Organ/FEM.youngModulus": [1000, 4000]},
        scene="organ",
        frames=180,
        size=(16, 12),
        workers=1,
        measure=lambda frame: {"force": np.linalg.norm(frame.instruments["main"].force)},
    )
    # Not four times: the force also carries the liver's weight, and stretches the grasp's own springs.
    assert 4 * rows[0]["force"] > rows[1]["force"] > 1.3 * rows[0]["force"] > 0


@pytest.mark.parametrize(
    ("path", "says"),
    [("/Bal/model.scale3d", "it has Ball"), ("/Ball/model.size3", "no Data named"), ("/Ball", "must end in")],
)
def test_a_wrong_path_is_named(tmp_path, path, says):
    with pytest.raises(InputError, match=says):
        sofa_plugin.Simulation(spheres.save(tmp_path / "a.scn"), (16, 12), arguments={path: 1})


def test_records_name_what_varied_once_and_keep_no_file_name(tmp_path):
    own = tmp_path / "private.toml"
    own.write_text('name = "spleen"\nlike = "liver"\n')
    vary = {"camera": ["orbit", "handheld"], "viewpoint.azimuth": "100..120", "materials./Ball": [str(own)]}
    options = {"count": 2, "patients": 2, "settings": {"materials": {"/Ball": str(own)}}}
    sofa_plugin.make_dataset(tmp_path / "set", scene=spheres.save(tmp_path / "ball.scn"), vary=vary, **SMALL, **options)
    texts = "".join(x.read_text() for x in (tmp_path / "set").rglob("*") if x.suffix in (".json", ".jsonl", ".csv"))
    assert "private" not in texts and "choice" not in texts
    for line in next((tmp_path / "set").rglob("*.jsonl")).read_text().splitlines():
        record = json.loads(line)
        assert "azimuth" not in record["randomized"]["viewpoint"] and record["varied"]["materials./Ball"] == "spleen"


def test_a_decimal_comma_is_not_taken_for_two_values():
    with pytest.raises(InputError, match="a decimal needs a point"):
        sofa_plugin.Simulation("organ", (16, 12), arguments={"/Organ/FEM.youngModulus": (1, 5)})
