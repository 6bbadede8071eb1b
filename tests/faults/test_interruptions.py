"""A recording that is cut short keeps what it had."""

import itertools
import json
import signal
import subprocess
import sys

import av
import numpy as np
import pytest
from commands import assert_one_line, manifest_of, python, table, wait_for
from stage import add_square, simulate

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Recorder, Recording
from sofa_plugin.io.images import read_image
from sofa_plugin.learning.data import RecordedFrames
from sofa_plugin.scenes import cataract

pytestmark = pytest.mark.slow

RECORD = [sys.executable, "-m", "sofa_plugin", "record", "--size", "160x90", "--fps", "10", "--save", "labels,raw"]


def assert_whole_but_unfinished(folder, lost_from_video):
    recording = Recording(folder)
    assert not recording.manifest["finished"] and len(recording) > 10
    assert len(recording) >= len(list(folder.glob("labels/*.png"))) - 1
    for index, frame in enumerate(recording):
        assert frame.time == pytest.approx(index / 10, abs=1e-5) and frame.labels.max() == 22
        assert frame.raw.any() and frame.phase and frame.camera.width == 160
    with av.open(folder / "stylized.mp4") as video:
        played = sum(1 for _ in video.decode())
    assert played >= max(len(recording) - lost_from_video, 1)
    frames = RecordedFrames(folder)
    assert len(frames) == min(played, len(recording)) and frames[-1]["image"].any()
    return recording


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_in_mid_recording(number, surreal, tmp_path):
    folder = tmp_path / "take"
    with subprocess.Popen([*RECORD, "--frames", "9999", "--out", folder], stderr=subprocess.PIPE, text=True) as run:
        wait_for((folder / "labels/000001.png").exists)
        assert_one_line(surreal("record", "square.scn", "--out", folder, "--overwrite"), "another run is writing")
        wait_for((folder / "labels/000045.png").exists)
        run.send_signal(number)
        assert "Traceback" not in run.stderr.read()
    recording = assert_whole_but_unfinished(
        folder, 0 if number == signal.SIGINT else 22
    )  # a fragment, and the encoder's
    if number == signal.SIGINT:
        assert (run.returncode, recording.manifest["frames"]) == (130, len(recording))
    assert json.loads(surreal("visibility", folder, "--json").stdout)["frames"] > 10
    assert surreal("record", "square.scn", "--frames", 1, "--out", folder, "--overwrite").returncode == 0
    assert not [*folder.glob("**/.*"), *folder.glob("*/*")]


@pytest.mark.parametrize("kilobytes", [1400, *(pytest.param(x, marks=pytest.mark.long) for x in (1528, 1660))])
def test_a_full_disk(own_mounts, tmp_path, kilobytes):
    (tmp_path / "disk").mkdir()
    script = f'mount -t tmpfs -o size={kilobytes}k none disk && "$@"; status=$?; cp -r disk/take take; exit $status'
    done = subprocess.run(
        [*own_mounts, script, "sh", *RECORD, "--out", "disk/take"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1 and "No space left" in done.stderr.splitlines()[-1] and "Traceback" not in done.stderr
    assert_whole_but_unfinished(tmp_path / "take", 22)


def test_a_disk_that_fills_with_the_very_last_fragment_is_noticed(own_mounts, tmp_path):
    code = """
import numpy as np, pathlib
from sofa_plugin.io.video import VideoReader, VideoWriter
video = VideoWriter(path := pathlib.Path("a.mp4"), 64, 64, 10)
for image in np.random.default_rng(0).integers(0, 256, (14, 64, 64, 3), np.uint8):
    video.write(image)
try:
    video.close()
except OSError as error:
    print(error.errno, len(VideoReader(path)))"""
    script = f'mount -t tmpfs -o size=40k none {tmp_path} && cd {tmp_path} && "$@"'
    assert python(code, before=[*own_mounts, script, "sh"]).startswith("28 1")


def test_a_frame_may_be_drawn_on_once_it_is_handed_over(tmp_path):
    with simulate(add_square) as simulation, Recorder(simulation, tmp_path, ["raw"]) as recorder:
        for frame in simulation.frames(9):
            recorder.write(frame)
            frame.raw[..., 2] = 99
    assert not any(frame.raw[..., 2].any() for frame in Recording(tmp_path))
    assert not read_image(tmp_path / "preview.png")[:, :160, 2].any()


@pytest.mark.parametrize("failing", [2, 4])
def test_looking_ahead_gives_the_frames_before_an_error_and_then_that(failing):
    class Failing(sofa_plugin.Stage):
        def apply(self, view):
            return view.stylized if next(count) != failing else sn.restore(None)

    with simulate(add_square, lookahead=True, stages=[Failing()]) as simulation:
        attachment, count, times = simulation.attachment, itertools.count(), []
        sofa_plugin.on_step(simulation.root, lambda time: setattr(attachment.controller.alpha, "value", str(time)))
        with pytest.raises(sn.InputError, match="a frame must be"):
            times.extend(frame.time for frame in simulation.frames_ahead(5))
    assert times == pytest.approx([0, 0.03, 0.07, 0.1][:failing])


def test_looking_ahead_can_be_left_half_way(tmp_path):
    with sofa_plugin.Simulation("cataract", (32, 32), fps=2) as simulation:
        first = simulation.frames_ahead(9)
        with Recorder(simulation, tmp_path) as recorder:
            for frame in itertools.islice(first, 3):
                recorder.write(frame)
        assert np.array_equal(simulation.draw().stylized, simulation.read_viewport())
        second = simulation.frames_ahead(4)
        next(second)
        first.close()
        assert len(list(second)) == 3
    assert json.loads((tmp_path / "score.json").read_text())["phases"][0]["seconds"] == pytest.approx(1)


def test_a_recording_outlives_the_main_thread_and_a_forked_child(tmp_path):
    code = """
import multiprocessing, threading, time
from stage import add_square, simulate
def record():
    with simulate(add_square, record=True, out="live") as simulation:
        list(simulation.frames(3))
        (child := multiprocessing.get_context("fork").Process(target=time.sleep, args=[60])).start()
        time.sleep(0.2), child.terminate(), child.join(10)
        print(child.exitcode, len(list(simulation.frames(3))))
record()
threading.Thread(target=lambda: threading.main_thread().join() or record()).start()"""
    assert python(code, cwd=tmp_path, timeout=40).split() == ["-15", "3"] * 2
    assert [len(Recording(take)) for take in (tmp_path / "live").iterdir()] == [6, 6]


@pytest.mark.parametrize("stereo", [None, 20])
def test_looking_ahead_changes_no_frame_and_no_file(stereo, tmp_path):
    def createScene(root):
        cataract.createScene(root)
        attachment = sofa_plugin.attach(root, restore=True)

        def react(time):
            if 0.09 < time < 0.15 or time > 0.22:
                attachment.change(alpha=attachment.frame.time)

        sofa_plugin.on_step(root, react)

    for name in ("frames", "frames_ahead"):
        with (
            sofa_plugin.Simulation(createScene, (160, 90), stereo=stereo) as simulation,
            Recorder(simulation, tmp_path / name, ["stylized", "restored"]) as recorder,
        ):
            for frame in getattr(simulation, name)(9):
                recorder.write(frame)
    files = [
        {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")} for folder in tmp_path.iterdir()
    ]
    assert files[0] == files[1] and [x["frame"] for x in manifest_of(tmp_path / name)["setting_changes"]] == [4, 5, 8]


def test_a_scene_that_diverges_keeps_the_frames_before(tmp_path):
    def build(root):
        add_square(root)
        root.findData("dt").value = 1 / 30
        position = root.addChild("Body").addObject("MechanicalObject", position=[[0, 0, 0]]).findData("position")
        sofa_plugin.on_step(root, lambda time: setattr(position, "value", [[np.nan if time > 0.09 else 0, 0, 0]]))

    with (
        pytest.raises(sofa_plugin.SceneError, match=r"/Body/.* has diverged"),
        simulate(build, lookahead=True) as simulation,
        Recorder(simulation, tmp_path) as recorder,
    ):
        for frame in simulation.frames_ahead(9):
            recorder.write(frame)
    assert (manifest_of(tmp_path)["finished"], len(Recording(tmp_path))) == (False, 4)


@pytest.mark.parametrize("size", [(1, 1), (2, 7), (33, 17), (51, 3)])
def test_a_video_of_any_size(size, tmp_path):
    with (
        simulate(lambda root: add_square(root, half=90), size) as simulation,
        Recorder(simulation, tmp_path) as recorder,
    ):
        recorder.write(frame := simulation.draw())
    assert abs(Recording(tmp_path)[0].stylized.astype(int) - frame.stylized).mean() < 6


def test_a_scenes_names_stay_text_in_the_tables(tmp_path):
    class Procedure:
        phase, instruments = '=1+1,"x"', {"@hand": sofa_plugin.Instrument("'-é\n", (0, 0, -1), (0, 0, 0, 1), True)}
        hint, score_sheet = "", dict

    with simulate(add_square) as simulation:
        simulation.attachment.procedure = Procedure()
        with Recorder(simulation, tmp_path) as recorder:
            recorder.write(simulation.draw())
    (row,), frame = table(tmp_path / "instruments.csv"), Recording(tmp_path)[0]
    assert [row[name][0] for name in ("phase", "hand", "instrument")] == ["'"] * 3 and row["z"] == "-1"
    assert (frame.phase, frame.instruments) == (Procedure.phase, Procedure.instruments)
