"""What Python can pass to a command's function, but a command line cannot."""

from pathlib import Path

import numpy as np
import pytest

import sofa_plugin
import surreal_native as sn

IMAGE = Path(__file__).parents[1] / "data/version1.png"


@pytest.mark.parametrize(
    ("name", "positional", "keywords", "says"),
    [
        ("record", ["organ"], {"overwrite": "no"}, "overwrite must be true or false, got 'no'"),
        ("record", [None], {}, "scene must be a name"),
        ("record", ["organ", 3], {}, "got int"),
        ("make_dataset", ["set"], {"overwrite": "False"}, "overwrite must be"),
        ("stylize", [IMAGE], {"keep_names": "False"}, "keep_names must be"),
        ("stylize", [[IMAGE]], {}, "got list"),
        ("restore", [IMAGE], {"progress": True}, "progress must be a function"),
        ("fit_style", [np.zeros((4, 4, 3), np.uint8)], {}, "got ndarray"),
        ("match_stereo", [IMAGE, IMAGE], {"centre": 3}, "centre must be"),
    ],
)
def test_a_wrong_type_gets_one_line_and_writes_nothing(name, positional, keywords, says, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sn.InputError, match=says):
        getattr(sofa_plugin, name)(*positional, **keywords)
    assert not list(tmp_path.iterdir())


def test_none_is_an_empty_list(tmp_path):
    assert sofa_plugin.stylize(IMAGE, tmp_path, masks=None, classes=None)["frames"] == 1
