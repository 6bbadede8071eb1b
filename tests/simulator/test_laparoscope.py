"""The laparoscope, cameras that move, and the ground truth under both."""

import math

import cv2
import numpy as np
import pytest
from spheres import MESH, save, simulation

import sofa_plugin
from surreal_native import InputError

WIDE = {"distortion": 0.3, "field_of_view": 80, "circle": 1.2}


def position(frame):
    return np.linalg.inv(frame.camera.world_to_camera)[:3, 3]


def test_labels_depth_normals_and_intrinsics_agree_with_the_distorted_image():
    with simulation(scope=WIDE | {"cavity": 0}, viewpoint={"aim_x": 0.5}) as running:
        frame = running.draw()
    camera, on_it = frame.camera, frame.labels == 1
    to_world = np.linalg.inv(camera.world_to_camera)
    points = camera.unproject(frame.depth)[on_it] @ to_world[:3, :3].T + to_world[:3, 3]
    assert abs(np.linalg.norm(points, axis=1) - 1).max() < 0.03
    rotation, shift = cv2.Rodrigues(camera.world_to_camera[:3, :3])[0], camera.world_to_camera[:3, 3]
    pixels = cv2.projectPoints(points, rotation, shift, camera.matrix, np.array(camera.distortion))[0][:, 0]
    assert abs(pixels - np.argwhere(on_it)[:, ::-1]).max() < 0.02 and abs(camera.project(points) - pixels).max() < 1e-6
    assert np.mean((frame.raw.max(2) > 25) != on_it) < 0.005
    assert np.median((frame.normals[on_it] @ to_world[:3, :3].T * points).sum(1)) > 0.99
    assert not frame.normals[~on_it].any()


def test_the_field_is_a_circle_that_the_cavity_fills():
    with simulation(scope=WIDE, materials={"/": "liver"}) as running:
        frame = running.draw()
        running.attachment.change(scope="off")
        assert running.draw().labels.max() == 1
    y, x = np.indices(frame.labels.shape)
    inside = np.hypot(y - y.mean(), x - x.mean()) <= 0.6 * 240
    assert all(np.array_equal(x, inside) for x in (frame.labels > 0, frame.raw.any(2), np.isfinite(frame.depth)))
    assert [label.class_name for label in frame.legend] == ["liver", "fat", "bowel", "peritoneum"]


@pytest.mark.parametrize("material", ["liver", "fat"])
def test_the_exposure_keeps_its_level(material):
    with simulation(scope={"exposure": 0.4}, materials={"/Ball": material}) as running:
        frame = running.draw()
    assert frame.raw[frame.labels > 0].mean() == pytest.approx(0.4 * 255, abs=4)


def test_the_light_falls_with_the_distance():
    def wall_over_ball(falloff):
        with simulation(scope={"exposure": 0, "falloff": falloff, "field_of_view": 80}) as running:
            frame = running.draw()
        return frame.raw[frame.labels > 1].mean() / frame.raw[frame.labels == 1].mean()

    assert wall_over_ball(3) < 0.6 * wall_over_ball(0)


def test_a_stereo_scope_is_rectified():
    with simulation(scope="laparoscope", materials={"/Ball": "bowel"}, stereo=0.2, match_stereo=True) as running:
        frame = running.draw()
    assert np.median(abs(frame.match.disparity - frame.disparity)[frame.labels > 0]) < 0.3


@pytest.mark.parametrize("camera", ["orbit", "handheld:amount=3", "follow:/Ball"])
def test_a_scope_that_moves_pivots_about_its_port(camera):
    with simulation((32, 24), {"moving": 1}, fps=3, camera=camera, scope={"angle": 30}) as running:
        frames = list(running.frames(5))
    places = np.array([position(frame) for frame in frames])
    depth = np.median(3 - heights_in_view())
    port = np.array([0, -depth / 2, 3 + depth * math.cos(math.radians(30))])
    shafts = (places - port) / np.linalg.norm(places - port, axis=1, keepdims=True)
    angles = np.degrees(
        np.arccos([shaft @ frame.camera.world_to_camera[2, :3] for shaft, frame in zip(shafts, frames)])
    )
    assert angles == pytest.approx(30, abs=0.1) and np.ptp(places, axis=0).max() > 0.05


def heights_in_view():
    """Of the vertices in the camera's cone, by which a camera's distance is found."""
    x, y, z = MESH.vertices.T
    return z[np.hypot(x, y) < (3 - z) * math.tan(math.radians(22.5))]


def test_an_orbit_keeps_its_distance_and_following_keeps_the_model_in_the_middle():
    with simulation((64, 48), fps=1, camera="orbit:seconds=4,degrees=360") as running:
        places = np.array([position(frame) for frame in running.frames(4)])
    assert places == pytest.approx(np.array([[0, 0, 3], [3, 0, 0], [0, 0, -3], [-3, 0, 0]]), abs=0.01)
    with simulation((64, 48), {"moving": 1}, fps=1, camera="follow:/Ball") as running:
        frame = list(running.frames(3))[-1]
    assert frame.camera.project([2, 0, 0]) == pytest.approx([31.5, 23.5], abs=0.01)


def test_a_path_comes_from_a_file_or_a_function_and_can_be_changed(tmp_path):
    path = tmp_path / "path.csv"
    path.write_text(
        "Time, x,y,z,target_x,target_y,target_z\n0,0,0,4,0,0,0\n2,2,0,4,0,0,0\n\n", "utf-8-sig", newline="\r\n"
    )
    with simulation((64, 48), fps=1, camera=path) as running:
        assert position(list(running.frames(2))[1]) == pytest.approx([1, 0, 4], abs=1e-5)
        for camera, expected in [
            (lambda time: (0, time, 5, 0, 0, 0), [0, 1, 5]),
            (None, [0, 0, 3]),
            ([4, 0, 0, 0, 0, 0], [4, 0, 0]),
            ("eye", [0, 0, 3]),
        ]:
            running.attachment.change(camera=camera)
            assert position(running.draw()) == pytest.approx(expected, abs=1e-5)
        for camera, says in [
            ("spin", "orbit"),
            ("follow:/Bal", "/Ball"),
            ("orbit:speed=1", "seconds"),
            ("no.csv", "no camera path"),
        ]:
            with pytest.raises(InputError, match=says):
                running.attachment.change(camera=camera, tint=1)
        assert running.settings.tint == 0 and running.draw().labels.any()


def test_poses_follow_a_rigid_motion():
    with simulation((32, 24), {"turning": 0.5, "moving": 0.2}, fps=1, poses=True) as running:
        poses = list(running.frames(2))[1].poses
    cos, sin = math.cos(0.5), math.sin(0.5)
    expected = np.array([[cos, 0, sin, 0.2], [0, 1, 0, 0], [-sin, 0, cos, 0], [0, 0, 0, 1]])
    assert np.isnan(poses[0]).all() and poses[1] == pytest.approx(expected, abs=1e-4)


def ball_pixels(frame):
    return frame.labels == next(label.id for label in frame.legend if label.name.startswith("/Ball"))


@pytest.mark.parametrize(
    "change",
    [
        {"viewpoint": {"azimuth": 180}},
        {"viewpoint": {"azimuth": -110, "elevation": -40}},
        {"viewpoint": {"distance": 4}},
        {"camera": lambda time: (0, 9, -9, 0, 0, 0)},
        {"camera": "orbit:seconds=0.2,degrees=360"},
    ],
)
def test_the_cavity_never_hides_the_scene(change):
    def seen(cavity):
        with simulation((96, 72), scope=f"laparoscope,cavity={cavity}") as running:
            running.draw()
            running.attachment.change(**change)
            return [ball_pixels(frame).sum() for frame in running.frames(6)]

    assert seen(1) == pytest.approx(seen(0), rel=0.05)


def test_the_exposure_does_not_meter_the_void():
    with simulation(materials={"/Ball": "liver"}, scope={"cavity": 0}) as running:
        frame = running.draw()
    assert frame.raw[ball_pixels(frame)].mean() == pytest.approx(0.34 * 255, abs=6)


def test_a_straight_scope_orbits():
    with simulation((32, 24), scope={"angle": 0}, camera="orbit:seconds=0.4") as running:
        first, *_, last = (frame.camera.world_to_camera[2, :3] for frame in running.frames(4))
    assert np.degrees(np.arccos(first @ last)) == pytest.approx(25, abs=2)


def test_a_path_with_a_misspelt_column_is_refused(tmp_path):
    (tmp_path / "path.csv").write_text("time,x,y,z,target_x,target_y,target_z,degree\n0,0,0,3,0,0,0,20\n")
    with pytest.raises(InputError, match="'degree'"):
        simulation(camera=tmp_path / "path.csv")


@pytest.mark.parametrize("scope", [None, "laparoscope"])
def test_the_view_takes_in_the_scene_and_not_an_instruments_shaft(tmp_path, scope):
    def scene(root):
        sofa_plugin.include(root, save(tmp_path / "ball.scn"))
        sofa_plugin.LaparoscopicInstrument(root, "hook", (9, 9, 0), (1, 1, 0), 0.3)

    with sofa_plugin.Simulation(scene, (96, 72), scope=scope) as running:
        assert ball_pixels(running.draw()).mean() > 0.2
