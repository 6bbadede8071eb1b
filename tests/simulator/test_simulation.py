import numpy as np
import pytest
from stage import add_beam, add_camera, add_square, first_frame, simulate

import sofa_plugin
import surreal_native as sn
from sofa_plugin import SceneError, Simulation

SCENE = """<Node name="root" dt="0.01">
    <MeshOBJLoader name="loader" filename="{}"/>
    <Node name="Iris"><OglModel name="model" src="@../loader"/></Node>
</Node>"""
MESH = "v 99 199 0\nv 101 199 0\nv 100 201 0\nf 1 2 3\n"


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "shape.obj").write_text(MESH)
    (tmp_path / "their.scn").write_text(SCENE.format("shape.obj"))
    return tmp_path / "their.scn"


def position_of(camera):
    return np.linalg.inv(camera.world_to_camera)[:3, 3]


@pytest.mark.parametrize("size", [(160, 90), (60, 160)])
def test_a_scene_without_camera_or_light_is_seen_whole_and_lit(scene, size):
    with Simulation(scene, size) as simulation:
        frame = next(simulation.frames(1))
    shown = frame.labels == 1
    assert shown.mean() > 0.04 and shown.sum() == shown[1:-1, 1:-1].sum()
    assert frame.raw[shown].mean() > 100


@pytest.mark.parametrize(
    "view",
    [
        "100 192 6\n0.4472136 0 0 0.8944272\n",
        "\ufeff100 192 6\r\n1 0 0 2\r\n",
        '<Camera><position value="100 192 6"/><orientation value="1 0 0 2"/><distance value="0"/></Camera>',
    ],
)
def test_the_view_file_places_the_camera(scene, view):
    scene.with_suffix(".scn.view").write_text(view)
    with Simulation(scene, (101, 51)) as simulation:
        camera = next(simulation.frames(1)).camera
    assert position_of(camera) == pytest.approx([100, 192, 6])
    assert camera.project([100, 200, 0]) == pytest.approx([50, 25], abs=1e-3)


def test_a_view_file_that_looks_past_the_scene_is_passed_over(scene):
    scene.with_suffix(".scn.view").write_text("0 0 -50\n0 0 0 1\n")
    with pytest.warns(sn.SurrealWarning, match="looks past"), Simulation(scene, (32, 32)) as simulation:
        assert next(simulation.frames(1)).labels.any()


def test_the_user_can_choose_the_camera():
    def build(root):
        root.addObject("InteractiveCamera", name="Side", position=[4, 0, 7], lookAt=[0, 0, 0])
        add_square(root)

    assert position_of(first_frame(build)[0].camera) == pytest.approx([0, 0, 10])
    assert position_of(first_frame(build, camera="Side")[0].camera) == pytest.approx([4, 0, 7])
    camera = first_frame(build, camera=(1, 2, 3, 0, 0, 0, 90))[0].camera
    assert (*position_of(camera), camera.matrix[1, 1]) == pytest.approx([1, 2, 3, 60])
    with pytest.raises(sn.InputError, match="Side"):
        first_frame(build, camera="Top")


def test_a_missing_mesh_fails_by_name_until_its_folder_is_given(scene, tmp_path):
    (tmp_path / "share").mkdir()
    (tmp_path / "shape.obj").rename(tmp_path / "share" / "shape.obj")
    with Simulation(scene, (32, 32), data=tmp_path / "share") as simulation:
        assert next(simulation.frames(1)).labels.any()
    with pytest.raises(SceneError, match=r"cannot find shape\.obj"):
        Simulation(scene, (32, 32))


def test_a_missing_texture_fails_by_name():
    with pytest.raises(SceneError, match=r"wood\.png"):
        first_frame(lambda root: add_square(root, texturename="wood.png"))


def test_a_scene_that_draws_nothing_says_what_to_add():
    with pytest.raises(SceneError, match="OglModel"):
        first_frame(add_beam)


def test_an_empty_view_is_reported():
    with pytest.warns(sn.SurrealWarning, match="nothing is in the camera's view"):
        first_frame(lambda root: add_square(root, centre=(50, 0, 0)))
    with pytest.warns(sn.SurrealWarning, match="--opaque"):
        first_frame(lambda root: add_square(root, alpha=0.5, color=[1, 1, 1, 0.5]))


def test_a_geometry_shader_is_drawn(tmp_path):
    sources = {
        "Vertex": "void main() { gl_Position = ftransform(); }",
        "Geometry": "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n"
        "void main() { for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position; EmitVertex(); } }",
        "Fragment": "void main() { gl_FragColor = vec4(0, 1, 0, 1); }",
    }
    for stage, source in sources.items():
        (tmp_path / stage).write_text(f"#version 150 compatibility\n{source}\n")

    def build(root):
        root.addObject("OglShader", **{f"file{stage}Shaders": [str(tmp_path / stage)] for stage in sources})
        add_square(root)

    frame, _ = first_frame(build)
    assert frame.labels.any() and np.array_equal(frame.raw[..., 1] == 255, frame.labels == 1)


def test_reset_starts_again():
    resets = []

    def build(root):
        add_beam(root, color=[1, 1, 1, 1])
        sofa_plugin.on_reset(root, lambda: resets.append(1))

    with simulate(build) as simulation:
        first = list(simulation.frames(4))
        simulation.reset()
        again = list(simulation.frames(4))
    assert resets == [1]
    assert not np.array_equal(first[0].raw, first[-1].raw)
    assert all(a.time == b.time and np.array_equal(a.stylized, b.stylized) for a, b in zip(first, again))


def test_the_users_settings_go_on_top_of_the_scenes():
    def build(root):
        add_square(root, "a", (-2, 0, 0))
        add_square(root, "b", (2, 0, 0))
        sofa_plugin.attach(root, classes={"/a": "skin", "/b": "skin"}, alpha=0, weights="case5013")

    with simulate(build, classes={"/b": "iris"}, smoothing=0) as simulation:
        frame = next(simulation.frames(1))
        assert [label.class_name for label in simulation.labels] == ["skin", "iris"]
        assert np.array_equal(frame.stylized, frame.raw)
        sofa_plugin.attach(simulation.root, alpha=1)
        expected = sn.Stylizer("cataract", {1: "skin", 2: "iris"}, weights="case5013")(frame.raw, frame.labels)
        assert np.array_equal(next(simulation.frames(1)).stylized, expected)
    with pytest.raises(sn.InputError, match="no setting 'strength'"):
        simulate(build, strength=1)


def test_seed_and_arguments_reach_create_scene():
    got = []

    def createScene(root, seed=0, half=1):
        got.append((seed, half))
        add_camera(root)
        add_square(root, half=half)

    Simulation(createScene, (8, 8), seed=3, arguments={"half": 2}).close()
    assert got == [(3, 2)]
    with pytest.raises(sn.InputError, match=r"'hlaf'.*seed, half"):
        Simulation(createScene, (8, 8), arguments={"hlaf": 2})


def test_a_callbacks_exception_reaches_the_caller():
    def build(root):
        add_square(root)
        sofa_plugin.on_step(root, lambda time: 1 / 0)

    with simulate(build) as simulation, pytest.raises(ZeroDivisionError):
        list(simulation.frames(2))


def test_closing_from_a_callback_and_use_after_closing_raise():
    with simulate(add_square) as simulation:
        model = simulation.root.iris
        sofa_plugin.on_step(simulation.root, lambda time: simulation.close())
        with pytest.raises(RuntimeError, match="from a callback"):
            list(simulation.frames(2))
    for use in (lambda: next(simulation.frames(1)), lambda: model.position.value, simulation.read_viewport):
        with pytest.raises(RuntimeError, match="closed"):
            use()


def test_data_is_read_and_written_as_sofapython3_spells_it():
    with simulate(add_square) as simulation:
        node = simulation.root.addChild("Points", activated=False)
        state = node.addObject("MechanicalObject", position=np.eye(3) / 3, showObject=True)
        assert (node.activated.value, state.showObject.value, state.name.value) == (False, True, "MechanicalObject")
        assert np.array_equal(state.findData("position").value, np.eye(3) / 3)
        state.position = [[1, 2, 3]]
        assert state.position.value.tolist() == [[1, 2, 3]]
        assert state.findData("nothing") is None
        with pytest.raises(ValueError, match="4 numbers"):
            state.position.value = [1, 2, 3, 4]
        with pytest.raises(TypeError, match="no Data named positoin"):
            node.addObject("OglModel", positoin=[0, 0, 0])
        with pytest.raises(ValueError, match="NoSuchThing"):
            node.addObject("NoSuchThing")


def test_a_loader_can_be_a_source(scene):
    def createScene(root):
        root.addObject("MeshOBJLoader", name="loader", filename="shape.obj")
        root.addObject("OglModel", name="iris", src="@loader")

    with Simulation(createScene, (32, 32), data=scene.parent) as simulation:
        assert next(simulation.frames(1)).labels.any()


def test_a_flat_scene_is_not_seen_edge_on():
    def createScene(root):
        root.addObject("OglModel", name="iris", position=[0, 0, 0, 1, 0, 0, 0, 0, 1], triangles=[0, 1, 2])

    with Simulation(createScene, (64, 64)) as simulation:
        assert next(simulation.frames(1)).labels.mean() > 0.05


def test_models_can_be_changed_and_added_while_it_runs():
    with simulate(add_square) as simulation:
        root = simulation.root
        before = next(simulation.frames(1)).labels.mean()
        root.iris.position = root.iris.position.value * 2
        assert next(simulation.frames(1)).labels.mean() == pytest.approx(4 * before, rel=0.1)
        add_square(root.addChild("Late"), "skin", (4, 0, 0), 0.5)
        assert next(simulation.frames(1)).labels.max() == 2
        sofa_plugin.on_step(root, lambda time: root.getObject("pupil") or add_square(root, "pupil", (-4, 0, 0), 0.5))
        assert next(simulation.frames(1)).labels.max() == 3


def test_a_body_that_diverges_is_an_error():
    with simulate(lambda root: add_beam(root, color=[1, 1, 1, 1])) as simulation:
        simulation.root.Iris.state.position = np.full((81, 3), np.nan)
        with pytest.raises(SceneError, match="/Iris/state has diverged"):
            list(simulation.frames(2))


@pytest.mark.parametrize("mistake", [{"classes": {"/typo": "iris"}}, {"alpha": 7}, {"opaque": ["/ir*"]}])
def test_a_mistake_in_a_later_attach_changes_nothing(mistake):
    with simulate(add_square, smoothing=0) as simulation:
        before = next(simulation.frames(1))
        with pytest.raises(sn.InputError):
            sofa_plugin.attach(simulation.root, **mistake)
        assert np.array_equal(next(simulation.frames(1)).stylized, before.stylized)


def test_a_grids_own_triangles_are_not_taken_for_bad_indices():
    def build(root):
        root.addObject("RegularGridTopology", n=[3, 3, 1], min=[0, 0, 0], max=[1, 1, 0], position=[0, 0, 0])
        root.addObject("OglModel", name="iris")

    assert first_frame(build)[0].labels.any()
