"""What is past a stated limit is refused before it takes memory."""

import struct
import zlib

import cv2
import numpy as np
import pytest
from commands import assert_one_line, python

pytestmark = pytest.mark.slow

CAPPED = ["sh", "-c", 'ulimit -d 700000; exec "$@"', "sh"]


def test_under_a_memory_cap():
    code = """
import numpy as np, surreal_native as sn, sofa_plugin
huge, small = np.broadcast_to(np.uint8(1), (16000, 16000, 3)), np.zeros((8, 8, 3), np.uint8)
for call in (
    lambda: sn.Stylizer("cataract")(huge),
    lambda: sn.visibility(huge),
    lambda: sn.restore(huge),
    lambda: sn.guided_filter(huge, huge, 1, 1),
    lambda: sn.guided_filter(small, np.broadcast_to(np.uint8(1), (8, 8, 10**8)), 1, 1),
    lambda: sn.Optics(1)(huge),
    lambda: sn.disparity(huge, huge, 9),
    lambda: sn.disparity(small, small, 1024),
    lambda: sn.Style.fit([huge], None, None),
    lambda: sn.Style.fit([small] * 10**6, None, None),
    lambda: sn.Style.fit([small], [small[..., 0]], {value: str(value) for value in range(256)}),
    lambda: sn.Style.fit([small] * 101, None, None, "paper"),
    lambda: sofa_plugin.Simulation("cataract", (16385, 2)),
    lambda: sofa_plugin.Simulation("cataract", (9000, 9000)),
):
    try:
        call()
    except sn.InputError as error:
        print(error)"""
    lines = python(code, before=CAPPED).splitlines()
    assert len(lines) == 14 and all("at most" in line or "a frame must be 1 to" in line for line in lines), lines


@pytest.mark.long  # SOFA takes 2.6 GB for so many models
def test_one_label_too_many():
    code = """
import sofa_plugin
def createScene(root):
    root.addObject("InteractiveCamera", position=[0, 0, 10])
    for node in (root.addChild(f"Node{index}") for index in range(256)):
        for index in range(256):
            node.addObject("OglModel", position=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles=[[0, 1, 2]])
with sofa_plugin.Simulation(createScene, (32, 32)) as simulation:
    try:
        simulation.draw()
    except sofa_plugin.SceneError as error:
        print(error)"""
    assert "at most 65,535 labels" in python(code)


def test_a_small_file_of_a_huge_image(surreal, tmp_path):
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 20000, 20000, 1, 0, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(2501 * 20000))) + chunk(b"IEND", b"")
    )
    assert_one_line(surreal("visibility", "huge.png", before=CAPPED), "huge.png")


def test_a_small_file_of_a_huge_video(surreal, tmp_path):
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F30:1 Cmono\nFRAME\n" + bytes(99))
    assert_one_line(surreal("visibility", "huge.y4m", before=CAPPED), "huge.y4m: a frame must be 1 to")


@pytest.mark.parametrize(
    "command", [["dataset", "huge.toml"], ["style", "fit", "a.png", "--masks", "m.png", "--classes", "huge.csv"]]
)
def test_a_huge_recipe_or_class_table(surreal, tmp_path, command):
    for name in ("a.png", "m.png"):
        cv2.imwrite(tmp_path / name, np.ones((64, 64), np.uint8))
    with (tmp_path / command[-1]).open("wb") as file:
        file.truncate(2**30)
    assert_one_line(surreal(*command, before=CAPPED), "1,048,576 bytes")


@pytest.mark.parametrize("command", [["restore", "big.png"], ["stereo", "big.png", "big.tif", "--max-disparity", "9"]])
def test_running_out_of_memory_below_the_limits_is_one_line(surreal, tmp_path, command):
    for name in ("big.png", "big.tif"):
        cv2.imwrite(tmp_path / name, np.full((8000, 8000), 40, np.uint8))
    assert_one_line(surreal(*command, before=CAPPED), "out of memory")
