import cv2
import numpy as np
import pytest
import spheres
from spheres import simulation

import sofa_plugin
from sofa_plugin import Material
from sofa_plugin.config.materials import MATERIALS
from surreal_native import InputError

TISSUES = [name for name in MATERIALS if name not in ("steel", "plastic")]


def draw(**options):
    with simulation(**options) as running:
        return running.draw()


def detail(image):
    grey = image.mean(2, np.float32)
    return grey - cv2.GaussianBlur(grey, (0, 0), 2)


def inner(frame, margin=15):
    return cv2.erode((frame.labels == 1).view(np.uint8), np.ones((margin, margin))) > 0


@pytest.mark.parametrize("name", TISSUES)
def test_a_material_adds_detail_and_leaves_the_ground_truth(name):
    bare, made = draw(), draw(materials={"/Ball": name})
    assert np.median(abs(detail(made.raw))[inner(bare)]) > 3 * np.median(abs(detail(bare.raw))[inner(bare)])
    assert np.array_equal(made.labels, bare.labels) and np.array_equal(made.depth, bare.depth)
    assert made.legend[0].class_name == name and np.array_equal(made.raw.any(2), bare.labels > 0)


@pytest.mark.parametrize("scope", [None, {"distortion": 0.3, "field_of_view": 80, "cavity": 0}])
def test_the_detail_moves_with_the_flow(scope):
    dry = Material.like("bowel", wetness=0)
    with simulation((480, 360), {"turning": 2}, flow=True, materials={"/Ball": dry}, scope=scope) as running:
        first, second = running.frames(2)
    x, y = np.moveaxis(np.nan_to_num(second.motion.flow) + np.indices((480, 360), np.float32).T, 2, 0)
    before, after, seen = detail(first.raw), detail(second.raw), inner(first, 31) & ~second.motion.occlusion
    followed = cv2.remap(after, x, y, cv2.INTER_CUBIC)
    assert np.corrcoef(before[seen], followed[seen])[0, 1] > 0.8 > 0.3 > np.corrcoef(before[seen], after[seen])[0, 1]


def test_the_seed_varies_it_and_repeats_it():
    one, again, other = (draw(seed=seed, materials={"/Ball": "fat"}).raw for seed in (1, 1, 2))
    assert (
        np.array_equal(one, again)
        and np.corrcoef(detail(one)[80:160, 120:200].flat, detail(other)[80:160, 120:200].flat)[0, 1] < 0.3
    )


def test_it_stays_on_a_mesh_whose_vertices_are_removed_and_renumbered():
    def createScene(root):
        root.addObject("InteractiveCamera", position=[0, 0, 3], lookAt=[0, 0, 0])
        root.addChild("Ball").addObject(
            "OglModel", name="model", position=spheres.MESH.vertices, triangles=spheres.MESH.faces
        )

    with sofa_plugin.Simulation(createScene, (160, 120), materials={"/Ball": "bowel"}) as running:
        before, model = running.draw(), running.root.Ball.model
        cut = spheres.MESH.copy()
        cut.update_faces(cut.triangles_center[:, 2] > -0.5)
        cut.remove_unreferenced_vertices()
        model.position.value, model.triangles.value = cut.vertices, cut.faces
        running.step()
        assert len(cut.vertices) < len(spheres.MESH.vertices)
        assert np.mean(abs(running.draw().raw.astype(int) - before.raw)) < 0.3


def test_it_can_be_changed_while_the_scene_runs():
    with simulation() as running:
        bare = running.draw()
        running.attachment.change(
            materials={"/Ball": Material("kidney", colour=(0.1, 0.6, 0.1), patches=(0.1, 0.6, 0.1))}
        )
        made = running.draw()
        with pytest.raises(InputError, match="materials: '/Bal' matches no label"):
            running.attachment.change(materials={"/Bal": "fat"})
        running.attachment.change(materials="off")
        assert np.array_equal(running.draw().raw, bare.raw)
    assert made.legend[0].class_name == "kidney" and np.median(made.raw[inner(made)], 0).argmax() == 1


def test_a_file_defines_a_material_and_a_recording_keeps_it(tmp_path):
    (tmp_path / "own.toml").write_text('name = "spleen"\nlike = "liver"\nvessels = 2', "utf-8-sig", newline="\r\n")
    options = {"size": (64, 48), "frames": 1, "save": ["raw", "labels", "stylized"], "scope": "laparoscope,angle=0"}
    sofa_plugin.record(
        spheres.save(tmp_path / "a.scn"), tmp_path / "run", materials=f"/Ball={tmp_path}/own.toml", **options
    )
    recording = sofa_plugin.Recording(tmp_path / "run")
    assert recording.labels[0].class_name == "spleen" and recording[0].camera.distortion[0] == -0.1
    sofa_plugin.stylize(tmp_path / "run", tmp_path / "again", pictures=True)
    assert np.array_equal(sofa_plugin.read_image(tmp_path / "again/stylized/000000.png"), recording[0].stylized)


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ("lever", "no material 'lever'"),
        ({"vessels": 1}, "name"),
        ({"like": "fat", "colour": [255, 0, 0]}, "from 0 to 1"),
    ],
)
def test_a_mistake_is_named(given, says):
    with pytest.raises(InputError, match=says):
        sofa_plugin.Settings(materials={"/Ball": given})


def test_the_cataract_style_is_put_on_an_eye_or_when_it_is_asked_for():
    plain, eye = draw(), draw(classes={"/Ball": "iris"})
    with pytest.warns(match="whole-image"):
        asked = draw(style="cataract")
    assert [np.array_equal(frame.stylized, frame.raw) for frame in (plain, eye, asked)] == [True, False, False]
