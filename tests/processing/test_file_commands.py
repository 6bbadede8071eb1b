"""score_visibility, restore, match_stereo and doctor: from Python, and each once as a command."""

from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import trimesh
from commands import assert_one_line, manifest_of, result_of, table
from images import image

import surreal_native as sn
from sofa_plugin import Recording, Simulation, doctor, match_stereo, restore, score_visibility
from sofa_plugin.io.video import VideoWriter

DIM = image(90, 120)[0] // 3


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refused(says):
    return pytest.raises(sn.InputError, match=says)


def save(path, frame=DIM):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), frame[..., ::-1] if frame.shape[2:] == (3,) else frame)[1])


def read(path):
    values = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    return values[..., ::-1] if values.ndim == 3 else values


def save_video(path, frames, times):
    video = VideoWriter(path, *frames[0].shape[1::-1], 10)
    for frame, time in zip(frames, times):
        video.write(frame, time)
    video.close()


def test_a_folder_is_scored_in_natural_order_however_its_images_were_saved(surreal, tmp_path):
    folder = tmp_path / "my frames é"
    save(folder / "shot 10.PNG", np.dstack([DIM[..., ::-1], np.full(DIM.shape[:2], 255, np.uint8)]))
    save(folder / "shot 2.tif", DIM.astype(np.uint16) * 257)
    save(folder / "=1+1.bmp")
    for stray in ("._shot 2.tif", "notes.txt"):
        (folder / stray).write_text("not an image")
    result = result_of(surreal("visibility", folder, "--out", "scores", "--keep-names", "--json"))
    assert result["visibility"] == pytest.approx(vars(sn.visibility(DIM)))
    assert [row["name"] for row in table(tmp_path / "scores/metrics.csv")] == ["'=1+1", "shot 2", "shot 10"]
    assert read(tmp_path / "scores/visibility.png").std() > 0


def test_an_image_is_restored(surreal, tmp_path):
    save(tmp_path / "dim.png")
    assert "restored" in surreal("restore", "dim.png").stdout
    folder = tmp_path / "out" / "dim-restored"
    assert np.array_equal(read(folder / "restored/000000.png"), sn.restore(DIM))
    assert np.array_equal(read(folder / "before_after.png"), np.hstack([DIM, sn.restore(DIM)]))
    (row,) = table(folder / "metrics.csv")
    assert float(row["restored_visibility"]) > float(row["visibility"])


@pytest.mark.parametrize(("options", "smoothing"), [({}, 0), ({"smoothing": 0.9}, 0.9)])
def test_numbered_images_are_restored_as_a_video_only_if_asked(tmp_path, options, smoothing):
    names, frames, restorer = "12", [DIM + 4, DIM], sn.Restorer(smoothing)
    for name, frame in zip(names, frames):
        save(tmp_path / "in" / f"{name}.png", frame)
    restore("in", "result", keep_names=True, **options)
    for name, frame in zip(names, frames):
        assert np.array_equal(read(tmp_path / "result/restored" / f"{name}.png"), restorer(frame))


def test_a_video_is_restored_and_keeps_its_timing(tmp_path):
    times = [0, 0.1, 0.5, 0.6]
    save_video(tmp_path / "dim.mp4", [DIM] * 4, times)
    assert restore("dim.mp4", "result")["frames"] == 4
    with av.open(tmp_path / "result/restored.mp4") as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert frames[-1].to_ndarray(format="rgb24").mean() == pytest.approx(sn.restore(DIM).mean(), abs=3)
    assert [float(row["time"]) for row in table(tmp_path / "result/metrics.csv")] == pytest.approx(times)


def test_an_avi_keeps_its_order_and_shape_and_is_reported_when_cut_off(tmp_path):
    with av.open(tmp_path / "old.avi", "w") as container:
        stream = container.add_stream("libx264", 25, {"bf": "3"})
        stream.codec_context.width, stream.codec_context.height = 120, 90
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        for frame in [*(av.VideoFrame.from_ndarray(np.roll(DIM, 3 * i, 1), "rgb24") for i in range(50)), None]:
            container.mux(stream.encode(frame))
    restore("old.avi", "result")
    with av.open(tmp_path / "result/restored.mp4") as video:
        assert video.streams.video[0].sample_aspect_ratio == Fraction(4, 3)
        assert [frame.time for frame in video.decode(video=0)] == pytest.approx(np.arange(50) / 25)
    whole = (tmp_path / "old.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(whole[: whole.rindex(b"00dc", 0, len(whole) * 3 // 4)])
    with pytest.warns(sn.SurrealWarning, match="cut off"):
        score_visibility("cut.avi")


def test_a_video_in_an_unknown_codec(tmp_path):
    with closing(VideoWriter(path := tmp_path / "odd.mp4", 120, 90, 30)) as video:
        video.write(DIM)
    path.write_bytes(path.read_bytes().replace(b"avc1", b"zzzz"))
    with refused("codec"):
        score_visibility("odd.mp4")


def test_results_replace_only_earlier_results_and_only_when_whole(tmp_path):
    for name in "ab":
        save(tmp_path / "in" / f"{name}.png")
    restore("in", "result", keep_names=True)
    save(tmp_path / "result/restored/mine.png")
    with refused("--overwrite"):
        restore("in", "result")
    with refused("replace the input"):
        restore("result/restored", "result", overwrite=True)
    with refused("mix with"):
        restore("in", "in")
    with refused("results of surreal restore"):
        score_visibility("in", "result", overwrite=True)
    (tmp_path / "in/b.png").write_text("broken")
    with refused("b.png"):
        restore("in", "result", keep_names=True, overwrite=True)
    assert {path.name for path in (tmp_path / "result/restored").iterdir()} == {"a.png", "b.png", "mine.png"}
    (tmp_path / "in/b.png").unlink()
    restore("in", "result", keep_names=True, overwrite=True)
    assert {path.name for path in (tmp_path / "result/restored").iterdir()} == {"a.png", "mine.png"}
    assert not list((tmp_path / "result").glob(".*"))


def test_a_pair_of_images_gives_disparity_depth_and_a_surface(surreal, tmp_path):
    left = image(90, 120, texture=60)[0]
    right = np.roll(left, -5, 1)
    save(tmp_path / "l.png", left)
    save(tmp_path / "r.png", right)
    options = ["--max-disparity=9", "--min-disparity=-2", "--focal=100", "--baseline=2", "--out=result", "--json"]
    match = sn.match_stereo(left, right, 9, -2)
    assert result_of(surreal("stereo", "l.png", "r.png", *options))["density"] == match.density
    assert np.array_equal(read(tmp_path / "result/disparity/000000.tiff"), match.disparity)
    assert np.median(read(tmp_path / "result/depth/000000.tiff")) == pytest.approx(40, rel=0.01)
    assert np.median(trimesh.load(tmp_path / "result/surface.ply").vertices, 0) == pytest.approx([0, 0, 40], abs=0.5)


def test_a_stereo_recording_holds_both_views_and_can_be_matched_and_scored(surreal, tmp_path):
    stages = ["--stereo=22", "--restore", "--degrade=light=0.5", "--optics=blur=0.5", "--optics=gain.pupil=1.2"]
    save_all = ("--save", "stylized,restored,labels,depth,disparity,occlusion")
    result_of(surreal("record", "--size", "641x361", "--frames", 2, "--out", "run", *stages, *save_all, "--json"))
    settings = {"restore": True, "degrade": {"light": 0.5}, "optics": {"blur": 0.5, "gain": {"pupil": 1.2}}}
    with Simulation("cataract", (641, 361), stereo=22, **settings) as simulation:
        frame = list(simulation.frames(2))[1]
    folder = tmp_path / "run"
    expected = {
        "restored/000001.png": frame.restored,
        "stylized_right/000001.png": frame.right.stylized,
        "depth_right/000001.tiff": frame.right.depth,
        "disparity/000001.tiff": frame.disparity,
        "occlusion/000001.png": frame.occlusion * 255,
    }
    for name, values in expected.items():
        assert np.array_equal(read(folder / name), values), name
    assert len(list(folder.glob("*.mp4"))) == 4
    manifest = manifest_of(folder)
    assert manifest["settings"]["optics"]["gain"] == {"pupil": 1.2}
    assert (manifest["stereo"]["baseline"], manifest["stereo"]["focus"]) == (22, 190)
    principal = [float(table(folder / f"{name}.csv")[1]["cx"]) for name in ("cameras", "cameras_right")]
    assert principal == [frame.camera.matrix[0, 2], manifest["stereo"]["right_camera"]["matrix"][0][2]]
    assert float(table(folder / "metrics.csv")[1]["restored_visibility"]) == pytest.approx(
        frame.restored_visibility.score, abs=1e-6
    )

    match_stereo("run", out="matched", restore=True)
    assert np.median(abs(read(tmp_path / "matched/depth/000001.tiff") - frame.depth)) < 0.25  # millimetres
    scores = score_visibility("run", "scores", by_class=True)
    assert len(scores["classes"]) == 6 and len(table(tmp_path / "scores/classes.csv")) == 12
    with refused("is a recording"):
        restore("run", "run", overwrite=True)


@pytest.mark.parametrize(
    ("function", "inputs", "options", "says"),
    [
        (score_visibility, "gone.png", {}, "no file or folder"),
        (restore, "deep.png", {}, "white is 65535"),
        (restore, "float.tif", {}, "8 or 16 bits"),
        (score_visibility, "empty", {}, "holds no image"),
        (restore, "notes.txt", {}, "not an image or a video"),
        (score_visibility, "one", {"by_class": True}, "--save labels"),
        (restore, "one", {"smoothing": 2}, "smoothing"),
        (match_stereo, "one", {}, "right view"),
        (match_stereo, "one one", {}, "are both"),
        (match_stereo, "two three", {"max_disparity": 4}, "only one has b"),
        (match_stereo, "one", {"layout": "diagonal"}, "side-by-side"),
        (match_stereo, "one two", {"max_disparity": 4}, "same number"),
        (match_stereo, "one/a.png two/b.png", {"max_disparity": 4}, "differ in size"),
        (match_stereo, "one/a.png two/a.png", {"max_disparity": 4, "focal": 9}, "--baseline"),
        (match_stereo, "one/a.png two/a.png", {"max_disparity": 4000, "min_disparity": 0}, "at most"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(tmp_path, function, inputs, options, says):
    for name, frame in (
        ("one/a.png", DIM),
        ("two/a.png", DIM),
        ("two/b.png", DIM[:50]),
        ("three/a.png", DIM),
        ("three/c.png", DIM),
        ("deep.png", DIM.astype(np.uint16) * 16),
        ("float.tif", DIM.astype(np.float32)),
    ):
        save(tmp_path / name, frame)
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("no image")
    with refused(says):
        function(*inputs.split(), out="result", **options)
    assert not (tmp_path / "result").exists()


def test_a_recording_of_format_version_1_opens():
    folder = Path(__file__).parents[1] / "data" / "version1.recording"
    recorded = np.mean([float(row["visibility"]) for row in table(folder / "metrics.csv")])
    scores = score_visibility(folder, by_class=True)
    assert (scores["frames"], len(scores["classes"])) == (2, 6)
    stored = score_visibility(folder)
    assert (scores["score"], stored["score"]) == ("surreal", "luo2018")
    assert stored["visibility"]["score"] == pytest.approx(recorded, abs=1e-5)
    assert isinstance(Recording(folder)[0].visibility, sn.LuoVisibility)
    assert match_stereo(folder)["depth"]


def test_a_function_prints_nothing_tells_its_progress_and_returns_what_the_command_prints(surreal, tmp_path, capfd):
    save_video(tmp_path / "dim.mp4", [DIM] * 3, [0, 0.1, 0.2])
    seen = []

    def progress(items, title, total):
        for item in items:
            seen.append(title)
            yield item

    result = restore(Path("dim.mp4"), smoothing=0.5, progress=progress)
    assert seen == ["restoring"] * 3 and capfd.readouterr() == ("", "")
    assert result == result_of(surreal("restore", "dim.mp4", "--smoothing=0.5", "--overwrite", "--json"))
    assert_one_line(surreal("restore", "dim.mp4"), "--overwrite")


def test_doctor_returns_what_the_command_prints(surreal):
    result = doctor()
    assert result["ok"] and result["checks"]["test frame"]["present"]
    assert result["checks"]["SOFA"] == result_of(surreal("doctor", "--json"))["checks"]["SOFA"]
    assert result["backends"] == list(sn.backends())
