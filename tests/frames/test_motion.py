import numpy as np
import pytest
from stage import DISTANCE, add_beam, add_square, simulate

import sofa_plugin
from surreal_native import InputError


def test_flow_is_where_a_sheared_and_approaching_square_has_gone():
    change = np.array([[1.1, 0.2, 0], [0, 0.9, 0], [0.1, 0, 1]])

    def build(root):
        add_square(root, "skin", (0, 0, -1), 3)
        position = add_square(root).findData("position")
        sofa_plugin.on_step(root, lambda _: setattr(position, "value", position.value @ change.T + [0.5, 0, 1]))
        root.findData("dt").value = 1 / 30

    with simulate(build, flow=True) as simulation:
        before, after = simulation.frames(2)
        simulation.reset()
        assert before.motion is None and simulation.draw().motion is None
    pixels = np.argwhere(before.labels == 2)[:, ::-1]
    points = np.array([origin + DISTANCE * ray for origin, ray in (before.camera.ray(*pixel) for pixel in pixels)])
    flow, hidden = after.motion.flow, after.motion.occlusion
    assert flow[before.labels == 2] == pytest.approx(
        after.camera.project(points @ change.T + [0.5, 0, 1]) - pixels, abs=0.01
    )
    assert abs(flow[before.labels == 1]).max() < 1e-4
    assert np.array_equal(np.isnan(flow[..., 0]), before.labels == 0)
    assert np.array_equal(hidden, (before.labels == 0) | ((before.labels == 1) & (after.labels == 2)))


def test_flow_follows_the_camera_in_the_left_view_of_a_pair():
    with simulate(add_square, flow=True, stereo=1) as simulation:
        before = simulation.draw()
        for name, z in (("position", DISTANCE), ("lookAt", 0)):
            simulation.camera.findData(name).value = [0, 0.5, z]
        after = simulation.draw()
    assert after.right.motion is None
    assert abs(after.motion.flow[before.labels > 0] - [0, 0.5 * before.camera.matrix[1, 1] / DISTANCE]).max() < 0.01


def test_what_is_no_mesh_has_no_flow():
    def build(root):
        add_square(root, "skin", (0, 0, -2), 4)
        add_beam(root).addObject("VisualStyle", displayFlags="showForceFields")

    with simulate(build, flow=True) as simulation:
        before, after = simulation.frames(2)
    assert (before.labels == 2).any() and np.array_equal(np.isfinite(after.motion.flow[..., 0]), before.labels == 1)


def test_layers_are_where_see_through_models_lie_in_front_and_change_nothing_else():
    def build(root):
        add_square(root, "skin", half=1.5)
        add_square(root, "front", (1, 0, 1), alpha=0.3)
        add_square(root, "behind", (0, 1.5, -1), alpha=0.3)

    def alone(path):
        with simulate(build, opaque=[path], classes={"/*": "skin"}) as simulation:
            return simulation.draw().labels == next(label.id for label in simulation.labels if label.name == path)

    with simulate(build, smoothing=0) as simulation:
        plain = simulation.draw()
        simulation.layers = ["/front", "/behind"]
        frame = simulation.draw()
        with pytest.raises(InputError, match="there are: /front, /behind"):
            simulation.layers = ["/skin"]
    assert all(np.array_equal(getattr(frame, x), getattr(plain, x)) for x in ("raw", "labels", "depth", "stylized"))
    assert all(mask.any() and np.array_equal(mask, alone(path)) for path, mask in frame.layers.items())
