"""What depends on the OpenGL driver: its shader compiler's log, and its devices."""

import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from stage import add_shader, add_square, first_frame

from sofa_plugin import SceneError


def frame_with(folder, **stages):
    def build(root):
        add_shader(root, folder, **stages)
        add_square(root)

    return first_frame(build)[0]


def test_a_shader_that_compiles_with_a_warning_is_drawn(tmp_path):
    # Mesa warns only of a source that is not in its cache.
    source = f"#extension GL_unknown_{uuid.uuid4().hex} : warn\nvoid main() {{ gl_FragColor = vec4(0, 1, 0, 1); }}"
    assert frame_with(tmp_path, Fragment=source).raw[60, 80].tolist() == [0, 255, 0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("void main() { gl_FragColor = missing; }", r"Fragment shader failed.*shader\.fragment.*missing"),
        ("vec4 missing(); void main() { gl_FragColor = missing(); }", "Link of program shader failed.*missing"),
    ],
)
def test_a_broken_shader_fails_with_the_drivers_reason(tmp_path, source, message):
    with pytest.raises(SceneError, match=message):
        frame_with(tmp_path, Fragment=source)


@pytest.fixture(scope="module")
def three_gpus(tmp_path_factory):
    library = tmp_path_factory.mktemp("egl") / "three_gpus.so"
    source = Path(__file__).with_name("three_gpus.cpp")
    subprocess.run(["c++", "-shared", "-fPIC", f"-I{sys.base_prefix}/include", source, "-o", library], check=True)
    return library


@pytest.mark.parametrize(("visible", "gpu"), [("1", 1), ("2,0", 2), ("", 0)])
def test_it_draws_on_the_first_visible_cuda_device(three_gpus, visible, gpu):
    result = subprocess.run(
        [sys.executable, "-c", "from sofa_plugin.simulator.host import host; host().renderer()"],
        env=os.environ | {"LD_PRELOAD": str(three_gpus), "CUDA_VISIBLE_DEVICES": visible},
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout == f"opened GPU {gpu}\n"
