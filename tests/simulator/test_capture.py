import cv2
import numpy as np
import pytest
from images import image
from stage import DISTANCE, add_beam, add_camera, add_square, first_frame, glowing, simulate

import sofa_plugin
import surreal_native as sn

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def assert_aligned(frame, colours):
    """Labels 1, 2, ... are exactly where their colours are, and depth is exactly where they are."""
    assert np.array_equal(frame.raw, np.array([(0, 0, 0), *colours], np.uint8)[frame.labels])
    assert np.array_equal(np.isfinite(frame.depth), frame.labels > 0)
    assert set(np.unique(frame.labels)) >= set(range(1, len(colours) + 1))


@pytest.mark.parametrize("size", [(1280, 720), (333, 211), (37, 61)])
def test_labels_match_colour_and_depth_on_a_deforming_mesh(size):
    def build(root):
        add_beam(root, material=glowing(RED))
        add_square(root, "skin", (1, -1, 0.2), 1.2, GREEN)  # the beam sags through it
        add_square(root, "pupil", (-1, 0, -2), 2, BLUE)

    with simulate(build, size, fps=10) as simulation:
        frames = list(simulation.frames(5))
        assert [label.name for label in simulation.labels] == ["/skin", "/pupil", "/Iris/Visual/model"]
    for frame in frames:
        assert_aligned(frame, [GREEN, BLUE, RED])
        assert frame.depth[frame.labels == 1] == pytest.approx(DISTANCE - 0.2, rel=1e-5)
        assert frame.depth[frame.labels == 2] == pytest.approx(DISTANCE + 2, rel=1e-5)
    assert (frames[0].labels != frames[-1].labels).mean() > 0.01


def test_labels_follow_transforms_clip_planes_and_wireframes():
    def build(root):
        moved = root.addChild("Moved")
        moved.addObject("VisualTransform", transform=[2, 1, 0, 0, 0, 0.38268, 0.92388])
        add_square(moved, colour=RED)
        clipped = root.addChild("Clipped")
        clipped.addObject("ClipPlane", position=[-2, 0, 0], normal=[1, 1, 0])
        add_square(clipped, centre=(-2, 0, 0), colour=GREEN)
        wire = root.addChild("Wire")
        wire.addObject("VisualStyle", displayFlags="showWireframe")
        add_square(wire, centre=(0, -2, 0), colour=BLUE)

    frame, _ = first_frame(build)
    assert_aligned(frame, [RED, GREEN, BLUE])
    whole, half, outline = np.bincount(frame.labels.ravel())[1:]
    assert half == pytest.approx(whole / 2, rel=0.1)
    assert outline < whole / 4


def test_more_than_255_labels_never_mix():
    colours = [(1 + i % 200, 1 + i // 200, 7) for i in range(300)]

    def build(root):
        for i, colour in enumerate(colours):
            add_square(root, f"iris{i}", (i % 20 * 0.4 - 4, i // 20 * 0.4 - 3, 0), 0.2, colour)

    assert_aligned(first_frame(build)[0], colours)


@pytest.mark.parametrize("projection", ["Perspective", "Orthographic"])
def test_depth_and_camera_put_each_pixel_back_on_a_tilted_plane(projection):
    def createScene(root):
        root.addObject("InteractiveCamera", position=[30, 50, 180], lookAt=[0, 0, 0], projectionType=projection)
        add_square(root, half=400)

    with sofa_plugin.Simulation(createScene, (201, 103)) as simulation:
        frame = next(simulation.frames(1))
    assert frame.labels.all()
    assert frame.depth[51, 100] == pytest.approx(np.linalg.norm([30, 50, 180]), rel=1e-4)
    rows, columns = np.indices(frame.depth.shape)
    local = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(frame.camera.matrix).T
    local[..., 2 if projection == "Orthographic" else 0 :] *= frame.depth[..., None]
    to_world = np.linalg.inv(frame.camera.world_to_camera)
    points = local @ to_world[:3, :3].T + to_world[:3, 3]
    assert np.abs(points[..., 2]).max() < 0.02
    assert frame.camera.project(points) == pytest.approx(np.dstack([columns, rows]), abs=1e-6)


def test_the_top_row_comes_first():
    frame, _ = first_frame(lambda root: add_square(root, centre=(3, 2, 0), half=0.5))
    rows, columns = np.nonzero(frame.labels)
    assert rows.max() < 60 and columns.min() > 80
    assert [columns.mean(), rows.mean()] == pytest.approx(frame.camera.project([3, 2, 0]), abs=0.5)


def test_capture_leaves_a_textured_shaded_render_unchanged(tmp_path):
    cv2.imwrite(str(tmp_path / "texture.png"), image(64, 64)[0])

    def build(root):
        root.addObject("LightManager")
        root.addObject("SpotLight", position=[2, 3, 8], direction=[-0.2, -0.3, -1], cutoff=40)
        add_beam(root, color=[0.8, 0.5, 0.3, 1])
        shiny = "m Diffuse 1 1 1 1 1 Ambient 1 0.2 0.2 0.2 1 Specular 1 1 1 1 1 Emissive 0 0 0 0 1 Shininess 1 30"
        texture = {"texturename": str(tmp_path / "texture.png"), "texcoords": [[0, 0], [1, 0], [1, 1], [0, 1]]}
        add_square(root, "skin", (0, 0, -1), 3, material=shiny, **texture)
        add_square(root, "cornea", (1, 1, 2), colour=BLUE, alpha=0.4)

    with simulate(build) as captured, simulate(build) as plain:
        plain.root.SurrealCapture.enable = False
        for frame in captured.frames(4):
            plain._scene.draw()
            assert np.array_equal(frame.raw, plain.read_viewport())
            plain.step()
        assert len(np.unique(frame.raw.reshape(-1, 3), axis=0)) > 1000


@pytest.mark.parametrize("size", [(160, 120), (33, 17), (1, 1)])
def test_the_viewport_shows_the_stylized_frame(size):
    with simulate(lambda root: add_beam(root, color=[0.2, 0.3, 0.9, 1]), size) as simulation:
        for frame in simulation.frames(2):
            assert np.array_equal(simulation.read_viewport(), frame.stylized)
            assert not np.array_equal(frame.raw, frame.stylized)
            assert frame.visibility == sn.visibility(frame.stylized)


@pytest.mark.parametrize("blending", [{"alpha": 0.3}, {"alphaBlend": True}])
def test_see_through_models_hide_nothing_unless_asked(blending):
    def build(root):
        add_square(root, "pupil", (0, 0, 2), 0.5, BLUE, **blending)
        add_square(root, "iris", (0, 0, 0), 2)

    through, ids = first_frame(build)
    assert (through.labels[60, 80], through.depth[60, 80]) == (ids["/iris"], pytest.approx(DISTANCE))
    solid, ids = first_frame(build, opaque=["/pupil"])
    assert (solid.labels[60, 80], solid.depth[60, 80]) == (ids["/pupil"], pytest.approx(DISTANCE - 2))
    assert np.array_equal(solid.raw, through.raw)


def test_ids_stay_when_things_are_hidden_and_twins_get_their_own():
    def build(root):
        add_square(root.addChild("A"), centre=(-3, 0, 0))
        add_square(root, centre=(0, 0, 0))
        add_square(root, centre=(3, 0, 0))

    with simulate(build) as simulation:
        assert next(simulation.frames(1)).labels[60, [80, 123, 37]].tolist() == [1, 2, 3]
        simulation.root.iris.enable = False
        assert next(simulation.frames(1)).labels[60, [80, 123, 37]].tolist() == [0, 2, 3]
        simulation.root.iris.enable = True
        simulation.root.A.activated = False
        assert next(simulation.frames(1)).labels[60, [80, 123, 37]].tolist() == [1, 2, 0]
        assert [label.name for label in simulation.labels] == ["/iris", "/iris#2", "/A/iris"]


def test_a_group_shares_one_label():
    def build(root):
        tool = root.addChild("Instrument")
        add_square(tool.addChild("Left"), "jaw", (-3, 0, 0))
        add_square(tool.addChild("Right"), "jaw", (3, 0, 0))
        add_square(root.addChild("InstrumentTray"))

    frame, ids = first_frame(build, groups=["/Instrument"])
    assert ids == {"/Instrument": 1, "/InstrumentTray/iris": 2}
    assert frame.labels[60, [37, 80, 123]].tolist() == [1, 2, 1]


def test_what_force_fields_draw_is_labelled_by_node():
    def build(root):
        root.addObject("VisualStyle", displayFlags="showForceFields")
        root.addChild("Empty").addObject("MechanicalObject")
        add_beam(root)

    frame, ids = first_frame(build)
    assert ids == {"/Iris": 1}
    assert np.array_equal(frame.labels == 1, frame.raw.any(2))


def test_display_flags_do_not_pass_from_one_scene_to_the_next():
    def hidden(root):
        add_camera(root)
        root.addObject("VisualStyle", displayFlags="hideVisualModels showForceFields showWireframe")
        add_beam(root)

    before, _ = first_frame(add_square)
    first_frame(hidden)
    assert np.array_equal(first_frame(add_square)[0].raw, before.raw)


def test_collision_spheres_have_labels_and_depth():
    def build(root):
        root.addObject("VisualStyle", displayFlags="showCollisionModels")
        ball = root.addChild("Iris")
        ball.addObject("MechanicalObject", position=[[0, 0, 0]])
        ball.addObject("SphereCollisionModel", radius=1)

    frame, ids = first_frame(build, size=(161, 121))
    assert ids == {"/Iris": 1}
    assert np.array_equal(frame.labels == 1, frame.raw.any(2))
    assert DISTANCE - 1 <= frame.depth[60, 80] < DISTANCE - 0.97  # it has flat facets
