"""Splits that do not leak, and resuming that does not mix."""

import shutil
from collections import Counter

import numpy as np
import pytest
from commands import assert_one_line, result_of

from sofa_plugin import DataSet, Recipe, make_dataset
from sofa_plugin.datasets.plan import plan
from sofa_plugin.datasets.splits import split_of
from surreal_native import InputError, SurrealWarning

pytestmark = pytest.mark.slow

MESHES = """
import helper

def createScene(root, seed=0):
    root.addObject("InteractiveCamera", position=[0, 0, 5], lookAt=[0, 0, 0])
    root.addObject("MeshOBJLoader", name="mesh", filename=f"{min(seed, 1)}.obj", scale=helper.SCALE + seed / 4)
    root.addObject("OglModel", name="iris", src="@mesh")
"""
SMALL = {"size": (48, 32), "workers": 1}


@pytest.mark.parametrize("seed", range(10))
def test_a_patients_split_is_its_own_and_the_shares_hold(seed):
    rng, splits = np.random.default_rng(seed), {}
    for _ in range(8):
        shares = dict(rng.permutation(np.array(list(Recipe().splits.items()), object)))
        recipe = Recipe(seed=int(rng.integers(30)), patients=int(rng.integers(1, 40)), count=40, every=0, splits=shares)
        assert all(splits.setdefault(run.seed, run.split) == run.split for run in plan(recipe, {None: 6}))
    first = int(rng.integers(2**40))
    assert Counter(split_of(first + n, Recipe().splits) for n in range(10)) == {"train": 8, "val": 1, "test": 1}
    assert Counter(split_of(first + n, {"a": 73, "b": 27}) for n in range(100)) == {"a": 73, "b": 27}


def test_the_splits_of_the_first_seeds_never_change():
    assert "".join(split_of(seed, Recipe().splits)[1] for seed in range(13)) == "raerrrrrrrrae"


def test_no_two_organs_are_alike(tmp_path):
    make_dataset(tmp_path, scene="organ", count=9, patients=3, **SMALL)
    assert len({frame["mask"].tobytes() for frame in DataSet(tmp_path)}) == 9


def test_a_view_that_another_split_has_is_left_out(ring_recipe, tmp_path):
    options = {
        "count": 24,
        "patients": 8,
        "every": 0,
        "duration": 4 / 30,
        **SMALL,
    }  # the shapes repeat every five seeds
    for _ in range(2):
        with pytest.warns(SurrealWarning, match="3 frames are left out"):
            assert make_dataset(tmp_path, ring_recipe, **options).frames == 21
        assert [frame["split"] for frame in DataSet(tmp_path)] == ["train"] * 21
        assert DataSet(tmp_path).manifest["patients"]["val"] == 0
        assert not [*tmp_path.glob("*/val/*"), *tmp_path.glob("coco/val.json")]


@pytest.mark.long
def test_resuming_notices_an_edited_mesh_or_module(tmp_path):
    (tmp_path / "scene.py").write_text(MESHES), (tmp_path / "helper.py").write_text("SCALE = 1")
    for number in range(2):
        (tmp_path / f"{number}.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")

    def make(name="set"):
        return make_dataset(tmp_path / name, scene=tmp_path / "scene.py", count=3, patients=3, **SMALL)

    assert (make().resumed, make().resumed) == (0, 3)
    (tmp_path / "1.obj").write_text("v 0 0 0\nv -1 0 0\nv 0 -1 0\nf 1 2 3\n")
    assert (make().resumed, make("fresh").resumed) == (1, 0)
    assert np.array_equal(*([x["mask"] for x in DataSet(tmp_path / name)] for name in ("set", "fresh")))
    (tmp_path / "helper.py").write_text("SCALE = 1  # and a callback may have changed")
    with pytest.raises(InputError, match="scene's code"):
        make()
    shutil.copy(tmp_path / "1.obj", tmp_path / "0.obj")
    with pytest.raises(InputError, match="a file that it loads"):
        make()


def test_resuming_notices_an_edited_material(tmp_path):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 1 0 0\n")
    (tmp_path / "a.scn").write_text('<Node><OglModel name="iris" filename="a.obj"/></Node>')
    options = {"scene": tmp_path / "a.scn", "count": 1, "splits": {"train": 1}, **SMALL}
    make_dataset(tmp_path / "set", **options)
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 0 1 0\n")
    with pytest.raises(InputError, match="a file that it loads"):
        make_dataset(tmp_path / "set", **options)


@pytest.mark.long
def test_groups_keep_the_table_or_are_refused_by_name(surreal, tmp_path):
    options = ["dataset", "--count", 1, "--size", "48x32", "--phases", "incision"]
    assert_one_line(surreal(*options, "--groups", "/Instrument"), "keratome needs /Instrument/Keratome")
    assert surreal(*options, "--groups", "/Speculum").returncode == 0
    assert DataSet(tmp_path / "out/dataset").table.classes["speculum"].value == 6


def test_one_patient_is_reported_as_one_and_frames_do_not_repeat(surreal):
    options = ["dataset", "square.scn", "--count", 6, "--patients", 6, "--size", "32x24", "--estimate", "--json"]
    assert result_of(surreal(*options, "--randomize", "off"))["patients"] == {"train": 1}
    assert_one_line(surreal(*options, "--dt", 0.5), "frames 0.2 s apart would repeat")


def test_overwriting_leaves_what_the_earlier_data_set_did_not_write(ring_recipe, tmp_path):
    make_dataset(tmp_path, ring_recipe, export=["masks"], **SMALL)
    mine = [tmp_path / name for name in ("yolo.yaml", "coco/train.json", "labels/train/000000_000001.txt")]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True), path.touch()
    make_dataset(tmp_path, ring_recipe, export=["masks"], count=4, overwrite=True, **SMALL)
    assert all(path.exists() for path in mine) and len([*tmp_path.glob("images/*/*")]) == 4
