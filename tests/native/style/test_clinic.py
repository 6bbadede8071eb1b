"""Version 2 of styles, and whitening by the population."""

import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors
from images import CLASSES, image, regions, worst

import surreal_native as sn
from surreal_native.backend.pixels import apply_curves
from surreal_native.style.codecs import LIVE
from surreal_native.style.coders import open_coder
from surreal_native.style.population import Pooled, Solver, transport

TWO = {1: "iris", 2: "pupil"}


def frames(colours, count=6, texture=10):
    for seed in range(count):
        labels = regions(64, 96, seed, 1) + 1
        noise = np.random.default_rng(seed).normal(0, texture, (64, 96, 1))
        yield (np.array([(0, 0, 0), *colours])[labels] + noise).clip(0, 255).astype(np.uint8), labels


@pytest.fixture(scope="module")
def matched():
    renders, real = list(frames([(90, 100, 110), (140, 70, 60)])), list(frames([(120, 105, 70), (110, 50, 40)]))
    style = sn.Style.fit(*zip(*real), TWO)
    return replace(
        style, clinic=sn.Clinic({"zoom": (1, 2)}, [(0, 0.1, 0.2)], 1.5, maps=Solver(renders, real, TWO).maps())
    )


def version_of(path):
    with safetensors.safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["surreal_style"])["version"]


@pytest.mark.parametrize("seed", range(5))
def test_the_transport_takes_one_gaussian_to_the_other(seed):
    rng = np.random.default_rng(seed)
    source, target = (Pooled(rng.normal(size=(2, 5)), x @ x.swapaxes(1, 2)) for x in rng.normal(size=(2, 2, 5, 9)))
    offsets, gains = transport(source, target, 1e3)
    ridge = LIVE.ridge * np.eye(5)
    assert np.allclose(gains, gains.swapaxes(1, 2))
    assert np.allclose(gains @ (source.covariances + ridge) @ gains, target.covariances + ridge)
    assert np.allclose(np.einsum("ki,kij->kj", source.means, gains) + offsets, target.means)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_the_population_takes_the_real_colours(matched, depth):
    stylizer = sn.Stylizer(matched, TWO, whitening="population")
    stylizer.depth = depth
    results = [(stylizer(frame, labels), labels) for frame, labels in frames([(90, 100, 110), (140, 70, 60)])]
    for value, colour in {1: (120, 105, 70), 2: (110, 50, 40)}.items():
        assert np.concatenate([x[labels == value] for x, labels in results]).mean(0) == pytest.approx(colour, abs=3)


def test_two_irises_stay_different_at_full_strength_unless_each_frame_is_whitened(matched):
    def apart(whitening):
        eyes = [next(frames([iris, (140, 70, 60)])) for iris in ((70, 100, 140), (110, 100, 80))]
        blue, brown = (
            sn.Stylizer(matched, TWO, whitening=whitening)(x, labels)[labels == 1].mean(0) for x, labels in eyes
        )
        return np.linalg.norm(blue - brown)

    assert apart("population") > 45 and apart("frame") < 10


def test_a_frame_owes_nothing_to_earlier_ones_and_a_class_without_a_map_stays(cataract, backend):
    stylizer = sn.Stylizer(cataract, CLASSES, whitening="population", backend=backend)
    frame, labels = image()
    first = stylizer(frame, labels)
    stylizer(*image(seed=1))
    assert np.array_equal(stylizer(frame, labels), first)
    assert np.array_equal(first[labels == 5], frame[labels == 5]) and worst(first[labels == 3], frame[labels == 3]) > 5


@pytest.mark.parametrize("depth", [1, 3, 4])
def test_fixed_maps_agree_with_the_reference(cataract, native, depth):
    def stylized(backend):
        return sn.Stylizer(cataract, CLASSES, 0.9, depth, "case5014", whitening="population", backend=backend)(*image())

    assert worst(stylized(native), stylized("python")) <= 2


def test_what_each_level_meets_agrees_with_the_reference():
    rng = np.random.default_rng(0)
    offsets = [rng.normal(0, 0.1, (1, n)).astype(np.float32) for n in LIVE.widths]
    gains = [(np.eye(n) + rng.normal(0, 0.02, (1, n, n))).astype(np.float32) for n in LIVE.widths]
    means = {}
    for backend, mapped in (("cpu", 0), ("cpu", 3), ("python", 3)):
        coder = open_coder(LIVE, backend, None)
        coder.set_maps(offsets, gains)
        found = coder.statistics(image()[0], np.ones((96, 128), np.uint8), np.array([1]), np.int32([0]), 1, mapped)
        means[backend, mapped] = np.hstack(found[0])
    assert abs(means["cpu", 3] - means["python", 3]).max() < 0.01 < abs(means["cpu", 3] - means["cpu", 0]).max() / 3


def test_curves_on_the_gpu_are_those_of_the_host(gpu):
    frame, labels = image()
    tables = np.random.default_rng(0).integers(0, 256, (7, 256, 3), np.uint8)
    expected = tables[labels[..., None], frame, np.arange(3)]
    assert np.array_equal(apply_curves(frame, tables, labels), expected)
    assert np.array_equal(np.asarray(apply_curves(sn.to_device(frame), tables, sn.to_device(labels))), expected)


def test_a_style_without_maps_whitens_by_frame(cataract):
    fitted = replace(cataract, clinic=None)
    assert np.array_equal(
        *(sn.Stylizer(x, CLASSES, whitening=how)(*image()) for x, how in [(fitted, "population"), (cataract, "frame")])
    )


def test_only_a_style_with_a_clinic_is_saved_as_version_2(matched, tmp_path):
    matched.save(tmp_path / "a.style")
    replace(matched, clinic=None).save(tmp_path / "b.style")
    again = sn.Style.load(tmp_path / "a.style")
    assert [version_of(tmp_path / name) for name in ("a.style", "b.style")] == [2, 1]
    assert again.digest == matched.digest != sn.Style.load(tmp_path / "b.style").digest
    assert again.clinic.to_json() == matched.clinic.to_json()
    frame = next(frames([(9, 99, 199), (99, 9, 9)]))
    assert np.array_equal(*(sn.Stylizer(x, TWO, whitening="population")(*frame) for x in (again, matched)))


@pytest.mark.parametrize(
    ("entries", "says"),
    [
        ({"microscope": {"zoom": (2, 1)}}, "greatest zoom"),
        ({"patients": {"pupil": (np.nan, 1)}}, "least pupil"),
        ({"camera": {"blur": (0, 99)}}, "blur"),
        ({"camera": {"iso": (0, 1)}}, "iso"),
        ({"tone": [(0, 2)] * 3}, "tone"),
        ({"reflections": [(0, 0, 0)]}, "reflections"),
        ({"aspect": 0}, "aspect"),
    ],
)
def test_a_clinic_is_checked(entries, says):
    with pytest.raises(sn.InputError, match=says):
        sn.Clinic(**entries)


def test_the_camera_has_known_values():
    camera = {"blur": (2, 2), "grain": (4, 4), "gamma": (2, 2), "red": (2, 2)}
    clinic = sn.Clinic(camera=camera, tone=[(0, 1), (0.2, 1), (0, 1)])
    assert clinic.optics_of(0, 360) == sn.Optics(blur=1, grain=2)
    assert clinic.tone_table(0)[[0, 102, 255]].tolist() == [[0, 10, 0], [82, 69, 41], [255, 255, 255]]
    assert np.array_equal(clinic.tone_table(0, 0)[:, 1], np.arange(256))
