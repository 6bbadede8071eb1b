"""Stereo as it comes off a rig: both views in one video, and OpenCV's calibration."""

from contextlib import closing

import cv2
import numpy as np
import pytest
from images import tissue

import surreal_native as sn
from sofa_plugin import Simulation, match_stereo
from sofa_plugin.io.images import write_image
from sofa_plugin.io.video import VideoWriter

MATRIX = np.array([[400.0, 0, 243], [0, 400, 131], [0, 0, 1]])
DISTORTION = np.array([[-0.15, 0.02, 0, 0, 0]])
TURN, SHIFT, DISTANCE = cv2.Rodrigues(np.array([0.02, 0.03, -0.015]))[0], np.array([[-5.0], [0], [0]]), 80
RIG = {"M1": MATRIX, "D1": DISTORTION, "M2": MATRIX, "D2": DISTORTION, "R": TURN, "T": SHIFT}


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def wall_seen(turn, shift):
    """By a camera that has the rig's distortion."""
    pixels = np.indices((480, 270), np.float32).T.reshape(-1, 1, 2)
    rays = cv2.convertPointsToHomogeneous(cv2.undistortPoints(pixels, MATRIX, DISTORTION))[:, 0] @ turn
    origin = -shift[:, 0] @ turn
    places = (origin + rays * (DISTANCE - origin[2]) / rays[:, 2:])[:, :2] * 5 + [360, 220]
    return cv2.remap(tissue(440, 720), places.reshape(270, 480, 2).astype(np.float32), None, cv2.INTER_CUBIC)


def save(path, **entries):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for name, value in entries.items():
        storage.write(name, value)
    storage.release()
    return path


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    write_image(folder / "l.png", wall_seen(np.eye(3), 0 * SHIFT))
    write_image(folder / "r.png", wall_seen(TURN, SHIFT))
    return folder / "l.png", folder / "r.png"


@pytest.mark.parametrize("kind", ["two files", "xml", "json", "windows", "larger"])
def test_a_calibration_rectifies_and_gives_metric_depth(both, tmp_path, kind):
    files = [tmp_path / f"rig.{kind if kind in ('xml', 'json') else 'yml'}"]
    if kind == "two files":
        save(files[0], R=TURN, T=SHIFT)
        files.append(save(tmp_path / "i.yml", K1=MATRIX, cameraMatrix2=MATRIX, dist_left=DISTORTION, D2=DISTORTION))
    elif kind == "larger":
        doubled = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]) @ MATRIX
        save(files[0], **RIG | {"M1": doubled, "M2": doubled}, image_width=960, image_height=540)
    else:
        save(files[0], **RIG)
    if kind == "windows":
        files[0].write_text(files[0].read_text(), "utf-8-sig", newline="\r\n")
    result = match_stereo(*both, tmp_path / "out", calibration=files)
    depth, confidence = (read(tmp_path / f"out/{name}/000000.tiff") for name in ("depth", "confidence"))
    assert np.median(depth[confidence > 0.5]) == pytest.approx(DISTANCE, rel=0.01)
    assert result["misalignment"] < 0.2 and (confidence > 0.5).mean() > 0.7


@pytest.mark.parametrize(
    ("change", "says"),
    [({"T": -SHIFT}, "to the right"), ({"M1": MATRIX * [4, 4, 4]}, "does not suit"), ({"R": SHIFT[:2]}, "3 or 9")],
)
def test_a_wrong_calibration_is_named(both, tmp_path, change, says):
    with pytest.raises(sn.InputError, match=says):
        match_stereo(*both, tmp_path / "out", calibration=save(tmp_path / "rig.yml", **RIG | change))


@pytest.mark.parametrize(
    ("text", "says"), [("", "not a calib"), ("%YAML:1.0\nR: [1, 2, 3]", "lacks M1"), ("<a", "not a")]
)
def test_a_file_that_is_no_calibration_is_named(both, tmp_path, text, says):
    (tmp_path / "rig.yml").write_text(text)
    with pytest.raises(sn.InputError, match=says):
        match_stereo(*both, tmp_path / "out", calibration=tmp_path / "rig.yml")


@pytest.mark.parametrize(("layout", "stack"), [("side-by-side", np.hstack), ("top-and-bottom", np.vstack)])
def test_one_video_may_hold_both_views_and_begin_black(tmp_path, layout, stack):
    wide = tissue(270, 500)
    image = stack([wide[:, 12:492], wide[:, :480]])  # the right view comes first
    with closing(VideoWriter(tmp_path / "3d.mp4", *image.shape[1::-1], 30)) as video:
        for light in (0, 1, 1):
            video.write(light * image)
    with pytest.raises(sn.InputError, match=r"frame 1: .*swap"):
        match_stereo(tmp_path / "3d.mp4", out=tmp_path / "out")
    assert match_stereo(tmp_path / "3d.mp4", out=tmp_path / "out", swap=True)["layout"] == layout
    assert np.median(read(tmp_path / "out/disparity/000002.tiff")) == pytest.approx(12, abs=0.1)


@pytest.mark.parametrize(("outer", "gap"), [(40, 0), (0, 20), (10, 20)])
def test_black_bars_do_not_shift_the_disparity(tmp_path, outer, gap):
    wide = tissue(270, 500)
    bars = [np.zeros((270, width, 3), np.uint8) for width in (outer, gap)]
    write_image(tmp_path / "3d.png", np.hstack([bars[0], wide[:, :480], bars[1], wide[:, 12:492], bars[0]]))
    match_stereo(tmp_path / "3d.png", out=tmp_path / "out")
    assert np.median(read(tmp_path / "out/disparity/000000.tiff")) == pytest.approx(12, abs=0.1)


def test_squeezed_views_keep_their_field_and_their_depth(both, tmp_path):
    write_image(tmp_path / "3d.png", np.hstack([cv2.resize(read(x), (240, 270))[..., ::-1] for x in both]))
    rig = save(tmp_path / "rig.yml", **RIG, image_width=480, image_height=270)
    match_stereo(tmp_path / "3d.png", out=tmp_path / "out", calibration=rig)
    depth = read(tmp_path / "out/depth/000000.tiff")
    assert depth.shape == (270, 480) and np.median(depth) == pytest.approx(DISTANCE, rel=0.02)


def test_the_live_pipeline_matches_its_own_pair():
    with Simulation("cataract", (640, 360), stereo=22, view="disparity") as simulation:
        frame = simulation.draw()
    lit = ~frame.occlusion & (frame.stylized.mean(2) > 40)
    assert (abs(frame.match.disparity - frame.disparity)[lit] > 1).mean() < 0.08
    assert not np.array_equal(frame.shown, frame.stylized)
