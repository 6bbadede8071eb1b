"""The microscope, and how a run takes its clinic from a style."""

from dataclasses import replace

import numpy as np
import pytest

import sofa_plugin
import surreal_native as sn
from sofa_plugin import Microscope, Recipe, Settings, Simulation, cli


def dot(root, seed, clinic=None, **numbers):
    """A small square at (4, 0, 0)."""
    corners = [[3.5, -0.5, 0], [4.5, -0.5, 0], [4.5, 0.5, 0], [3.5, 0.5, 0]]
    root.addObject("OglModel", name="iris", position=corners, quads=[[0, 1, 2, 3]])
    Microscope(root, clinic, seed, **numbers)


def place(frame):
    return np.argwhere(frame.labels).mean(0)[::-1] + 0.5 - 130


@pytest.fixture
def clinic_style(cataract, tmp_path):
    def save(name, **entries):
        replace(cataract, clinic=sn.Clinic(**entries)).save(tmp_path / f"{name}.style")
        return str(tmp_path / f"{name}.style")

    return save


@pytest.mark.parametrize(
    ("numbers", "pixel"),
    [({}, (40, 0)), ({"zoom": 2}, (80, 0)), ({"roll": 90}, (0, 40)), ({"roll": 90, "aim_x": 1, "aim_y": 2}, (-10, 60))],
)
def test_it_frames_the_scene_as_its_numbers_say(numbers, pixel):
    with Simulation(dot, (260, 260), arguments=numbers) as simulation:
        assert place(simulation.draw()) == pytest.approx(pixel, abs=0.6)


def test_it_drifts_alike_after_a_reset_and_leaves_a_camera_that_was_moved():
    with Simulation(dot, (260, 260), fps=1, dt=0.5, arguments={"drift": 3}) as simulation:
        path = np.array([place(frame) for frame in simulation.frames(5)])
        assert 2 < np.ptp(path, axis=0).max() < 60
        simulation.reset()
        assert np.array_equal([place(frame) for frame in simulation.frames(5)], path)
        simulation.camera.findData("position").value = [4, 0, 190]
        assert [place(frame) for frame in simulation.frames(2)] == pytest.approx(np.zeros((2, 2)), abs=0.6)


def test_seeds_take_styles_in_turn_and_what_is_named_wins(clinic_style):
    styles = [clinic_style(f"z{zoom}", microscope={"zoom": (zoom, zoom)}) for zoom in (1, 2)]
    for seed, arguments, x in [(0, {}, 40), (1, {}, 80), (2, {}, 40), (1, {"zoom": 1.5}, 60)]:
        with Simulation(dot, (260, 260), seed, style=styles, arguments=arguments) as simulation:
            assert place(simulation.draw())[0] == pytest.approx(x, abs=0.6)
            assert simulation.settings.style == styles[seed % 2]


@pytest.mark.parametrize(
    "given", ["--style a.style --style b.style", "--style a.style b.style", "--style a.style,b.style"]
)
def test_the_command_line_takes_several_styles(given):
    args = cli.parse(["record", *given.split(), "organ"])
    assert (args.style, args.scene) == (["a.style", "b.style"], "organ")


def test_only_a_default_size_takes_the_aspect(clinic_style):
    style = clinic_style("square", aspect=1)
    for size, expected in [({}, (720, 720)), ({"size": (1280, 720)}, (1280, 720))]:
        with Simulation(dot, style=style, **size) as simulation:
            assert simulation.draw().raw.shape[1::-1] == expected
    assert Recipe.of(None, {"settings": {"style": style}}).size == (540, 540)
    assert Recipe.of(None, {"settings": {"style": style}, "size": (960, 540)}).size == (960, 540)


def test_optics_that_are_named_win_over_the_clinics():
    base = Settings(clinic_camera="all")
    assert base.updated(optics={"blur": 0}).clinic_camera == ("tone", "sharpen", "grain", "aperture", "compression")
    assert base.updated(optics="off").clinic_camera == base.updated(optics=sn.Optics()).clinic_camera == ("tone",)


def test_the_camera_looks_alike_at_any_size(clinic_style):
    style = clinic_style("soft", camera={"blur": (8, 8)})
    for side in (180, 360):
        with Simulation(dot, (side, side), style=style, clinic_camera="blur", alpha=0) as simulation:
            frame = simulation.draw()
        assert np.array_equal(frame.stylized, sn.Optics(blur=side / 90)(frame.raw))


@pytest.mark.slow
def test_a_style_whose_video_showed_no_instrument_gives_no_warning(cataract):
    tissues = ("skin", "sclera", "iris", "pupil")
    statistics = {name: cataract.statistics[name] for name in (*tissues, "*")}
    style = replace(cataract, classes=tissues, statistics=statistics)
    with Simulation("cataract", (64, 48), style=style) as simulation:
        assert simulation.draw().legend[0].class_name == "instrument"


@pytest.mark.slow
def test_a_recording_in_a_clinics_style_is_restyled_to_its_own_frames(tmp_path):
    options = {"style": "any-clinic", "frames": 2, "size": (160, 90), "seed": 3}
    for name, more in {"whole": ["depth"], "flat": []}.items():
        sofa_plugin.record("cataract", tmp_path / name, save=["raw", "labels", "stylized", *more], **options)
    sofa_plugin.stylize(tmp_path / "whole", tmp_path / "again", pictures=True)
    again = sofa_plugin.read_image(tmp_path / "again/stylized/000001.png")
    assert np.array_equal(again, sofa_plugin.Recording(tmp_path / "whole")[1].stylized)
    with pytest.warns(sn.SurrealWarning, match="depth of field is left out"):
        sofa_plugin.stylize(tmp_path / "flat", tmp_path / "other")
