"""A scene's camera that has no position is given one, and keeps all else."""

import numpy as np
import pytest
from stage import add_square

import surreal_native as sn
from sofa_plugin import Simulation

CENTRE = np.array([5, 3, 0])
TURNED = [0, np.sin(np.pi / 8), 0, np.cos(np.pi / 8)]  # by 45° about y


def frame_from(*cameras, **settings):
    def createScene(root):
        for data in cameras:
            root.addObject("InteractiveCamera", **data)
        add_square(root, centre=CENTRE)

    with Simulation(createScene, (161, 121), **settings) as simulation:
        return list(simulation.frames(2))[-1]


def assert_seen_whole(frame, share=0.05):
    assert frame.labels.mean() > share and frame.labels.sum() == frame.labels[1:-1, 1:-1].sum()


def position_of(camera):
    return np.linalg.inv(camera.world_to_camera)[:3, 3]


@pytest.mark.parametrize("name", [None, "Own"])
@pytest.mark.parametrize("degrees", [10, 90])
def test_the_field_of_view_is_kept(degrees, name):
    frame = frame_from({"name": "Own", "fieldOfView": degrees}, camera=name)
    assert frame.camera.matrix[1, 1] == pytest.approx(121 / 2 / np.tan(np.radians(degrees / 2)))
    assert_seen_whole(frame)


def test_the_projection_is_kept():
    frame = frame_from({"projectionType": "Orthographic"})
    assert frame.camera.orthographic
    assert_seen_whole(frame)


def test_the_clipping_planes_are_kept():
    frame = frame_from({"orientation": TURNED, "distance": 8, "computeZClip": False, "zNear": 1, "zFar": 8})
    assert 7.95 < frame.depth[frame.labels > 0].max() <= 8


@pytest.mark.parametrize("target", [None, [6, 4, 0]])
@pytest.mark.parametrize("orientation", [None, TURNED])
@pytest.mark.parametrize("distance", [None, 9])
def test_each_given_part_of_a_pose_is_kept(target, orientation, distance):
    data = {"lookAt": target, "orientation": orientation, "distance": distance}
    frame = frame_from({name: value for name, value in data.items() if value})
    away = position_of(frame.camera) - (target or CENTRE)
    assert frame.camera.project(target or CENTRE) == pytest.approx([80, 60])
    assert away / np.linalg.norm(away) == pytest.approx([0.5**0.5, 0, 0.5**0.5] if orientation else [0, 0, 1])
    assert not distance or np.linalg.norm(away) == pytest.approx(distance)
    assert_seen_whole(frame, 0.015)


def test_the_activated_camera_is_taken_though_another_has_a_position():
    frame = frame_from({"position": [0, 0, 30], "activated": False}, {"projectionType": "Orthographic"})
    assert frame.camera.orthographic


def test_a_view_file_gives_only_what_the_camera_lacks(tmp_path):
    scene, view = tmp_path / "their.scn", tmp_path / "their.scn.view"
    scene.write_text(
        '<Node><InteractiveCamera fieldOfView="90"/>'
        '<OglModel name="iris" position="-1 -1 0 1 -1 0 0 1 0" triangles="0 1 2"/></Node>'
    )
    saved = '<Camera><position value="0 0 {}"/><orientation value="0 0 0 1"/><fieldOfView value="20"/></Camera>'
    view.write_text(saved.format(3))
    with Simulation(scene, (100, 100)) as simulation:
        camera = simulation.draw().camera
    assert (*position_of(camera), camera.matrix[1, 1]) == pytest.approx([0, 0, 3, 50])
    view.write_text(saved.format(-3))
    with pytest.warns(sn.SurrealWarning, match="looks past"), Simulation(scene, (100, 100)) as simulation:
        frame = simulation.draw()
    assert frame.camera.matrix[1, 1] == pytest.approx(50)
    assert_seen_whole(frame)
