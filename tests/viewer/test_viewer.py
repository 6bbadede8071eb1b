"""`surreal view` in a real window, driven by real key and mouse events."""

import json
import os
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from commands import assert_one_line, manifest_of

from sofa_plugin import Simulation
from sofa_plugin.display.overlay import NOTICE_SECONDS
from sofa_plugin.io.colours import colour_labels

SIZE = (640, 360)
OUTSIDE_THE_PANEL = np.s_[:, 260:]
CANNULA, PUPIL = colour_labels(np.array([3, 19], np.uint16))


class Viewer:
    def __init__(self, display, folder, *options):
        self.folder, self.environment = folder, os.environ | {"DISPLAY": display}
        command = [sys.executable, "-m", "sofa_plugin", "view", "--size", "640x360", "--smoothing", "0", *options]
        self.process = subprocess.Popen(command, cwd=folder, env=self.environment, stdout=subprocess.PIPE, text=True)
        self.window = self.xdotool("search", "--sync", "--onlyvisible", "--name", "SurReal").split()[0]
        self.xdotool("windowmove", self.window, 0, 0, "windowfocus", self.window)
        self.until(lambda pixels: pixels.mean() > 20)

    def xdotool(self, *arguments):
        return subprocess.check_output(["xdotool", *map(str, arguments)], env=self.environment, text=True, timeout=60)

    def pixels(self, size=SIZE):
        # Xvfb keeps its screen in an XWD file, which ends with the pixels.
        screen = np.fromfile(os.environ["SURREAL_TEST_SCREEN"], np.uint8)[-1024 * 768 * 4 :].reshape(768, 1024, 4)
        return screen[: size[1], : size[0], 2::-1]

    def until(self, condition, size=SIZE):
        for _ in range(600):
            if condition(pixels := self.pixels(size)):
                return pixels
            assert self.process.poll() is None
            time.sleep(0.05)
        pytest.fail("the window never showed that")

    def shows(self, image):
        self.until(
            lambda pixels: np.array_equal(pixels[OUTSIDE_THE_PANEL], image[OUTSIDE_THE_PANEL]), image.shape[1::-1]
        )

    def quit(self):
        self.xdotool("key", "q")
        assert self.process.wait(60) == 0


@pytest.fixture
def open_viewer(display, tmp_path):
    viewers = []
    yield lambda *options: viewers.append(Viewer(display, tmp_path, *options)) or viewers[-1]
    for viewer in viewers:
        viewer.process.kill()
        viewer.process.communicate()


def area(pixels, colour):
    return (pixels == colour).all(2)


def test_keys_and_resizing(open_viewer, tmp_path):
    viewer = open_viewer("--min-fps", "0", "--optics", "grain=0")  # grain would differ with each draw
    with Simulation("cataract", SIZE, smoothing=0, optics={"grain": 0}) as reference:
        first, second = reference.frames(2)
        viewer.xdotool("key", "space", "r")
        viewer.shows(first.stylized)
        assert not np.array_equal(viewer.pixels(), first.stylized)
        viewer.xdotool("key", "2")
        viewer.shows(first.raw)
        viewer.xdotool("key", "s", "1")
        viewer.shows(second.stylized)
        viewer.xdotool("key", "n", "m", "d", "p")
        reference.attachment.change(weights={"case5013": 0.75, "case5014": 0.25}, alpha=0.9)
        viewer.shows(reference.draw().stylized)
        viewer.xdotool("key", "h")
        viewer.until(lambda pixels: (pixels[230:260, 8:258] != reference.draw().stylized[230:260, 8:258]).mean() > 0.5)
        viewer.xdotool("key", "i", "windowsize", viewer.window, 801, 451)
        reference.resize((801, 451))
        viewer.until(lambda pixels: np.array_equal(pixels, reference.draw().stylized), (801, 451))
    viewer.quit()
    assert cv2.imread(str(tmp_path / "out/live/screenshot-001.png")).shape == (360, 640, 3)


def test_the_mouse_moves_the_instrument_zooms_and_orbits(open_viewer):
    viewer = open_viewer(
        "--view",
        "labels",
        "--no-overlay",
        "--set=phase=hydro",
        "--set=scripted=false",
        "--set=gaze_x=0",
        "--set=gaze_y=0",
        *(f"--set={name}=0" for name in ("aim_x", "aim_y", "roll", "drift")),
    )
    for x, y in ((345, 165), (295, 195)):
        viewer.xdotool("mousemove", 320, 180, "mousedown", 1, "mousemove", x, y)
        viewer.until(
            lambda pixels, x=x, y=y: (
                area(pixels, CANNULA)[y - 2 : y + 5, x - 3 : x + 4].any() and not area(pixels, CANNULA)[: y - 6].any()
            )
        )
        viewer.xdotool("mouseup", 1)
    pupil = area(viewer.pixels(), PUPIL).sum()
    viewer.xdotool("click", 4, "click", 4)
    pixels = viewer.until(lambda pixels: area(pixels, PUPIL).sum() == pytest.approx(pupil * 1.12**4, rel=0.03))
    width, height = (area(pixels, PUPIL).any(axis).sum() for axis in (0, 1))
    viewer.xdotool("mousemove", 300, 100, "mousedown", 3, "mousemove", 400, 100, "mousemove", 460, 100, "mouseup", 3)
    pixels = viewer.until(
        lambda pixels: area(pixels, PUPIL).any(0).sum() == pytest.approx(width * np.cos(np.pi / 4), rel=0.08)
    )
    assert area(pixels, PUPIL).any(1).sum() == pytest.approx(height, rel=0.05)
    viewer.quit()


def test_a_phase_is_practised_with_the_pointer_and_a_key(open_viewer, tmp_path):
    viewer = open_viewer("--practice", "implantation", "--set", "pace=2")
    viewer.xdotool("mousemove", 330, 170, "mousemove", 320, 180, "key", "e")
    attempt = tmp_path / "out/live/attempt-001.json"
    viewer.until(lambda _: attempt.exists() and attempt.stat().st_size)
    viewer.quit()
    assert json.loads(attempt.read_text())["score"]["phases"][0]["done"]
    assert attempt.with_suffix(".html").exists() and "not validated" in viewer.process.stdout.read()


def test_it_says_when_it_shrinks_and_records_at_full_resolution(open_viewer, tmp_path):
    def amber(pixels):
        return (abs(pixels[:260, :260] - np.array([255, 200, 90])).max(2) < 25).any(1).sum()

    viewer = open_viewer("--min-fps", "1000", "--backend", "python", "--view", "depth")
    time.sleep(NOTICE_SECONDS + 1)  # the first notice is amber too
    viewer.until(lambda pixels: amber(pixels) > 4)
    viewer.xdotool("key", "c")
    viewer.until(lambda _: (tmp_path / "out/live/take-001/manifest.json").exists())
    viewer.quit()
    manifest = manifest_of(tmp_path / "out/live/take-001")
    assert manifest["finished"] and manifest["settings"]["shrink"] == 1


def test_without_a_display_it_says_so(surreal):
    assert_one_line(surreal("view", DISPLAY="", WAYLAND_DISPLAY=""), "needs a display")
