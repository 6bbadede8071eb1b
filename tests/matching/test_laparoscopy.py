"""The scene is matched to frames of itself, under a scope and a white balance that are known."""

import numpy as np
import pytest
import spheres

import sofa_plugin
import surreal_native as sn
from sofa_plugin.io.images import write_image


@pytest.mark.slow
def test_the_scope_and_the_colours_are_found(tmp_path):
    scene, materials = spheres.save(tmp_path / "a.scn"), {"/Ball": "liver"}
    (tmp_path / "real").mkdir()
    scope = {"circle": 1.2, "exposure": 0.45, "vignette": 0.8}
    with sofa_plugin.Simulation(scene, (360, 270), 5, fps=1, camera="orbit", materials=materials, scope=scope) as real:
        frames = [(255 * (frame.raw / 255) ** [1, 1, 0.75]).astype(np.uint8) for frame in real.frames(4)]
    for index, frame in enumerate(frames):
        write_image(tmp_path / f"real/{index}.png", frame)
    result = sofa_plugin.match(tmp_path / "real", tmp_path / "own.style", scene=scene, materials=materials)
    found = sn.Style.load(result["style"]).clinic.laparoscope
    assert found["circle"] == pytest.approx(1.2, abs=0.04) and found["vignette"] == pytest.approx(0.8, abs=0.15)
    with sofa_plugin.Simulation(scene, (360, 270), materials=materials, style=result["style"]) as matched:
        assert matched.draw().stylized.mean((0, 1)) == pytest.approx(np.mean(frames, (0, 1, 2)), abs=6)


def test_video_that_shows_no_tissue_is_refused(tmp_path):
    write_image(tmp_path / "sky.png", np.full((120, 160, 3), (90, 140, 220), np.uint8))
    with pytest.raises(sn.InputError, match="reddish tissue in 0 of"):
        sofa_plugin.match(tmp_path / "sky.png", tmp_path / "own.style", scene="organ")
    assert not (tmp_path / "own.style").exists()
