"""Stages that users write."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from commands import manifest_of
from stage import add_square, simulate

import sofa_plugin
import surreal_native as sn


def square(root):
    add_square(root, "iris")


class Negative(sofa_plugin.Stage):
    def apply(self, view):
        return 255 - view.stylized


class Counter(sofa_plugin.Stage):
    """Paints each view with the number of views since the last reset."""

    count = 0

    def process(self, views):
        self.count += len(views)
        return [replace(view, stylized=np.full_like(view.raw, self.count)) for view in views]

    def reset(self):
        self.count = 0


def first(**options):
    with simulate(square, **options) as simulation:
        return simulation.draw()


def test_it_works_on_both_views_before_they_are_restored_and_scored(backend):
    options = {"stereo": 0.5, "degrade": {"light": 0.5}, "restore": True, "backend": backend}
    plain, frame = first(**options), first(**options, stages=[Negative()])
    assert np.array_equal(frame.stylized, 255 - plain.stylized)
    assert np.array_equal(frame.right.stylized, 255 - plain.right.stylized)
    assert frame.visibility == sn.visibility(frame.stylized, backend=backend) != plain.visibility
    assert list(frame.timings) == ["stylize", "degrade", "Negative", "restore", "assess"]


@pytest.mark.parametrize(("after", "background"), [("stylize", 128), ("optics", 128), ("degrade", 255)])
def test_it_takes_the_place_that_it_names(after, background):
    stage = Negative()
    stage.after = after
    assert first(degrade={"light": 0.5}, stages=[stage]).stylized[0, 0, 0] == pytest.approx(background, abs=1)


def test_it_gets_a_pair_at_once_and_is_reset_with_the_scene():
    with simulate(square, stereo=0.5, stages=[Counter()]) as simulation:
        counts = [frame.right.stylized.max() for frame in simulation.frames(2)]
        simulation.reset()
        assert [*counts, simulation.draw().stylized.max()] == [2, 4, 2]


@pytest.mark.parametrize(
    ("method", "result", "says"),
    [
        ("apply", lambda view: view.stylized / 2, "uint8 of shape .*, got float64"),
        ("apply", lambda view: view.stylized[1:], r"got uint8 of shape \(119"),
        ("apply", lambda view: None, "got NoneType"),
        ("process", lambda views: [view.stylized for view in views], "a Frame for each view"),
    ],
)
def test_a_wrong_result_is_named(method, result, says):
    stage = Negative()
    setattr(stage, method, result)
    with pytest.raises(sn.InputError, match=f"Negative.*{says}"):
        first(stages=[stage])


def test_a_refused_change_has_no_effect():
    misplaced = Negative()
    misplaced.after = "assess"
    with simulate(square, smoothing=0) as simulation:
        before = simulation.draw()
        for mistake in ({"stages": [Negative]}, {"stages": [misplaced]}, {"optics": {"gain": {"nose": 2}}}):
            with pytest.raises(sn.InputError):
                simulation.attachment.change(alpha=0.2, degrade={"light": 0.5}, **mistake)
        with pytest.raises(sn.InputError, match="nobody"):
            simulation.attachment.change(alpha=0.2, stages=[Negative()], weights="nobody")
        assert np.array_equal(simulation.draw().stylized, before.stylized)


def test_a_recording_names_it_and_is_restyled_only_with_it(tmp_path):
    run = tmp_path / "run"
    sofa_plugin.record("organ", run, frames=2, size=(64, 48), save=["raw", "labels", "stylized"], stages=[Negative()])
    assert manifest_of(run)["settings"]["stages"] == ["Negative"]
    with pytest.raises(sn.InputError, match="Negative"):
        sofa_plugin.stylize(run, tmp_path / "without")
    sofa_plugin.stylize(run, tmp_path / "with", stages=[Negative()], pictures=True)
    assert (tmp_path / "with/stylized/000001.png").read_bytes() == (run / "stylized/000001.png").read_bytes()


@pytest.mark.slow
def test_a_data_sets_workers_run_it(tmp_path):
    entries = {"scene": "organ", "count": 1, "size": (64, 48), "settings": {"stages": [Negative()]}}
    sofa_plugin.make_dataset(tmp_path, **entries, workers=1)
    frames = sofa_plugin.DataSet(tmp_path)
    assert frames[0]["image"][0, 0].tolist() == [255] * 3
    assert frames.manifest["recipe"]["settings"] == {"stages": ["Negative"]}
    assert sofa_plugin.make_dataset(tmp_path, **entries, workers=1).resumed == 1
    entries["settings"]["stages"][0].strength = 2
    with pytest.raises(sn.InputError, match="code of a stage, or one of its attributes"):
        sofa_plugin.make_dataset(tmp_path, **entries, workers=1)


@pytest.mark.parametrize("use", [lambda x: x / 2, lambda x: x[..., None], np.isfinite, np.median, lambda x: x.max()])
def test_it_cannot_use_a_depth_that_was_not_saved(use, tmp_path):
    stage = Negative()
    stage.apply = lambda view: use(view.depth)
    with pytest.raises(sn.InputError, match="--save depth"):
        sofa_plugin.stylize(Path(__file__).parents[1] / "data/version1.png", tmp_path, stages=[stage])


@pytest.mark.parametrize("name", ["raw", "labels", "depth"])
def test_it_cannot_change_the_ground_truth(name):
    stage = Negative()
    stage.apply = lambda view: getattr(view, name).fill(0)
    with pytest.raises(ValueError, match="read-only"):
        first(stages=[stage])
    assert getattr(first(stages=[Negative()]), name).flags.writeable


class Reusing(sofa_plugin.Stage):
    def reset(self):
        self.buffer, self.count = None, 0

    def apply(self, view):
        self.buffer = np.empty_like(view.raw) if self.buffer is None else self.buffer
        self.count += 1
        self.buffer[:] = self.count
        return self.buffer


def test_it_may_reuse_its_buffer_and_starts_afresh_at_a_new_size():
    with simulate(square, stereo=0.5, stages=[Reusing()]) as simulation:
        frames = list(simulation.frames(2))
        simulation.resize((32, 24))
        frames.append(simulation.draw())
    assert [(x.stylized.max(), x.right.stylized.max()) for x in frames] == [(1, 2), (3, 4), (1, 2)]


def test_restyling_runs_each_stage_where_it_ran(tmp_path):
    stages, frames = [Counter(), Negative(), Negative()], []
    with simulate(square) as simulation, sofa_plugin.Recorder(simulation, tmp_path / "run", "raw,labels") as recorder:
        for running in ([], stages[:2], stages, []):
            simulation.attachment.change(stages=running)
            frames += simulation.frames(1)
            recorder.write(frames[-1])
    sofa_plugin.stylize(tmp_path / "run", tmp_path / "again", stages=stages, pictures=True)
    again = [sofa_plugin.read_image(path) for path in sorted(tmp_path.glob("again/stylized/*"))]
    assert np.array_equal(again, [frame.stylized for frame in frames])
    with pytest.raises(sn.InputError, match=r"not given \(Negative\)"):
        sofa_plugin.stylize(tmp_path / "run", tmp_path / "short", stages=stages[:2])


def test_it_sees_the_phase_and_the_instruments():
    stage, seen = Negative(), []
    stage.apply = lambda view: seen.append((view.phase, view.instruments["main"].name)) or view.stylized
    with sofa_plugin.Simulation("cataract", (32, 32), stages=[stage], arguments=None) as simulation:
        simulation.draw()
    assert seen == [("incision", "keratome")]
