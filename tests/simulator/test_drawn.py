"""Labels, depth, layers and flow follow whatever changes SOFA's image."""

from contextlib import nullcontext

import numpy as np
import pytest
from stage import DISTANCE, add_shader, add_square, first_frame, glowing, simulate

import sofa_plugin
from sofa_plugin import SceneError

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
FRONT = (0.03, 0.02, 2)
STEP = 0.25  # how far to the right a mesh goes between two frames


def shows(frame, colour):
    return (frame.raw == colour).all(2)


def two_frames(build, change, **settings):
    """The frames before and after change(root), and each label's id by its path."""
    with simulate(build, flow=True, classes={"/*": "iris"}, **settings) as simulation:
        before = simulation.draw()
        change(simulation.root)
        simulation.step()
        return before, simulation.draw(), {label.name: label.id for label in simulation.labels}


def move(model):
    model.position = model.position.value + np.array([STEP, 0, 0])


def flow_at(frame, z):
    return [STEP * frame.camera.matrix[0, 0] / (DISTANCE - z), 0]


def add_hidden(root, *parts):
    node = root.addChild("Hidden")
    node.addObject("VisualStyle", displayFlags="hideVisualModels")
    for kind, data in parts:
        node.addObject(kind, **data)
    add_square(node, centre=FRONT, colour=BLUE)


@pytest.mark.parametrize("root_flags", [None, "showVisualModels"])
def test_a_hidden_node_has_no_labels_and_takes_none(root_flags):
    def build(root):
        if root_flags:
            root.addObject("VisualStyle", displayFlags=root_flags)
        root.addObject("VisualTransform", transform=[1, 0, 0, 0, 0, 0, 1], recursive=True)
        add_square(root, "back", half=2)
        add_square(root, "glass", (0, 2, 1), colour=GREEN, alpha=0.5)
        add_hidden(root, ("ClipPlane", {}), ("VisualTransform", {"transform": [0, 1, 0, 0, 0, 0, 1]}))

    with simulate(build, flow=True, classes={"/*": "iris"}) as simulation:
        frames = list(simulation.frames(20))  # more matrices than OpenGL's stack holds, if SOFA's were left on it
    for frame in frames[1:]:
        back = frame.raw[..., 0] > 0
        assert back.any() and np.array_equal(frame.labels, back) and np.array_equal(frame.raw, frames[0].raw)
        assert frame.depth[back] == pytest.approx(DISTANCE)
        assert frame.camera.project([0, 0, 0]) == pytest.approx([79.5, 59.5])
        assert abs(frame.motion.flow[back]).max() < 1e-4 and np.array_equal(frame.motion.occlusion, ~back)


@pytest.mark.parametrize("root_flags", [None, "showVisualModels"])
def test_a_transparent_model_counts_only_if_sofa_draws_it_beside_a_hidden_node(root_flags):
    def build(root):
        if root_flags:
            root.addObject("VisualStyle", displayFlags=root_flags)
        add_square(root, "iris", half=3)
        add_square(root, "solid", (-1, 0, 1), 0.5, GREEN, alpha=0.5)
        add_square(root, "glass", (1, 0, 1), 0.5, BLUE, alpha=0.5)
        add_hidden(root)

    with simulate(build, opaque=["/solid"], classes={"/*": "iris"}) as simulation:
        simulation.layers = ["/glass"]
        frame = simulation.draw()
    assert frame.labels.any()
    assert np.array_equal(frame.labels == 2, frame.raw[..., 1] > 0)
    assert np.array_equal(frame.layers["/glass"], frame.raw[..., 2] > 0)


FRONTS = {
    "clipped": ([("ClipPlane", {"normal": [0, 1, 0]})], {}),
    "clipped and moved": (
        [("VisualTransform", {"transform": [0, 1, 0, 0, 0, 0, 1], "recursive": True}), ("ClipPlane", {"id": 3})],
        {},
    ),
    "culled": ([], {"cullFace": 1, "triangles": [[0, 1, 2], [0, 3, 2]]}),
    "wireframe": ([("VisualStyle", {"displayFlags": "showWireframe"})], {"lineWidth": 3}),
    "wireframe of quads": (
        [("VisualStyle", {"displayFlags": "showWireframe"})],
        {"triangles": [], "quads": [0, 1, 2, 3]},
    ),
    "edges": ([], {"triangles": [], "edges": [[0, 2], [1, 3]], "lineWidth": 4}),
    "points": ([], {"primitiveType": "POINTS", "pointSize": 5, "color": [0, 1, 0, 1]}),
    "round points": ([], {"primitiveType": "POINTS", "pointSize": 7, "pointSmooth": True, "color": [0, 1, 0, 1]}),
    "one group": ([], {"groups": "group material -1 0 1 0 0 0 0"}),
    "unblended": ([], {"alpha": 0.5, "blendTranslucency": False}),
}


@pytest.mark.parametrize("case", FRONTS)
def test_flow_is_that_of_the_mesh_which_is_drawn(case):
    parts, data = FRONTS[case]

    def build(root):
        add_square(root, "back", half=3)
        node = root.addChild("Front")
        for kind, values in parts:
            node.addObject(kind, **values)
        add_square(node, "model", FRONT, colour=GREEN, **data)

    before, after, _ = two_frames(build, lambda root: move(root.Front.model))
    back, front = shows(before, RED), shows(before, GREEN)
    assert front.any() and np.array_equal(before.labels, back + 2 * front)
    assert before.depth[front] == pytest.approx(DISTANCE - 2) and before.depth[back] == pytest.approx(DISTANCE)
    assert abs(after.motion.flow[back]).max() < 1e-4
    assert abs(after.motion.flow[front] - flow_at(before, 2)).max() < 1e-3
    assert np.array_equal(after.motion.occlusion[back], shows(after, GREEN)[back])


def test_a_model_without_depth_test_has_its_flow_over_a_nearer_one():
    def build(root):
        add_square(root, "near", FRONT, 2)
        add_square(root, "far", colour=GREEN, depthTest=False)

    before, after, ids = two_frames(build, lambda root: move(root.far))
    near, far = shows(before, RED), shows(before, GREEN)
    assert far.any() and np.array_equal(before.labels == ids["/far"], far)
    assert abs(after.motion.flow[far] - flow_at(before, 0)).max() < 1e-3
    assert np.array_equal(after.motion.occlusion[near], shows(after, GREEN)[near])


def test_a_point_that_is_clipped_away_is_occluded():
    def build(root):
        add_square(root, "back", half=3)
        node = root.addChild("Front")
        node.addObject("ClipPlane", name="plane", active=False)
        add_square(node, centre=FRONT, colour=GREEN)

    before, after, _ = two_frames(build, lambda root: setattr(root.Front.plane, "active", True))
    front = shows(before, GREEN)
    assert after.motion.occlusion[front].mean() == pytest.approx(0.5, abs=0.05)
    assert np.array_equal(after.motion.occlusion[front], shows(after, RED)[front])


def test_flow_is_from_the_vertices_that_are_drawn_though_others_are_set():
    with simulate(add_square, flow=True) as simulation:
        before = simulation.draw()
        move(simulation.root.iris)  # SOFA sends them to OpenGL in the next step
        same = simulation.draw()
        simulation.step()
        after = simulation.draw()
    square = before.labels == 1
    assert np.array_equal(same.raw, before.raw) and abs(same.motion.flow[square]).max() < 1e-4
    assert abs(after.motion.flow[square] - flow_at(before, 0)).max() < 1e-3


def test_faces_whose_vertices_are_renumbered_have_no_flow():
    def build(root):
        add_square(root, "back", half=3)
        add_square(root, "front", FRONT, colour=GREEN)

    def renumber(root):
        root.front.position, root.front.triangles = root.front.position.value[[3, 1, 2, 0]], [[3, 1, 2], [3, 2, 0]]

    before, after, _ = two_frames(build, renumber)
    assert np.array_equal(before.raw, after.raw)
    assert np.array_equal(np.isfinite(after.motion.flow[..., 0]), shows(before, RED))


def test_the_faces_that_a_removal_leaves_keep_their_flow():
    def remove(root):
        move(root.iris)
        root.iris.triangles = [[0, 2, 3]]

    before, after, _ = two_frames(add_square, remove)
    rows, columns = np.nonzero(before.labels)
    flow, side = after.motion.flow[rows, columns], rows + columns - 139  # the diagonal is at 0
    assert abs(flow[side < 0] - flow_at(before, 0)).max() < 1e-3 and np.isnan(flow[side > 0]).all()


SHADERS = {
    "displacing": {
        "Vertex": "void main() { gl_Position = gl_ModelViewProjectionMatrix * (gl_Vertex + vec4(1, 0, 1, 0)); }"
    },
    "discarding": {"Fragment": "void main() { if (gl_FragCoord.y > 60.0) discard; gl_FragColor = vec4(0, 1, 0, 1); }"},
    "shrinking": {
        "Geometry": "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; void main() {\n"
        "for (int i = 0; i < 3; ++i) { gl_Position = gl_in[i].gl_Position * vec4(0.5, 0.5, 1, 1); EmitVertex(); } }"
    },
}


def shaded(folder, case, **data):
    def build(root):
        add_square(root, "back", half=3)
        node = root.addChild("Front")
        add_shader(node, folder, **SHADERS[case])
        add_square(node, "model", FRONT, **data)
        add_square(root.addChild("Last"), centre=(0, -1, 4), half=0.5, colour=BLUE)

    return build


@pytest.mark.parametrize(("case", "z"), [("displacing", 3), ("discarding", 2), ("shrinking", 2)])
def test_labels_depth_and_layers_follow_a_shader(tmp_path, case, z):
    frame, _ = first_frame(shaded(tmp_path, case), classes={"/*": "iris"})
    front = shows(frame, GREEN)
    assert front.any() and np.array_equal(frame.labels, shows(frame, RED) + 2 * front + 3 * shows(frame, BLUE))
    assert frame.depth[front] == pytest.approx(DISTANCE - z, rel=1e-5)
    with simulate(shaded(tmp_path, case, alpha=0.5), classes={"/*": "iris"}) as simulation:
        simulation.layers = ["/Front"]
        assert np.array_equal(simulation.draw().layers["/Front"], front)


def test_flow_shows_through_what_a_shader_discards(tmp_path):
    before, after, _ = two_frames(shaded(tmp_path, "discarding"), lambda root: move(root.Front.model))
    assert abs(after.motion.flow[shows(before, RED)]).max() < 1e-4
    assert abs(after.motion.flow[shows(before, GREEN)] - flow_at(before, 2)).max() < 1e-3


@pytest.mark.parametrize("case", ["displacing", "shrinking"])
def test_flow_is_refused_by_name_where_a_shader_moves_vertices(tmp_path, case):
    with pytest.raises(SceneError, match="/Front/shader may move the vertices of /Front/model"):
        first_frame(shaded(tmp_path, case), flow=True)


@pytest.mark.parametrize(
    ("body", "moves"),
    [
        ("/* gl_Position.x += 1.0; */ gl_Position = gl_ProjectionMatrix * gl_ModelViewMatrix * gl_Vertex;", False),
        ("vec4 eye = gl_ModelViewMatrix * gl_Vertex; gl_Position = gl_ProjectionMatrix * eye;", False),
        ("vec4 eye = gl_ModelViewMatrix * gl_Vertex; eye.x += 1.0; gl_Position = gl_ProjectionMatrix * eye;", True),
        ("gl_Position = ftransform(); gl_Position.x *= 2.0;", True),
    ],
)
def test_the_usual_vertex_shaders_have_flow(tmp_path, body, moves):
    def build(root):
        add_shader(root, tmp_path, Vertex=f"void main() {{ {body} }}")
        add_square(root)

    with pytest.raises(SceneError, match="may move") if moves else nullcontext():
        before, after, _ = two_frames(build, lambda root: move(root.iris))
        assert abs(after.motion.flow[shows(before, GREEN)] - flow_at(before, 0)).max() < 1e-3


def test_depth_is_refused_by_name_where_a_shader_shapes_a_model_without_depth_test(tmp_path):
    with pytest.raises(SceneError, match="/Front/model has no depthTest"):
        first_frame(shaded(tmp_path, "displacing", depthTest=False))


def test_layers_follow_culling_and_a_transparent_model_that_writes_depth():
    def build(root):
        add_square(root, "iris", half=3)
        add_square(root, "culled", (-2, 0, 1), 0.5, alpha=0.5, colour=(0, 0, 0), cullFace=2)  # it darkens all the same
        add_square(root, "first", (1, 0, 2), 0.5, GREEN, alpha=0.5, writeZTransparent=True)
        add_square(root, "second", (1, 0, 1), 1, BLUE, alpha=0.5)

    with simulate(build, classes={"/*": "iris"}) as simulation:
        simulation.layers = ["/second", "/"]
        frame = simulation.draw()
    assert np.array_equal(frame.layers["/second"], frame.raw[..., 2] > 0)
    assert np.array_equal(frame.layers["/"], (frame.labels == 1) & ~shows(frame, RED))


def test_the_opaque_part_of_a_partly_transparent_model_has_its_label_and_flow():
    def build(root):
        add_square(root, "back", half=3)
        materials = f"{glowing(GREEN)} {glowing(BLUE, 0.5)}"
        add_square(root, "front", FRONT, materials=materials, groups="a m 0 0 1 0 0 0 0 b m 1 1 1 0 0 0 0")

    before, after, ids = two_frames(build, lambda root: move(root.front))
    solid = shows(before, GREEN)
    assert solid.any() and np.array_equal(before.labels == ids["/front"], solid)
    assert abs(after.motion.flow[solid] - flow_at(before, 2)).max() < 1e-3
    assert abs(after.motion.flow[before.labels == ids["/back"]]).max() < 1e-4


@pytest.mark.parametrize(
    ("kind", "data"),
    [("VisualGrid", {"plane": "z", "size": 4, "nbSubdiv": 3}), ("LineAxis", {"axis": "xy", "infinite": True})],
)
def test_grids_and_axes_have_labels_and_depth(kind, data):
    def build(root):
        add_square(root, centre=(0, 0, -1), half=3, colour=BLUE)
        root.addObject(kind, name="lines", **data)

    frame, ids = first_frame(build, size=(161, 121), classes={"/*": "iris"})
    lines = frame.raw[..., :2].any(2)
    assert lines.any() and np.array_equal(frame.labels == ids["/lines"], lines)
    assert frame.depth[lines] == pytest.approx(DISTANCE, rel=1e-4)


def test_a_visual_loop_with_tags_draws_only_what_has_them():
    def build(root):
        root.addObject("DefaultVisualManagerLoop", tags="shown")
        add_square(root, half=2, tags="shown")
        add_square(root, "pupil", FRONT, colour=GREEN)

    frame, _ = first_frame(build)
    assert frame.labels.any() and np.array_equal(frame.labels, shows(frame, RED))


@pytest.mark.parametrize("swapped", [False, True])
def test_a_second_viewport_stays_out_of_the_frame(swapped):
    def build(root):
        add_square(root, half=2)
        sofa_plugin.attach(root)
        view = {"cameraPosition": [0, 0, 5], "zNear": 1, "zFar": 20, "swapMainView": swapped}
        root.addObject("OglViewport", screenPosition=[40, 40], screenSize=[40, 40], useFBO=False, **view)

    frame, _ = first_frame(build)
    assert frame.labels.any() and np.array_equal(frame.labels, shows(frame, RED))
    assert frame.depth[frame.labels == 1] == pytest.approx(5 if swapped else DISTANCE)


def test_a_manager_that_draws_from_its_own_view_is_refused_by_name(tmp_path):
    def build(root):
        add_square(root)
        add_shader(root, tmp_path, passive=True)
        root.addObject("PostProcessManager", name="blur")

    with pytest.raises(SceneError, match=r"/blur \(PostProcessManager\)"):
        first_frame(build)
