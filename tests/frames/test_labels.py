import numpy as np
import pytest
from stage import add_square, first_frame, simulate

import surreal_native as sn
from sofa_plugin.frames.labels import matches, suggested_class


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/Eye/Iris/model", "iris"),
        ("/Eye/LeftIris/Visual/OglModel1", "iris"),
        ("/Skin/iris_visual", "iris"),
        ("/Irish/model", "irish"),
        ("/Liver/Visu/VisualModel", "liver"),
        ("/Body/Liver/visual_model#2", "liver"),
        ("/OglModel", "unnamed"),
    ],
)
def test_a_path_suggests_its_class(path, expected):
    assert suggested_class(path, ["skin", "iris"]) == expected


@pytest.mark.parametrize(
    "pattern", ["/Liver", "/Liver/", "/Liver/*", "Liver", "Visu", "*/model", "/L*r", "/Liver/Visu/model", "*"]
)
def test_patterns_that_match(pattern):
    assert matches(pattern, "/Liver/Visu/model")


@pytest.mark.parametrize("pattern", ["/Live", "/Visu", "liver", "/Liver/model", "iver"])
def test_patterns_that_do_not(pattern):
    assert not matches(pattern, "/Liver/Visu/model")


def test_paths_of_nodes_and_with_brackets_match():
    assert matches("/Liver/*", "/Liver")
    assert matches("/Tool[0]", "/Tool[0]/model")


def organs(root):
    add_square(root.addChild("Liver"), "model", (-2, 0, 0))
    add_square(root.addChild("Tool"), "model", (2, 0, 0))


def test_the_last_matching_pattern_counts():
    with simulate(organs, classes={"*": "skin", "/Tool/*": "instrument"}) as simulation:
        assert [label.class_name for label in simulation.labels] == ["skin", "instrument"]


@pytest.mark.parametrize(
    "settings", [{"classes": {"/Kidney/*": "skin"}}, {"groups": ["/Kidney"]}, {"opaque": "Kidney"}]
)
def test_a_pattern_that_matches_nothing_is_an_error(settings):
    with pytest.raises(sn.InputError, match=r"Kidney.*/Liver/model"):
        first_frame(organs, **settings)


def test_a_label_without_a_style_keeps_its_look_and_is_named_once():
    with pytest.warns(sn.SurrealWarning) as caught, simulate(organs, classes={"/Liver": "sclera"}) as simulation:
        frame = list(simulation.frames(3))[-1]
    assert ["/Tool/model (tool)" in str(warning.message) for warning in caught] == [True]
    assert np.array_equal((frame.stylized != frame.raw).any(2), frame.labels == 1)


def test_with_no_matching_class_all_but_the_background_is_stylized():
    with pytest.warns(sn.SurrealWarning, match="whole-image"):
        frame, _ = first_frame(organs, style="cataract")
    assert np.array_equal((frame.stylized != frame.raw).any(2), frame.labels > 0)


def test_a_group_takes_the_place_of_the_classes_within_it():
    _, ids = first_frame(organs, classes={"/Liver/model": "iris", "/*": "skin"}, groups=["/Liver"])
    assert ids == {"/Liver": 1, "/Tool/model": 2}


def test_a_node_that_may_draw_later_can_have_a_class():
    with pytest.warns(sn.SurrealWarning, match="nothing so far"):
        first_frame(lambda root: (add_square(root), root.addChild("Late")), classes={"/Late": "skin"})
