"""stylize, and fitting and showing styles: from Python, and each once as a command."""

import json

import cv2
import numpy as np
import pytest
from commands import assert_one_line, result_of, table
from images import CLASSES, image, psnr, worst

import surreal_native as sn
from sofa_plugin import (
    Recorder,
    Recording,
    Simulation,
    Stage,
    describe_style,
    fit_style,
    style_figures,
    style_grid,
    stylize,
)
from sofa_plugin.config import text as spelling
from sofa_plugin.io.images import read_image, write_image
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.processing.sequences import ImageSequence
from sofa_plugin.processing.sheets import CAPTION, GAP

pytestmark = pytest.mark.slow

TABLE = "--classes=" + ",".join(f"{value}={name}" for value, name in CLASSES.items())
EXAMPLES = {f"{surgery}_{n}": image(150, 200, 2 * i + n) for i, surgery in enumerate("abcd") for n in range(2)}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refused(says):
    return pytest.raises(sn.InputError, match=says)


def record(folder, count, save, scene="cataract", **settings):
    with Simulation(scene, (160, 90), **settings) as simulation, Recorder(simulation, folder, save) as recorder:
        for frame in simulation.frames(count):
            recorder.write(frame)


@pytest.fixture
def clinic(tmp_path):
    for name, pair in EXAMPLES.items():
        for folder, values in zip(("frames", "labels"), pair):
            (tmp_path / "clinic" / folder).mkdir(parents=True, exist_ok=True)
            write_image(tmp_path / "clinic" / folder / f"{name}.png", values)
    return "clinic"


def save_video(path, count):
    video = VideoWriter(path, 200, 150, 10)
    for _ in range(count):
        video.write(EXAMPLES["a_0"][0])
    video.close()


def test_fit_gives_pythons_style_a_report_and_a_sheet(surreal, clinic, tmp_path):
    options = "--group-by", "^.", "--keep-names", "--credit", "us", "--json"
    report = result_of(surreal("style", "fit", clinic, TABLE, *options))
    style, expected = sn.Style.load(tmp_path / "out/clinic.style"), sn.Style.fit(*zip(*EXAMPLES.values()), CLASSES)
    assert np.array_equal(*(sn.Stylizer(s, CLASSES)(*image()) for s in (style, expected)))
    assert report["groups"]["b"] == ["b_0", "b_1"] and report["credit"] == "us"
    assert report["classes"]["iris"]["pixels"] == sum((labels == 3).sum() for _, labels in EXAMPLES.values())
    assert 0 < report["classes"]["iris"]["error"] < 0.1
    assert read_image(tmp_path / report["sheet"]).shape[1] == 3 * (400 + GAP) + GAP
    assert result_of(surreal("style", "info", "out/clinic.style", "--json")).items() <= report.items()
    assert describe_style(style)["classes"] == report["classes"]
    with refused("--overwrite"):
        fit_style(clinic, classes=CLASSES, keep_names=True)


def test_only_a_callback_learns_which_surgery_is_whose(clinic, capfd):
    told = {}
    report = fit_style(clinic, classes=CLASSES, group_by="^(.)_", names="w,x,y,z", on_group=told.__setitem__)
    assert told == dict(zip("wxyz", "abcd")) and list(report["groups"]) == list("wxyz")
    assert "a_0" not in json.dumps(report) and capfd.readouterr() == ("", "")


def test_fit_without_masks_takes_frames_from_all_of_each_video(tmp_path):
    save_video(tmp_path / "one.mp4", 20)
    save_video(tmp_path / "two.mp4", 60)
    report = fit_style(["one.mp4", "two.mp4"], "both", rank="exact", keep_names=True)
    assert (report["classes"], report["rank"], report["style"]) == ({}, None, "both.style")
    assert report["groups"]["two"] == [f"two/{number:06d}" for number in range(1, 60, 3)]
    assert len(report["groups"]["one"]) == 20


@pytest.mark.parametrize(
    ("function", "source", "options", "says"),
    [
        (fit_style, "clinic", {"classes": {1: "skin"}}, "a_0.png has the unknown values"),
        (fit_style, "clinic", {"classes": CLASSES, "rank": "best"}, "rank must be .*, got 'best'"),
        (fit_style, "clinic", {"classes": CLASSES, "group_by": "("}, "regular expression"),
        (fit_style, "clinic", {"classes": CLASSES, "frames": 0}, "frames"),
        (fit_style, [], {}, "at least one input"),
        (describe_style, "cut.style", {}, "not a SurReal style"),
        (style_grid, "cataract", {"corners": ["case5013", "case5014"]}, "four"),
        (style_figures, "clinic", {"classes": CLASSES, "frames": 3}, "four frames with masks, got 3"),
        (stylize, "clinic", {"classes": CLASSES, "depth": 5}, "depth"),
        (stylize, "clinic", {"classes": CLASSES, "optics": "aperture=3"}, "--save depth"),
        (stylize, "clinic", {"classes": CLASSES, "overlay": True}, "no setting 'overlay'"),
    ],
)
def test_a_mistake_writes_nothing(clinic, tmp_path, function, source, options, says):
    (tmp_path / "cut.style").write_bytes((sn.style.storage.BUNDLED / "cataract.style").read_bytes()[:5000])
    with refused(says):
        function(source, **options)
    assert not list(tmp_path.glob("out/*"))


def test_stylize_gives_pythons_result_with_and_without_labels(surreal, clinic, tmp_path):
    frame, labels = EXAMPLES["d_1"]
    result_of(surreal("stylize", clinic, TABLE, "--alpha", "iris=0.5", "--weights", "case5013,skin=case5316", "--json"))
    stylizer = sn.Stylizer(
        "cataract", CLASSES, {"iris": 0.5}, weights={"case5013": 1, "skin": "case5316"}, backend="cpu"
    )
    assert np.array_equal(read_image(tmp_path / "out/clinic-stylized/stylized/000007.png"), stylizer(frame, labels))
    stylize("clinic/frames/d_1.png", backend="cpu")
    expected = sn.Stylizer("cataract", backend="cpu")(frame)
    assert np.array_equal(read_image(tmp_path / "out/d_1-stylized/stylized/000000.png"), expected)


def test_stylize_takes_a_strength_for_any_class_of_the_table_in_any_case(clinic, tmp_path):
    with pytest.warns(sn.SurrealWarning, match="no class for drape"):
        stylize(clinic, classes=[CLASSES, "skin=Drape"], alpha="IRIS=0.5,drape=0", backend="cpu")
    styled = {value: name for value, name in CLASSES.items() if name != "skin"}
    expected = sn.Stylizer("cataract", styled, {"iris": 0.5}, backend="cpu")(*EXAMPLES["d_1"])
    assert np.array_equal(read_image(tmp_path / "out/clinic-stylized/stylized/000007.png"), expected)
    with refused("nose"):
        stylize(clinic, classes=CLASSES, alpha={"nose": 0}, overwrite=True)


def test_stylize_interpolates_weights_through_a_video(tmp_path):
    save_video(tmp_path / "v.mp4", 11)
    stylize("v.mp4", weights="0: case5013; 1: case5316", smoothing=0)
    frames = list(ImageSequence("out/v-stylized"))
    given = next(iter(ImageSequence("v.mp4")))
    first, last = (sn.Stylizer("cataract", weights=name)(given.image) for name in ("case5013", "case5316"))
    nearness = [psnr(frame.image, last) - psnr(frame.image, first) for frame in frames]
    assert len(frames) == 11 and nearness == sorted(nearness) and nearness[0] < 0 < nearness[-1]


def test_stylize_with_the_paper_codec(encoder, clinic, tmp_path):
    fit_style(clinic, classes=CLASSES, codec="paper", frames=3, encoder=encoder)
    stylize("clinic/frames/a_0.png", masks="clinic/labels", classes=CLASSES, style="out/own.style", depth=5, alpha=0.6)
    expected = sn.Stylizer(tmp_path / "out/own.style", CLASSES, 0.6, 5)(*EXAMPLES["a_0"])
    assert psnr(read_image(tmp_path / "out/a_0-stylized/stylized/000000.png"), expected) > 35


def test_a_recording_is_restyled_without_simulating(tmp_path):
    settings = {"weights": sn.RandomBlend(period=0.1), "optics": {"grain": 2, "aperture": 30}, "restore": True}
    record("r", 5, ["raw", "labels", "depth", "stylized"], seed=4, stereo=22, **settings)
    stylize("r", "same", pictures=True)
    for name in ("stylized/000004.png", "stylized_right/000004.png"):
        assert np.array_equal(read_image(tmp_path / "r" / name), read_image(tmp_path / "same" / name))
    assert (tmp_path / "same/restored_right.mp4").exists()
    for change in ({"weights": "case5013"}, {"classes": {"/Lids": "pupil"}}, {"classes": ["/Lids=pupil"]}):
        stylize("r", "other", pictures=True, overwrite=True, **change)
        assert worst(*(read_image(tmp_path / name / "stylized/000004.png") for name in ("r", "other"))) > 10
    with refused("matches no label"):
        stylize("r", classes="/Nose=skin")
    for damaged in (b"frame,time\n0,0\n", b"\xff\xfe"):
        (tmp_path / "r/metrics.csv").write_bytes(damaged)
        with refused("restore it, or remove it"):
            stylize("r")
    with refused("not UTF-8"):
        print(Recording(tmp_path / "r")[0].time)
    record("plain", 1, [])
    with refused("--save raw,labels"):
        stylize("plain")


class Fog(Stage):
    def apply(self, view):
        assert view.camera.width == 160
        near = view.depth < np.median(view.depth)
        return np.where(near[..., None], view.stylized, view.stylized // 2)


class Invert(Stage):
    def apply(self, view):
        return 255 - view.stylized


def test_a_recording_with_a_users_stage_is_restyled_with_it_or_on_purpose_without(surreal):
    record("r", 2, ["raw", "labels", "depth", "stylized"], stages=[Fog()])
    record("bare", 2, ["stylized"])
    assert_one_line(surreal("stylize", "r"), "not given (Fog)")
    with refused(r"\(Fog\).* stages=\[\] to restyle without"):
        stylize("r", stages=[Invert()])
    for stages, like in (([Fog()], "r"), ([], "bare")):
        stylize("r", "again", stages=stages, pictures=True, overwrite=True)
        assert np.array_equal(read_image("again/stylized/000001.png"), Recording(like)[1].stylized)


def test_a_stage_that_was_added_in_mid_run_is_asked_for_too(tmp_path):
    record("r", 2, ["raw", "labels"])
    manifest = Recording("r").manifest | {"setting_changes": [{"frame": 1, "stages": ["Invert"]}]}
    (tmp_path / "r/manifest.json").write_text(json.dumps(manifest))
    with refused("Invert"):
        stylize("r")


def test_the_grid_finds_a_recordings_classes_among_those_of_its_own_styles(clinic):
    def createScene(root):
        root.addObject("OglModel", name="IrisRing", position=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles=[[0, 1, 2]])
        root.addObject("OglModel", name="Skin", position=[[1, 1, 0], [0, 1, 0], [1, 0, 0]], triangles=[[0, 1, 2]])

    fit_style(clinic, "other.style", classes=[CLASSES, "iris=ring"], frames=1)
    record("same", 1, ["raw", "labels"], createScene)
    record("other", 1, ["raw", "labels"], createScene, style="other.style")
    assert [Recording(name).labels[0].class_name for name in ("same", "other")] == ["iris", "ring"]
    grids = [read_image(style_grid("cataract", f"{name}.png", content=name)["grid"]) for name in ("same", "other")]
    assert np.array_equal(*grids)


def test_the_grids_corners_are_the_four_styles_and_its_middle_their_mean(surreal, clinic, tmp_path):
    content = "--content=clinic/frames/a_0.png", "--masks=clinic/labels", TABLE
    names = result_of(surreal("style", "grid", "cataract", *content, "--json"))["corners"]
    page = read_image(tmp_path / "out/grid.png")

    def cell(y, x):
        return cv2.resize(page[GAP + y * (300 + GAP + CAPTION) :, GAP + x * (400 + GAP) :][:300, :400], (200, 150))

    looks = [sn.Stylizer("cataract", CLASSES, weights=name)(*EXAMPLES["a_0"]) for name in names]
    for index, (y, x) in enumerate([(0, 0), (0, 4), (4, 0), (4, 4)]):
        assert np.argmax([psnr(cell(y, x), look) for look in looks]) == index
    assert cell(2, 2).mean((0, 1)) == pytest.approx(np.mean(looks, (0, 1, 2)), abs=2)


def test_figures(surreal, clinic, tmp_path):
    result_of(surreal("style", "figures", clinic, TABLE, "--codec=live", "--size=128x96", "--real-frames", "--json"))
    style_figures(clinic, "shared", classes=CLASSES, codec="live", size=(128, 96))
    errors = [float(row["covariance_error"]) for row in table(tmp_path / "out/figures/ranks.csv")]
    assert errors[0] > errors[1] and len(errors) == 3
    sizes = [[read_image(tmp_path / d / f"figure{n}.png").size for n in range(2, 7)] for d in ("out/figures", "shared")]
    assert [whole > part for whole, part in zip(*sizes)] == [False, True, False, True, False]


def test_a_recording_knows_its_style_and_its_clock(clinic, tmp_path):
    fit_style(clinic, ".", classes=CLASSES, keep_names=True)
    weights = sn.Keyframes({0: "a_0", 1: "d_1"})
    record("r", 1, ["raw", "labels", "stylized"], style="clinic.style", weights=weights, shrink=2)

    def restyled(**settings):
        stylize("r", "s", pictures=True, overwrite=True, style="clinic.style", **settings)
        return read_image(tmp_path / "s/stylized/000000.png")

    assert np.array_equal(restyled(), read_image(tmp_path / "r/stylized/000000.png"))
    (tmp_path / "r/metrics.csv").write_text("frame,time\n0,5.0\n")
    assert np.array_equal(restyled(), restyled(weights="d_1"))
    with refused("made with a style that is not bundled: name that or another with --style"):
        stylize("r")
    fit_style(clinic, "clinic.style", classes=CLASSES, frames=2, overwrite=True)
    assert np.array_equal(restyled(), restyled(weights=None))  # the old one's weights are dropped


@pytest.mark.parametrize(
    "weights",
    [[1, 0, 2], {"iris": None, "skin": [0, 1], "a": 2}, sn.Keyframes({0: [1, 0]}), sn.Keyframes({-1: None, 1e-7: [1]})],
)
def test_weights_are_read_as_they_are_written(weights):
    assert spelling.weights(spelling.format_weights(weights)) == weights


def test_weights_as_people_type_them():
    assert spelling.weights("iris=000007") == {"iris": {"000007": 1}}
    assert spelling.weights("random:by_class=False") == sn.RandomBlend(by_class=False)
