from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from sofa_plugin import Label, Recipe, Settings
from sofa_plugin.datasets import plan
from sofa_plugin.datasets.table import PRESETS, Table
from sofa_plugin.experiments.parameters import arguments_in, settings_in
from sofa_plugin.io.annotations.classes import CADIS_NAMES, CATARACT_1K_INSTRUMENTS
from surreal_native import InputError, Optics


@pytest.mark.parametrize("seed", range(40))
def test_any_plan_is_exact_balanced_and_spaced(seed):
    rng = np.random.default_rng(seed)
    durations = {f"p{index}": rng.uniform(0.5, 6) for index in range(rng.integers(1, 9))}
    recipe = Recipe(
        count=int(rng.integers(1, 900)), every=rng.choice([0, 0.1, 0.33, 2, 9]), fps=rng.choice([10, 25, 30])
    )
    runs = plan.plan(recipe, durations)
    by_phase = sum((Counter(run.frames) for run in runs), Counter())
    assert by_phase.total() == recipe.count
    assert np.ptp([by_phase[phase] for phase in durations]) <= 1
    assert np.ptp([run.count for run in runs]) <= 1
    assert len({run.seed for run in runs}) == len(runs)
    for run in runs:
        start, offset, numbers = 0, rng.random(), []
        for phase, seconds in durations.items():
            frames = plan.usable(seconds, recipe.fps)
            numbers += [start + moment for moment in plan.moments(run.frames.get(phase, 0), frames, offset)]
            start += frames
            assert max(numbers, default=-1) < start
        assert all(b - a >= max(recipe.every * recipe.fps - 1e-6, 1) for a, b in pairwise(numbers))


def test_runs_that_may_be_alike_share_a_split():
    runs = plan.plan(Recipe(count=10, vary={"width": [1, 3]}), {None: 6}, alike=True)
    assert [run.split for run in runs] == ["train"] * 10


def test_too_few_patients_are_refused_with_the_number_that_it_takes():
    with pytest.raises(InputError, match=r"at most 18 frames .* take 6 patients"):
        plan.plan(Recipe(count=100, patients=2), {"a": 2, "b": 5})


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("cuont = 3", "no entry 'cuont'"),
        ("count = 2.5", "whole number"),
        ("count = 99999999999", "from 1 to 10,000,000"),
        ("count = ", "not TOML"),
        ("every = nan", "every must be from 0 to 3600, got nan"),
        ('size = "big"', "WIDTHxHEIGHT"),
        ('save = ["labels"]', "save takes depth"),
        ('splits = { "../up" = 1 }', "plain word"),
        ("splits = [1]", "must map names"),
        ("scene = 3", "scene must be a name"),
        ('[vary]\ngrade = "5..1"', "lower number"),
        ("[vary]\ngrade = 3", "a range such as"),
        ("[vary]\nrestore = [true]", "not among a data set's settings"),
        ('[vary]\ndepth = "1..4"', "over a list"),
        ("[vary]\nseed = [1, 2]", "cannot be varied"),
        ('[settings]\noptics = "blurr=1"', "blurr"),
        ("x = " + "[" * 5000, "not TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_recipe_is_refused_by_name(text, says, tmp_path):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(InputError, match=f"r.toml.*{says}"):
        Recipe.load(tmp_path / "r.toml")


def test_a_recipe_from_notepad_is_the_same_and_its_paths_start_at_its_folder(tmp_path):
    (tmp_path / "r.toml").write_bytes(
        '\ufeffscene = "é.py"\r\nsize = [64, 48]\r\n[settings]\r\nstyle = "a.style"'.encode()
    )
    recipe = Recipe(str(tmp_path / "é.py"), size=(64, 48), settings={"style": str(tmp_path / "a.style")})
    assert Recipe.load(tmp_path / "r.toml") == recipe


def test_a_part_leaves_the_rest_of_its_setting(cataract):
    base = Settings(alpha=0.4, optics=Optics(blur=1, grain=2))
    values = {"optics.blur": 3, "optics.gain.iris": 2, "alpha.iris": 1, "grade": 2, "scene.depth": 9, "depth": 2}
    new = base.updated(**settings_in(values, base, cataract))
    assert (new.optics, new.alpha, new.depth) == (
        Optics(3, grain=2, gain={"iris": 2}),
        {"*": 0.4, "iris": 1},
        2,
    )
    assert settings_in({"weights.case5013": 0}, base, cataract)["weights"] == dict.fromkeys(cataract.groups, 1) | {
        "case5013": 0
    }
    assert arguments_in(values) == {"grade": 2, "depth": 9}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[classes]\npupil = { value = 0 }", "pupil and the background both have the value 0"),
        ("[classes]\na = { value = 1 }\nb = { value = 1 }", "b and a both"),
        ("[classes]\na = 1", "needs a value"),
        ("[classes]\na = { value = 1, label = 'x' }", "no entry in a class 'label'"),
        ("[classes]\na = { value = 70000 }", "0 to 65535"),
        ("background = 0", "needs .classes."),
    ],
)
def test_a_bad_table_is_refused(text, says, tmp_path):
    (tmp_path / "t.toml").write_text(text)
    with pytest.raises(InputError, match=says):
        Table.load(tmp_path / "t.toml")


def test_the_presets_have_the_names_that_the_data_sets_readers_have():
    assert all(CADIS_NAMES[entry.value] == name.lower() for name, entry in Table.load("cadis").classes.items())
    assert {name.lower() for name in Table.load("Cataract-1K").classes} <= {
        "cornea",
        "pupil",
        "lens",
        *CATARACT_1K_INSTRUMENTS,
    }
    assert set(PRESETS) == {"cadis", "cataract", "cataract-1k"}


def test_a_class_may_hold_in_some_phases_only():
    labels, ids = [Label(1, "/Instrument/Cannula/model", "instrument")], np.array([[0, 1]], np.uint16)
    masks = [
        Table.load("cadis").annotate(ids, {}, labels, phase)[0].tolist()
        for phase in ("viscoelastic", "hydrodissection")
    ]
    assert masks == [[[255, 8]], [[255, 7]]]


def test_without_a_table_each_label_is_a_class_whatever_its_name():
    labels = [Label(1, "/a/[b]", "x"), Label(300, "/a", "x"), Label(2, "/a/b", "x")]
    ids = np.array([[0, 1, 2, 300]], np.uint16)
    assert Table.of_labels(labels, Settings()).annotate(ids, {}, labels, None)[0].tolist() == ids.tolist()


def test_a_recipe_may_have_an_inline_table_of_several_lines(tmp_path):
    (tmp_path / "r.toml").write_text("splits = {\n  train = 3,\n  val = 1,\n}")
    assert Recipe.load(tmp_path / "r.toml").splits == {"train": 3, "val": 1}
