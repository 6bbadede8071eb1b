"""The pipeline's stages and the stereo microscope, through Simulation."""

import numpy as np
import pytest
from stage import DISTANCE, add_square, first_frame, simulate

import surreal_native as sn
from sofa_plugin import SceneError, Simulation, StereoRig


def test_the_stages_run_in_order_and_the_last_is_shown():
    optics, degrade = sn.Optics(blur=1, aperture=99, gain={"pupil": 1.3}), sn.Degradation(light=0.4)
    with Simulation("cataract", (320, 180), optics=None) as simulation:
        plain = next(simulation.frames(1))
        classes = {label.id: label.class_name for label in simulation.labels}
    assert plain.restored is plain.restored_visibility is plain.right is plain.disparity is None
    stages = {"photorealism": True, "optics": optics, "degrade": {"light": 0.4}, "restore": True}
    with Simulation("cataract", (320, 180), **stages) as simulation:
        frame = next(simulation.frames(1))
        assert np.array_equal(simulation.read_viewport(), frame.restored)
    view = {"depth": plain.depth, "focus": 190, "label_map": plain.labels, "classes": classes}
    assert np.array_equal(frame.stylized, degrade(optics(sn.photorealistic(plain.raw, plain.stylized), **view)))
    assert np.array_equal(frame.restored, sn.restore(frame.stylized))
    assert frame.visibility == sn.visibility(frame.stylized)
    assert frame.restored_visibility == sn.visibility(frame.restored)


def test_grain_differs_by_frame_view_and_seed_and_repeats():
    def images(seed):
        with simulate(add_square, seed=seed, stereo=1e-6, optics={"grain": 9}) as simulation:
            assert simulation.labels
            return [view.stylized.tobytes() for frame in simulation.frames(2) for view in (frame, frame.right)]

    assert images(1) == images(1)
    assert len({*images(1), *images(2)}) == 8


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"optics": {"blurr": 1}}, "blurr"),
        ({"degrade": 0.5}, "mapping"),
        ({"optics": {"gain": {"irsi": 2}}}, "irsi"),
        ({"stereo": -1}, "stereo must be"),
    ],
)
def test_a_mistaken_stage_is_named(settings, says):
    with pytest.raises(sn.InputError, match=says):
        first_frame(add_square, **settings)


def test_true_disparity_and_occlusion_on_both_sides_of_the_focus():
    def build(root):
        add_square(root, "iris", (0, 2, 2), 0.6)
        add_square(root, "pupil", (0, 0, 0), 0.6)
        add_square(root, "skin", (0, 0, -10), 30)

    frame, ids = first_frame(build, size=(400, 300), stereo=1, focus=DISTANCE)
    focal = frame.camera.matrix[0, 0]
    assert StereoRig.of(frame.camera, frame.right.camera) == StereoRig(
        focal, pytest.approx(1), pytest.approx(focal / 10)
    )
    assert frame.camera.matrix[0, 2] + frame.right.camera.matrix[0, 2] == pytest.approx(399)
    for name, depth in (("/iris", 8), ("/pupil", 10), ("/skin", 20)):
        assert frame.disparity[frame.labels == ids[name]] == pytest.approx(focal * (1 / depth - 1 / 10), abs=1e-3)
    for name in ("/iris", "/pupil"):
        here, there = (np.nonzero(view.labels == ids[name]) for view in (frame, frame.right))
        assert here[0].mean() == there[0].mean()
        assert here[1].mean() - there[1].mean() == pytest.approx(frame.disparity[here].mean(), abs=0.6)

    # Behind the focus, the right edge leaves the other view; and each square hides a strip of wall to its left.
    strip, edge = round(focal / 20), np.flatnonzero(frame.labels[150] == ids["/pupil"])[0]
    assert np.flatnonzero(frame.occlusion[150]).tolist() == [*range(edge - strip, edge), *range(400 - strip, 400)]


def test_without_a_focus_the_median_depth_is_in_focus():
    frame, _ = first_frame(lambda root: add_square(root, centre=(0, 0, 3)), stereo=1)
    assert np.array_equal(frame.labels, frame.right.labels)


def test_an_orthographic_camera_has_no_stereo():
    def build(root):
        root.InteractiveCamera.projectionType = "Orthographic"
        add_square(root)

    with pytest.raises(SceneError, match="orthographic"):
        first_frame(build, stereo=1)


@pytest.mark.parametrize("stream", ["raw", "stylized"])
def test_matching_finds_the_simulators_disparity(stream):
    with Simulation("cataract", (960, 540), stereo=22, focus=192, optics=None) as simulation:
        frame = next(simulation.frames(1))
        textured = [
            x.id for x in simulation.labels if x.class_name in ("sclera", "iris", "skin") and x.id in frame.labels
        ]
    assert len(textured) == 3
    error = abs(sn.disparity(getattr(frame, stream), getattr(frame.right, stream), 16, -16) - frame.disparity)
    for label in textured:
        assert np.median(error[(frame.labels == label) & ~frame.occlusion]) < 0.3
    for side in (frame.disparity > 1, frame.disparity < -1):
        assert side.mean() > 0.05 and np.median(error[side]) < 0.3
