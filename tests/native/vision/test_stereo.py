import cv2
import numpy as np
import pytest
from damage import noisy
from images import image, tissue
from measures import Middlebury

import surreal_native as sn


def texture(height, width, seed):
    rng = np.random.default_rng(seed)
    noise = cv2.GaussianBlur(rng.normal(size=(height, width, 3)), (0, 0), 1.2)
    return (rng.uniform(80, 170, 3) + 120 * noise).clip(0, 255).astype(np.uint8)


def seen_from_the_right(left, disparity):
    """Of a surface whose disparity is a + b x."""
    a, b = disparity if isinstance(disparity, tuple) else (disparity, 0)
    warp = np.array([[1 - b, 0, -a], [0, 1, 0]], float)
    return cv2.warpAffine(left, warp, left.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("true", [-8, -5.5, -0.25, 0, 3, 6.75, 10])
def test_a_shifted_plane_is_found_to_a_fraction_of_a_pixel(backend, true):
    left = texture(61, 121, 0)
    found = sn.disparity(left, seen_from_the_right(left, true), 10, -8, backend=backend)
    assert (found.dtype, found.shape) == (np.float32, (61, 121))
    assert np.median(abs(found - true)) < 0.15
    assert (abs(found - true) < 1).mean() > 0.97


def test_a_slope_goes_on_where_the_other_view_ends(backend):
    left = texture(60, 200, 0)
    found = sn.disparity(left, seen_from_the_right(left, (30, -0.08)), 32, backend=backend)
    assert np.median(abs(found - (30 - 0.08 * np.arange(200)))[:, :10]) < 1


def test_an_occlusion_fails_the_check_and_is_filled_from_behind(backend):
    wall, card = texture(80, 160, 1), texture(40, 50, 2)
    left, right = wall.copy(), np.roll(wall, 4, 1)
    left[20:60, 70:120], right[20:60, 58:108] = card, card
    match = sn.match_stereo(left, right, 16, -6, backend=backend)
    hidden = np.s_[26:54, 57:67]
    assert match.consistent[hidden].mean() < 0.1
    assert np.median(match.disparity[hidden]) == pytest.approx(-4, abs=0.5)
    assert np.median(match.disparity[20:60, 70:120]) == pytest.approx(12, abs=0.1)
    assert match.density == pytest.approx(1 - (16 * 40 + 4 * 80) / (80 * 160), abs=0.03)


def test_teddy_and_venus(real_data, native):
    pairs = [Middlebury.read(real_data / "middlebury" / name) for name in ("teddy", "venus")]
    assert np.mean([pair.score(sn.disparity(pair.left, pair.right, pair.max_disparity)) for pair in pairs]) < 5.7


@pytest.mark.parametrize(
    ("height", "width", "high", "low"),
    [(1, 1, 12, -3), (3, 40, 12, -3), (47, 9, 12, -3), (50, 131, 3, -13), (250, 60, 30, -12), (21, 1011, 9, -29)],
)
def test_native_matches_python(native, height, width, high, low):
    left = image(height, width, height, 30)[0] // 2 + texture(height, width, width) // 2
    right = np.roll(seen_from_the_right(left, (2.3, 2 / width)), 1, 0) // 4 + seen_from_the_right(left, 3.4) // 4 * 3
    ours, reference = (sn.match_stereo(left, right, high, low, backend=name) for name in (native, "python"))
    assert (abs(ours.disparity - reference.disparity) < 0.01).mean() > 0.995
    assert (ours.consistent == reference.consistent).mean() > 0.995


@pytest.mark.parametrize(("low", "high"), [(0, 0), (5, 5), (-900, 100), (500, 600)])
def test_flat_views_and_any_range_give_values_in_the_range(backend, low, high):
    flat = np.full((6, 10, 3), 90, np.uint8)
    found = sn.disparity(flat, flat, high, low, backend=backend)
    assert ((found >= low) & (found <= high)).all()


def rig(lower=0.0, roll=0.0, seed=0):
    """A noisy pair of a slanted surface, and its disparity."""
    left = tissue(360, 480)
    turn = cv2.getRotationMatrix2D((239.5, 179.5), roll, 1) + np.array([[0, 0, 0], [0, 0, lower]])
    right = cv2.warpAffine(seen_from_the_right(left, (40, -0.05)), turn, (480, 360), flags=cv2.INTER_CUBIC)
    return noisy(left, 3, 2 * seed), noisy(right, 3, 2 * seed + 1), 40 - 0.05 * np.arange(480)


@pytest.mark.parametrize(("lower", "roll"), [(0, 0), (2, 0), (-7, 0.5)])
def test_the_range_and_a_misalignment_are_found(native, lower, roll):
    left, right, true = rig(lower, roll)
    match = sn.match_stereo(left, right, backend=native)
    assert (abs(match.disparity - true)[:, 40:] > 1).mean() < 0.06
    assert 5 < match.range[0] <= 16 and 38 <= match.range[1] < 50
    assert match.misalignment == pytest.approx(abs(lower), abs=0.3)


def test_a_given_range_is_aligned_too_unless_that_is_refused():
    left, right, true = rig(3)
    with_it, without = (np.mean(abs(sn.disparity(left, right, 45, align=x) - true)[:, 40:] > 1) for x in (True, False))
    assert with_it < 0.03 and without > 0.1


def test_views_that_are_swapped_or_no_pair_are_refused():
    left, right, _ = rig()
    for views, says in [
        ((right, left), "swap"),
        ((left, tissue(360, 480, 1)), "no stereo pair"),
        ((left, left), "same"),
    ]:
        with pytest.raises(sn.InputError, match=says):
            sn.match_stereo(*views)
    assert np.median(sn.disparity(right, left, min_disparity=-50)) == pytest.approx(-28, abs=2)


def test_the_views_may_differ_in_exposure():
    left, right, true = rig()
    assert np.median(abs(sn.disparity(left, (0.6 * right).astype(np.uint8)) - true)) < 0.3


def test_black_has_no_confidence():
    left, right, _ = rig()
    left[:100] = right[:100] = 0
    assert sn.match_stereo(left, right).confidence[:95].max() < 0.01


def test_confidence_tells_right_from_wrong(real_data):
    teddy = Middlebury.read(real_data / "middlebury/teddy")
    match = sn.match_stereo(teddy.left, teddy.right)
    wrong, sure = abs(match.disparity - teddy.truth) > 1, match.confidence > 0.5
    assert sure.mean() > 0.6 and wrong[sure & teddy.masks[1]].mean() < 0.02 < 0.2 < wrong[~sure & teddy.masks[1]].mean()
    assert 0 <= match.confidence.min() <= match.confidence.max() <= 1


def test_video_is_steady_and_follows_a_change():
    def jitter(matcher):
        return np.std([matcher(*rig(seed=seed)[:2]).disparity for seed in range(10)][5:], 0).mean()

    matcher = sn.StereoMatcher()
    assert jitter(matcher) < 0.4 * jitter(sn.StereoMatcher(smoothing=0))
    nearer = tissue(360, 480, 1)
    assert (abs(matcher(nearer, seen_from_the_right(nearer, 60)).disparity - 60)[:, 70:] < 1).mean() > 0.95


def test_it_can_restore_first():
    left = texture(60, 120, 0) // 5
    pair = left, seen_from_the_right(left, 4)
    assert np.array_equal(sn.disparity(*pair, 8, restore=True), sn.disparity(*sn.Restorer().pair(*pair), 8))
    assert not np.array_equal(sn.disparity(*pair, 8, restore=True), sn.disparity(*pair, 8))


def test_wrong_arguments_are_refused():
    view = texture(8, 8, 0)
    for arguments, says in [
        ((view[:7], 4), "same size"),
        ((view, 4, 5), "max_disparity"),
        ((view, 4.5), "whole"),
        ((view, 2000), "at most 1024"),
    ]:
        with pytest.raises(sn.InputError, match=says):
            sn.disparity(view, *arguments)


def test_depth_from_disparity():
    assert sn.depth_from_disparity([10, 0, -5, -10, -11], 500, 4, offset=10).tolist() == [100, 200, 400, np.inf, np.inf]


def test_the_surface_has_the_pixels_places_and_colours_and_is_cut_at_jumps(tmp_path):
    frame, depth = texture(4, 6, 0), np.array([[10.0] * 3 + [20.0] * 3] * 4)
    depth[0, 0] = np.inf
    sn.save_surface(tmp_path / "surface.ply", depth, frame, [[100, 0, 2], [0, 100, 1], [0, 0, 1]])
    mesh = pytest.importorskip("trimesh").load(tmp_path / "surface.ply", process=False)
    assert len(mesh.vertices) == 23 and len(mesh.faces) == 2 * (3 * 2 + 3 * 2) - 2
    assert mesh.vertices[-1] == pytest.approx([3 / 100 * 20, 2 / 100 * 20, 20])
    assert np.array_equal(mesh.visual.vertex_colors[:, :3], frame.reshape(-1, 3)[1:])
    assert (mesh.face_normals[:, 2] < 0).all()  # toward the camera
