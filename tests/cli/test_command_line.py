import json
from importlib.util import find_spec

import av
import cv2
import numpy as np
import pytest
from commands import SQUARE, assert_one_line, manifest_of, table
from images import psnr
from stage import add_square, simulate

import surreal_native as sn
from sofa_plugin import Recorder, Simulation


def test_a_recording_holds_what_the_simulation_gives(surreal, tmp_path):
    options = ["--frames", 5, "--fps", 10, "--size", "321x181", "--seed", 2, "--set", "pupil=6.5", "--json"]
    done = surreal("record", "--out", "my run é", "--save", "raw,stylized,labels,depth", *options)
    assert done.returncode == 0 and json.loads(done.stdout)["frames"] == 5
    with Simulation("cataract", (321, 181), 2, fps=10, arguments={"pupil": 6.5}) as simulation:
        frames = list(simulation.frames(5))

    folder = tmp_path / "my run é"
    manifest = manifest_of(folder)
    assert [manifest[key] for key in ("version", "finished", "frames", "seed", "units")] == [1, True, 5, 2, "mm"]
    assert {"id": 20, "name": "/Eye/Iris/model", "class": "iris"} in manifest["labels"]
    assert manifest["camera"]["matrix"] == frames[0].camera.matrix.tolist()
    metrics, cameras = table(folder / "metrics.csv"), table(folder / "cameras.csv")
    with av.open(folder / "stylized.mp4") as video:
        assert video.streams.video[0].codec_context.name == "h264"
        decoded = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in video.decode(video=0)]
    assert len(metrics) == len(cameras) == len(decoded) == 5
    assert b"moof" in (folder / "stylized.mp4").read_bytes()
    for index, frame in enumerate(frames):
        for stream in ("raw", "stylized", "labels", "depth"):
            path = folder / stream / f"{index:06d}.{'tiff' if stream == 'depth' else 'png'}"
            saved = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
            assert saved.dtype == getattr(frame, stream).dtype
            assert np.array_equal(saved[..., ::-1] if saved.ndim == 3 else saved, getattr(frame, stream))
        time, shown = decoded[index]
        assert time == pytest.approx(frame.time) and shown.shape == (182, 322, 3)
        assert psnr(shown[:181, :321], frame.stylized) > 32
        assert float(metrics[index]["visibility"]) == pytest.approx(frame.visibility.score, abs=1e-6)
        assert float(cameras[index]["m23"]) == frame.camera.world_to_camera[2, 3]
    assert cv2.imread(str(folder / "preview.png")).shape == (181, 3 * 321, 3)


def test_the_video_keeps_colours(tmp_path):
    with simulate(lambda root: add_square(root, half=9, colour=(200, 40, 90)), alpha=0) as simulation:
        with Recorder(simulation, tmp_path) as recorder:
            recorder.write(next(simulation.frames(1)))
        assert recorder.count == 1
    with av.open(tmp_path / "stylized.mp4") as video:
        assert next(video.decode(video=0)).to_ndarray(format="rgb24")[60, 80] == pytest.approx([200, 40, 90], abs=3)


def test_nothing_is_overwritten_unasked_and_only_the_recording_when_asked(surreal, tmp_path):
    record, folder = ("record", "square.scn", "--size", "32x32"), tmp_path / "out" / "square"
    assert surreal(*record, "--frames", 3, "--save", "raw,depth").returncode == 0
    (folder / "raw" / "notes.png").write_text("mine")
    assert_one_line(surreal(*record), "--overwrite")
    assert_one_line(surreal(*record, "--overwrite", "--classes", "/Typo=iris"), "/Typo")
    assert "left as it was" in surreal(*record, "--overwrite", "--camera", "0,0,5,0,0,9").stderr
    assert manifest_of(folder)["frames"] == 3
    (folder / "labels").mkdir()
    (folder / "labels" / "000001.png").write_text("mine too")
    assert surreal(*record, "--frames", 1, "--save", "raw", "--overwrite").returncode == 0
    left = {str(path.relative_to(folder)) for path in folder.rglob("*")}
    assert left == {"manifest.json", "stylized.mp4", "metrics.csv", "cameras.csv", "preview.png"} | {
        "raw",
        "raw/000000.png",
        "raw/notes.png",
        "labels",
        "labels/000001.png",
    }


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("cut.scn", "<Node><OglModel", "cut.scn"),
        ("empty.scn", "", "empty.scn"),
        ("page.scn", "<html/>", "<Node>"),
        ("unknown.scn", "<Node><Wobble/></Node>", "Wobble"),
        ("mesh.scn", '<Node><MeshOBJLoader filename="mesh/gone.obj"/></Node>', "mesh/gone.obj"),
        ("bare.scn", "<Node><MechanicalObject/></Node>", "OglModel"),
        ("index.scn", f"<Node>{SQUARE.replace('0 2 3', '0 2 2000000000')}</Node>", "use number 2000000000"),
        ("self.scn", '<Node><include href="self.scn"/></Node>', "SOFA crashed on self.scn"),
        ("exits.py", "import sys\nsys.exit(0)\n", "line 2: SystemExit"),
        ("syntax.py", "def createScene(root)\n", "line 1"),
        ("raises.py", "def createScene(root):\n    root.addObject('Wobble')\n", "line 2"),
        ("nothing.py", "x = 1\n", "createScene"),
        ("notes.txt", "", ".scn"),
    ],
)
def test_a_broken_scene_gets_one_line(surreal, tmp_path, name, text, says):
    (tmp_path / name).write_text(text)
    assert_one_line(surreal("record", name, "--out", "result"), says)
    assert not (tmp_path / "result").exists()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--style", "gone.style"], "no style 'gone.style'"),
        (["--style", "square.scn"], "not a SurReal style"),
        (["--out", "square.scn/inside"], "cannot write"),
        (["--out", "square.scn"], "it is a file"),
        (["--size", "big"], "1280x720"),
        (["--size", "0x10"], "pixels a side"),
        (["--frames", "0"], "from 1 up"),
        (["--fps", "nan"], "fps"),
        (["--save", "albedo"], "stylized, depth, raw, restored, labels"),
        (["--save", "disparity"], "--stereo"),
        (["--save", "restored"], "--restore"),
        (["--optics", "blur"], "NAME=VALUE"),
        (["--degrade", "dim=0.5"], "light, uneven"),
        (["--data", "gone"], "no data folder"),
        (["--set", "pupil=6"], "XML"),
        (["--camera", "1,2,3"], "X,Y,Z"),
        (["--weights", "case1"], "case5013"),
        (["--backend", "cuda"], "no cuda back end"),
    ],
)
def test_a_wrong_option_gets_one_line(surreal, tmp_path, options, says):
    assert_one_line(surreal("record", "square.scn", *options), says)
    assert not (tmp_path / "out" / "square").exists()


def test_no_egl_driver_gets_one_line(surreal):
    assert_one_line(surreal("record", "square.scn", __EGL_VENDOR_LIBRARY_FILENAMES="none.json"), "no EGL driver")
    doctor = surreal("doctor", __EGL_VENDOR_LIBRARY_FILENAMES="none.json")
    assert doctor.returncode == 1 and "mesa-llvmpipe" in doctor.stdout


def test_a_file_that_cannot_grow_leaves_the_recording_unfinished(surreal, tmp_path):
    limited = ["bash", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "bash"]
    done = surreal("record", "square.scn", "--size", "32x32", "--frames", 400, before=limited)
    assert done.returncode == 1 and "File too large" in done.stderr and "Traceback" not in done.stderr
    assert not manifest_of(tmp_path / "out" / "square")["finished"]


def test_a_run_that_fails_half_way_is_marked_unfinished(surreal, tmp_path):
    (tmp_path / "late.py").write_text(
        "import sofa_plugin\n"
        "def createScene(root):\n"
        "    root.addObject('OglModel', name='iris', position=[0, 0, 0, 1, 0, 0, 0, 1, 0], triangles=[0, 1, 2])\n"
        "    sofa_plugin.on_step(root, lambda time: 1 / (time < 0.09))\n"
    )
    assert_one_line(surreal("record", "late.py", "--size", "32x32", "--fps", 10), "line 4: ZeroDivisionError")
    manifest = manifest_of(tmp_path / "out" / "late")
    assert (manifest["finished"], manifest["frames"]) == (False, 1)
    assert len((tmp_path / "out" / "late" / "metrics.csv").read_text().splitlines()) == 2


def test_a_video_of_nothing_is_an_error(surreal, tmp_path):
    done = surreal("record", "square.scn", "--size", "32x32", "--frames", 2, "--camera", "0,0,5,0,0,9")
    assert done.returncode == 1 and "black or empty" in done.stderr
    assert not manifest_of(tmp_path / "out" / "square")["finished"]


def test_a_terminated_run_keeps_its_frames_and_a_scene_may_print(surreal, tmp_path):
    (tmp_path / "stop.py").write_text(
        "import os, sofa_plugin\n"
        "def createScene(root):\n"
        "    print('hello')\n"
        "    root.addObject('OglModel', name='iris', position=[0, 0, 0, 1, 0, 0, 0, 1, 0], triangles=[0, 1, 2])\n"
        "    sofa_plugin.on_step(root, lambda time: time > 0.19 and os.kill(os.getpid(), 15))\n"
    )
    assert json.loads(surreal("labels", "stop.py", "--json").stdout)["labels"]
    assert surreal("record", "stop.py", "--size", "32x32", "--fps", 10).returncode == 130
    manifest = manifest_of(tmp_path / "out" / "stop")
    assert (manifest["finished"], manifest["frames"]) == (False, 2)
    assert not list((tmp_path / "out" / "stop").glob(".*"))


def test_a_recorder_closes_once_and_takes_only_its_own_frames(tmp_path):
    with simulate(add_square) as simulation, simulate(add_square, (9, 9)) as other:
        with Recorder(simulation, tmp_path) as recorder:
            with pytest.raises(sn.InputError, match="frames must be"):
                recorder.write(next(other.frames(1)))
            recorder.close()
            log = (tmp_path / "log").open("w")
        with log:
            log.write("still open")
        with pytest.raises(sn.InputError, match="closed"):
            recorder.write(next(simulation.frames(1)))


def test_two_runs_cannot_share_a_folder(tmp_path):
    with (
        simulate(add_square) as simulation,
        Recorder(simulation, tmp_path),
        pytest.raises(sn.InputError, match="another run"),
    ):
        Recorder(simulation, tmp_path, overwrite=True)


def test_labels_lists_path_class_and_pixels(surreal):
    options = ("labels", "square.scn", "--size", "40x40", "--camera", "0,0,2,0,0,0,90", "--classes", "iris=skin")
    assert surreal(*options).stdout.split() == ["id", "path", "class", "pixels", "1", "/iris", "skin", "400"]
    assert json.loads(surreal(*options, "--json").stdout)["labels"][0]["pixels"] == 400


def test_doctor_finds_everything_without_a_display(surreal):
    done = surreal("doctor", "--json", DISPLAY=":99", SOFA_ROOT="/nowhere")
    assert done.returncode == 0
    missing = {name for name, check in json.loads(done.stdout)["checks"].items() if not check["present"]}
    assert missing - {"CUDA"} == (set() if find_spec("SofaRuntime") else {"SofaPython3"})


def test_a_missing_plugin_is_named_but_stops_no_scene_that_does_without_it(surreal, tmp_path):
    (tmp_path / "plugin.scn").write_text(f'<Node><RequiredPlugin name="Nowhere"/>{SQUARE}</Node>')
    done = surreal("record", "plugin.scn", "--frames", 1, "--size", "32x24")
    assert done.returncode == 0 and "Nowhere" in done.stderr
