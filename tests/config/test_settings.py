"""The same settings mean the same everywhere."""

import numpy as np
import pytest
from commands import assert_one_line, manifest_of, result_of, table
from images import CLASSES, image
from stage import add_square, simulate

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Recipe, Recorder, Recording, Settings, record
from sofa_plugin.cli import dataset, parse
from sofa_plugin.config.settings import stacked
from sofa_plugin.io.images import decode_image, read_image, write_image

SCENE = {
    "alpha": 0.4,
    "optics": sn.Optics(1.4, grain=2.5, gain={"iris": 2}),
    "degrade": sn.Degradation(0.5),
    "weights": "case5013",
    "classes": {"/iris": "skin"},
}
CHANGES = [
    ("alpha", "iris=0.9", {"*": 0.4, "iris": 0.9}),
    ("alpha", "off", 0),
    ("optics", "vignette=0", SCENE["optics"]),
    ("optics", "blur=1,gain.skin=3", sn.Optics(1, grain=2.5, gain={"iris": 2, "skin": 3})),
    ("optics", "Off", None),
    ("degrade", "noise=2", sn.Degradation(0.5, noise=2)),
    ("weights", "iris=case5316*1", {"case5013": 1, "iris": {"case5316": 1}}),
    ("weights", "case5316", {"case5316": 1}),
    ("classes", "/other=iris", {"/iris": "skin", "/other": "iris"}),
    ("classes", "off", {}),
]


def build(root):
    add_square(root, "iris"), add_square(root, "other", (2, 0, 0))
    sofa_plugin.attach(root, **SCENE)


@pytest.mark.parametrize(("name", "text", "expected"), CHANGES)
def test_a_part_changes_only_that_part_in_every_interface(name, text, expected):
    given = {name: getattr(parse(["record", f"--{name}", text]), name)}
    for changes in (given, Recipe(settings={name: text}).settings):
        with simulate(build, **changes) as simulation:
            assert getattr(simulation.settings, name) == expected
    with simulate(build) as simulation:
        simulation.attachment.controller.findData(name).value = text
        list(simulation.attachment._data.apply_edits(simulation.attachment.change))
        assert getattr(simulation.settings, name) == expected


@pytest.mark.parametrize("seed", range(30))
def test_changes_that_are_stacked_do_what_they_do_in_turn(seed):
    rng = np.random.default_rng(seed)
    texts = {"alpha": ["0.2", "off", "iris=1", "skin=0"], "optics": ["off", "blur=3", "gain.a=2", "gain.b=0,glare=1"]}
    in_turn, together, options = Settings(**SCENE), {}, []
    for name in rng.choice(list(texts), 5):
        options += [f"--{name}", text := str(rng.choice(texts[name]))]
        change = {name: Settings.parse(name, text)}
        in_turn, together = in_turn.updated(**change), stacked(together, change)
    assert Settings(**SCENE).updated(**together) == in_turn
    given = {name: x for name, x in vars(parse(["record", *options])).items() if name in Settings.options()}
    assert Settings(**SCENE).updated(**given) == in_turn


def test_options_and_entries_go_on_top_of_a_recipes_settings(tmp_path):
    (path := tmp_path / "r.toml").write_text('[settings]\nalpha = 0.5\noptics = "blur=2"')
    expected = {"alpha": {"*": 0.5, "iris": 1}, "optics": {"blur": 2}}
    assert dataset.recipe_of(parse(["dataset", str(path), "--alpha", "iris=1"])).settings == expected
    assert Recipe.of(path, {"settings": {"alpha": {"iris": 1}}}).settings == expected


def test_naming_a_class_at_the_scenes_own_strength_changes_nothing(cataract):
    same = Settings(alpha=0.4).updated(alpha={"iris": 0.4}).alpha
    assert np.array_equal(*(sn.Stylizer(cataract, CLASSES, alpha)(*image()) for alpha in (0.4, same)))


def restyled(surreal, tmp_path, *options):
    done = surreal("stylize", "take", "--pictures", "--out", "again", "--overwrite", *options)
    assert done.returncode == 0, done.stderr
    return [read_image(path) for path in sorted(tmp_path.glob("again/stylized/*.png"))]


@pytest.mark.filterwarnings("ignore::surreal_native.SurrealWarning")
def test_restyling_gives_what_recording_with_those_settings_gives(surreal, tmp_path):
    frame, labels = image(150, 200)
    sn.Style.fit([frame], [labels], {2: "sclera", 3: "iris"}, rank=None).save(tmp_path / "few.style")

    def record(folder, **settings):
        arguments = {"phase": "phaco"}
        with (
            sofa_plugin.Simulation("cataract", (96, 64), arguments=arguments, **settings) as simulation,
            Recorder(simulation, tmp_path / folder, ["raw", "labels"]) as recorder,
        ):
            frames, attachment = [], simulation.attachment
            for change in (
                lambda: None,
                lambda: attachment.change(alpha={"iris": 1}, optics={"vignette": 0.5}),
                lambda: attachment.change(classes={"/Lids": "iris"}),
                lambda: add_square(simulation.root, "skin", (5, 0, 1)),
                lambda: attachment.change(opaque=["/Eye/Bubbles"], depth=2),
            ):
                change()
                frames += simulation.frames(1)
                recorder.write(frames[-1])
        return [frame.stylized for frame in frames]

    own = record("take", style=tmp_path / "few.style")
    assert_one_line(surreal("stylize", "take"), "name that or another with --style")
    assert np.array_equal(restyled(surreal, tmp_path, "--style", "few.style"), own)
    other = record("other", alpha=0.4, classes={"Sclera": "pupil"}, degrade={"noise": 1})
    options = ["--style", "cataract", "--classes", "Sclera=pupil", "--degrade", "noise=1"]
    assert np.array_equal(restyled(surreal, tmp_path, *options), other)
    for command in (["stylize", "take", "--style", "cataract"], ["record", "--size", "32x32"]):
        assert_one_line(surreal(*command, "--classes", "/eye/iris=pupil"), "'/eye/iris' matches no label")


@pytest.fixture
def pair(surreal, tmp_path):
    options = ["--stereo", 22, "--frames", 2, "--size", "480x270", "--set", "phase=phaco", "--out", "take"]
    return lambda save: result_of(surreal("record", *options, "--save", save, "--json"))


def test_a_recording_is_scored_by_its_frames_and_not_by_its_video(surreal, pair, tmp_path):
    recorded = pair("labels")["visibility"]
    result = result_of(surreal("visibility", "take", "--out", "scores", "--json"))
    assert result["visibility"]["score"] == pytest.approx(recorded, abs=1e-6)
    assert [row["visibility"] for row in table(tmp_path / "scores/metrics.csv")] == [
        row["visibility"] for row in table(tmp_path / "take/metrics.csv")
    ]
    assert_one_line(surreal("visibility", "take", "--by-class"), "--save labels,stylized")


def test_the_search_starts_where_converging_views_need_it(surreal, pair, tmp_path):
    pair("stylized,disparity,occlusion")
    views = ["take/stylized/000000.png", "take/stylized_right/000000.png"]
    low, _ = result_of(surreal("stereo", *views, "--max-disparity", 8, "--out", "found", "--json"))["range"]
    least = manifest_of(tmp_path / "take")["stereo"]["disparity_range"][0]
    assert 3 * least < low <= least < -3
    truth, found = Recording(tmp_path / "take")[0], decode_image(tmp_path / "found/disparity/000000.tiff", -1)
    assert np.median(abs(found - truth.disparity)[~truth.occlusion & (truth.disparity < -2)]) < 1
    write_image(tmp_path / "shifted.png", np.roll(truth.stylized, 5, 1))
    assert_one_line(surreal("stereo", views[0], "shifted.png", "--max-disparity", 8), "swap the views")


def test_a_class_in_any_letter_case_and_a_switch_that_is_off():
    off = dict.fromkeys(["optics", "degrade", "restore"], "off")
    with simulate(build, alpha={"SKIN": 0}, classes={"/other": "iris"}, **off) as simulation:
        frame = simulation.draw()
    assert np.array_equal(frame.stylized[frame.labels == 1], frame.raw[frame.labels == 1]) and frame.restored is None


def test_restyling_follows_a_reset(surreal, tmp_path):
    with (
        simulate(build, classes={"/other": "iris"}) as simulation,
        Recorder(simulation, tmp_path / "run", ["raw", "labels"]) as recorder,
    ):
        frames = list(simulation.frames(3))
        simulation.reset()
        frames += simulation.frames(2)
        for frame in frames:
            recorder.write(frame)
    assert surreal("stylize", "run", "--pictures", "--out", "again").returncode == 0
    assert np.array_equal(read_image(tmp_path / "again/stylized/000004.png"), frames[4].stylized)


def test_a_commands_results_stand_for_their_frames(surreal, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(3):
        write_image(tmp_path / f"in/{number}.png", image(48, 64, number)[0] // 2)
    stylized = result_of(surreal("stylize", "in", "--out", "one", "--json"))
    restored = result_of(surreal("restore", "one", "--out", "two", "--json"))
    scored = result_of(surreal("visibility", "two", "--out", "three", "--json"))
    assert (restored["visibility"], scored["visibility"]) == (stylized["visibility"], restored["restored_visibility"])
    assert result_of(surreal("style", "fit", "one", "--rank", "exact", "--json"))["whole"]["images"] == 3
    assert_one_line(surreal("restore", "three"), "results of surreal visibility")


def test_record_takes_settings_as_text(tmp_path):
    record("organ", tmp_path, frames=1, size="64x48", alpha="sclera=0.5", optics="blur=2")
    settings = Recording(tmp_path).manifest["settings"]
    assert (settings["alpha"]["sclera"], settings["optics"]["blur"]) == (0.5, 2)
