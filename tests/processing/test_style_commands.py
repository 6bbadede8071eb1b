"""surreal style and surreal stylize."""

import cv2
import numpy as np
import pytest
from commands import assert_one_line, result_of, table
from images import CLASSES, image, psnr, worst

import surreal_native as sn
from sofa_plugin import Recording
from sofa_plugin.config import text as spelling
from sofa_plugin.io.images import read_image, write_image
from sofa_plugin.io.video import VideoWriter
from sofa_plugin.processing.sequences import ImageSequence
from sofa_plugin.processing.sheets import CAPTION, GAP

TABLE = "--classes=" + ",".join(f"{value}={name}" for value, name in CLASSES.items())
EXAMPLES = {f"{surgery}_{n}": image(150, 200, 2 * i + n) for i, surgery in enumerate("abcd") for n in range(2)}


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
    assert_one_line(surreal("style", "fit", clinic, TABLE, *options), "--overwrite")


def test_fit_without_masks_takes_frames_from_all_of_each_video(surreal, tmp_path):
    save_video(tmp_path / "one.mp4", 20), save_video(tmp_path / "two.mp4", 60)
    report = result_of(
        surreal("style", "fit", "one.mp4", "two.mp4", "--rank=exact", "--out=both", "--keep-names", "--json")
    )
    assert (report["classes"], report["rank"], report["style"]) == ({}, None, "both.style")
    assert report["groups"]["two"] == [f"two/{number:06d}" for number in range(1, 60, 3)]
    assert len(report["groups"]["one"]) == 20


def test_a_mistake_writes_nothing(surreal, clinic, tmp_path):
    (tmp_path / "cut.style").write_bytes((sn.style.storage.BUNDLED / "cataract.style").read_bytes()[:5000])
    for arguments, says in [
        (("style", "fit", clinic, "--classes", "1=skin"), "a_0.png has the unknown values"),
        (("style", "fit", clinic, TABLE, "--rank", "best"), "rank is"),
        (("style", "info", "cut.style"), "not a SurReal style"),
        (("style", "grid", "cataract", "--corners", "case5013,case5014"), "four"),
        (("stylize", clinic, TABLE, "--depth", "5"), "depth"),
        (("stylize", clinic, TABLE, "--optics", "aperture=3"), "--save depth"),
    ]:
        assert_one_line(surreal(*arguments), says)
    assert not list(tmp_path.glob("out/*"))


def test_stylize_gives_pythons_result_with_and_without_labels(surreal, clinic, tmp_path):
    frame, labels = EXAMPLES["d_1"]
    result_of(surreal("stylize", clinic, TABLE, "--alpha", "iris=0.5", "--weights", "case5013,skin=case5316", "--json"))
    stylizer = sn.Stylizer(
        "cataract", CLASSES, {"iris": 0.5}, weights={"case5013": 1, "skin": "case5316"}, backend="cpu"
    )
    assert np.array_equal(read_image(tmp_path / "out/clinic-stylized/stylized/000007.png"), stylizer(frame, labels))
    done = surreal("stylize", "clinic/frames/d_1.png")
    assert (done.returncode, done.stderr) == (0, "")
    expected = sn.Stylizer("cataract", backend="cpu")(frame)
    assert np.array_equal(read_image(tmp_path / "out/d_1-stylized/stylized/000000.png"), expected)


def test_stylize_takes_a_strength_for_any_class_of_the_table_in_any_case(surreal, clinic, tmp_path):
    done = surreal("stylize", clinic, TABLE, "--classes=skin=Drape", "--alpha=IRIS=0.5,drape=0")
    assert done.returncode == 0, done.stderr
    styled = {value: name for value, name in CLASSES.items() if name != "skin"}
    expected = sn.Stylizer("cataract", styled, {"iris": 0.5}, backend="cpu")(*EXAMPLES["d_1"])
    assert np.array_equal(read_image(tmp_path / "out/clinic-stylized/stylized/000007.png"), expected)
    assert_one_line(surreal("stylize", clinic, TABLE, "--alpha=nose=0", "--overwrite"), "nose")


def test_stylize_glides_through_a_video(surreal, tmp_path):
    save_video(tmp_path / "v.mp4", 11)
    result_of(surreal("stylize", "v.mp4", "--weights", "0: case5013; 1: case5316", "--smoothing", "0", "--json"))
    shots, given = (
        list(ImageSequence(tmp_path / "out/v-stylized/stylized.mp4")),
        next(iter(ImageSequence(tmp_path / "v.mp4"))),
    )
    first, last = (sn.Stylizer("cataract", weights=name)(given.image) for name in ("case5013", "case5316"))
    nearness = [psnr(shot.image, last) - psnr(shot.image, first) for shot in shots]
    assert len(shots) == 11 and nearness == sorted(nearness) and nearness[0] < 0 < nearness[-1]


def test_stylize_with_the_paper_codec(surreal, encoder, clinic, tmp_path):
    result_of(surreal("style", "fit", clinic, TABLE, "--codec=paper", "--frames=3", f"--encoder={encoder}", "--json"))
    picked = "clinic/frames/a_0.png", "--masks=clinic/labels", TABLE
    result_of(surreal("stylize", *picked, "--style=out/own.style", "--depth=5", "--alpha=0.6", "--json"))
    expected = sn.Stylizer(tmp_path / "out/own.style", CLASSES, 0.6, 5)(*EXAMPLES["a_0"])
    assert psnr(read_image(tmp_path / "out/a_0-stylized/stylized/000000.png"), expected) > 35


def test_a_recording_is_restyled_without_simulating(surreal, tmp_path):
    look = "--weights=random:period=0.1", "--optics=grain=2,aperture=30", "--seed=4", "--restore", "--stereo=22"
    result_of(
        surreal("record", "--size=160x90", "--frames=5", "--save=raw,labels,depth,stylized", *look, "--out=r", "--json")
    )
    done = surreal("stylize", "r", "--pictures", "--out=same")
    assert (done.returncode, done.stderr) == (0, "")
    for name in ("stylized/000004.png", "stylized_right/000004.png"):
        assert np.array_equal(read_image(tmp_path / "r" / name), read_image(tmp_path / "same" / name))
    assert (tmp_path / "same/restored_right.mp4").exists()
    result_of(surreal("stylize", "r", "--weights=case5013", "--pictures", "--out=other", "--json"))
    assert worst(*(read_image(tmp_path / name / "stylized/000004.png") for name in ("r", "other"))) > 10
    result_of(surreal("stylize", "r", "--classes=/Lids=pupil", "--pictures", "--out=lids", "--json"))
    assert worst(*(read_image(tmp_path / name / "stylized/000004.png") for name in ("r", "lids"))) > 10
    assert_one_line(surreal("stylize", "r", "--classes=/Nose=skin"), "matches no label")
    for damaged in (b"frame,time\n0,0\n", b"\xff\xfe"):
        (tmp_path / "r/metrics.csv").write_bytes(damaged)
        assert_one_line(surreal("stylize", "r"), "restore it, or remove it")
    with pytest.raises(sn.InputError, match="not UTF-8"):
        print(Recording(tmp_path / "r")[0].time)
    result_of(surreal("record", "--size=160x90", "--frames=1", "--out=plain", "--json"))
    assert_one_line(surreal("stylize", "plain"), "--save raw,labels")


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
    arguments = "style", "figures", clinic, TABLE, "--codec=live", "--size=128x96", "--json"
    result_of(surreal(*arguments, "--real-frames")), result_of(surreal(*arguments, "--out=shared"))
    errors = [float(row["covariance_error"]) for row in table(tmp_path / "out/figures/ranks.csv")]
    assert errors[0] > errors[1] and len(errors) == 3
    sizes = [[read_image(tmp_path / d / f"figure{n}.png").size for n in range(2, 7)] for d in ("out/figures", "shared")]
    assert [whole > part for whole, part in zip(*sizes)] == [False, True, False, True, False]


def test_a_recording_knows_its_style_and_its_clock(surreal, clinic, tmp_path):
    result_of(surreal("style", "fit", clinic, TABLE, "--out=.", "--keep-names", "--json"))
    look = "--style=clinic.style", "--weights=0: a_0, 1: d_1", "--shrink=2", "--save=raw,labels,stylized"
    result_of(surreal("record", "--size=160x90", "--frames=1", *look, "--out=r", "--json"))

    def restyled(*options):
        result_of(surreal("stylize", "r", "--pictures", "--out=s", "--overwrite", look[0], *options, "--json"))
        return read_image(tmp_path / "s/stylized/000000.png")

    assert np.array_equal(restyled(), read_image(tmp_path / "r/stylized/000000.png"))
    (tmp_path / "r/metrics.csv").write_text("frame,time\n0,5.0\n")
    assert np.array_equal(restyled(), restyled("--weights=d_1"))
    assert_one_line(surreal("stylize", "r"), "made with a style that is not bundled: name that or another with --style")
    result_of(surreal("style", "fit", clinic, TABLE, "--frames=2", "--out=clinic.style", "--overwrite", "--json"))
    assert np.array_equal(restyled(), restyled("--weights="))  # the old one's weights are dropped


@pytest.mark.parametrize(
    "weights",
    [[1, 0, 2], {"iris": None, "skin": [0, 1], "a": 2}, sn.Keyframes({0: [1, 0]}), sn.Keyframes({-1: None, 1e-7: [1]})],
)
def test_weights_are_read_as_they_are_written(weights):
    assert spelling.weights(spelling.format_weights(weights)) == weights


def test_weights_as_people_type_them():
    assert spelling.weights("iris=000007") == {"iris": {"000007": 1}}
    assert spelling.weights("random:by_class=False") == sn.RandomBlend(by_class=False)
