"""What the core does to the process that it runs in."""

import pytest
from commands import python

import surreal_native as sn

START = """
import hashlib, os, sys
import surreal_native as sn
from images import CLASSES, image
def digest():
    result = sn.Stylizer("cataract", CLASSES)(*image(300, 200))
    dim = sn.Degradation(0.4, 0.5, noise=2)(result)
    others = sn.restore(dim), sn.disparity(result, dim, 9)
    return [hashlib.sha256(array).hexdigest() for array in (result, *others)], sn.visibility(result)
"""


def run(code, **environment):
    return python(START + code, **environment)


def test_the_native_path_imports_neither_torch_nor_tensorly_nor_sofa():
    assert run("digest(); print({'torch', 'tensorly', 'sofa_plugin'} & set(sys.modules))") == "set()"


def test_the_result_does_not_depend_on_the_number_of_threads():
    assert len({run("print(digest())", SURREAL_THREADS=count) for count in ("1", "2", "7")}) == 1


def test_a_forked_child_can_go_on():
    assert run("before = digest()\nif os.fork() == 0: os._exit(digest() != before)\nprint(os.wait()[1])") == "0"


def test_a_back_end_that_is_absent_is_an_error(cataract, monkeypatch):
    asking = "try: sn.Stylizer('cataract', backend='cuda')\nexcept sn.UnavailableError as error: print(error)"
    assert run("print(sn.backends())\n" + asking).startswith("('cpu', 'python')\nthere is no cuda back end here: ")
    with pytest.raises(sn.InputError, match="backend must be one of"):
        sn.Stylizer(cataract, backend="gpu")
    monkeypatch.setenv("SURREAL_INSTRUCTIONS", "mmx")
    with pytest.raises(sn.UnavailableError, match="baseline"):
        sn.Stylizer(cataract, backend="cpu")


def test_importing_the_package_imports_no_heavy_library():
    heavy = {"torch", "tensorly", "scipy", "trimesh", "safetensors"}
    assert python(f"import sys, surreal_native; print({heavy} & set(sys.modules))") == "set()"
