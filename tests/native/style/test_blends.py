import numpy as np
import pytest
import torch
from images import CLASSES, image, psnr, worst

import surreal_native as sn
from sofa_plugin.config import text as spelling
from surreal_native.style import wct
from surreal_native.style.blend import joined
from surreal_native.style.covariances import matrix_power
from surreal_native.style.weighting import shares_at

FRAME = image(48, 64)


def result(style, weights, time=None):
    return sn.Stylizer(style, CLASSES, weights=weights)(*FRAME, time=time)


@pytest.mark.parametrize("seed", range(4))
def test_with_a_negligible_ridge_features_get_the_styles_mean_and_covariance(seed):
    rng = np.random.default_rng(seed)
    features = torch.tensor(rng.normal(size=(1, 40, 50, 8)) @ rng.normal(size=(8, 8)) + 3).float().permute(0, 3, 1, 2)
    classes = torch.tensor(rng.integers(-1, 2, (40, 50)))
    means, factors = rng.normal(size=(2, 8)), rng.normal(size=(2, 8, 20))
    covariances = factors @ factors.transpose(0, 2, 1) / 20
    transforms = wct.Transforms(1e-9, torch.float64)
    transforms.set_style([means.astype(np.float32)], [np.array([matrix_power(c, 1e-9, 0.5) for c in covariances])])
    changed = transforms.add_change(0, features, classes, [1, 1], wct.Past(0, False), features.clone())
    cells = wct.as_cells(changed).numpy()
    for k in range(2):
        own = cells[classes.flatten() == k]
        assert own.mean(0) == pytest.approx(means[k], abs=1e-3)
        assert np.cov(own.T, bias=True) == pytest.approx(covariances[k], abs=1e-3)


@pytest.mark.parametrize("rank", [1, 3, "adaptive", None])
def test_no_blend_yields_a_nan(rank):
    rng = np.random.default_rng(0)
    frames = [np.zeros((64, 64, 3), np.uint8), np.full((64, 64, 3), 255, np.uint8), image(64, 64, texture=300)[0]]
    style = sn.Style.fit(frames, rank=rank)
    for weights in [*np.eye(3), [1e-300, 1e300, 0], [5e-324, 0, 0], *rng.dirichlet([0.05] * 3, 8), sn.RandomBlend(3)]:
        blended = sn.style.blend.blend(style, ["*"], shares_at(style, weights, 0))
        assert all(np.isfinite(values).all() for part in blended for values in part)


def test_numbers_weigh_all_classes_but_those_that_are_named(cataract):
    everything = dict.fromkeys(CLASSES.values(), "case5013") | {"iris": "case5316"}
    assert np.array_equal(result(cataract, {"case5013": 1, "iris": "case5316"}), result(cataract, everything))


def test_keyframes_rest_at_their_ends_and_are_interpolated_between(cataract):
    first, last = {"iris": "case5013"}, "case5316"
    keyframes = sn.Keyframes({3: last, 1: first})
    for time, weights in ((-5, first), (1, first), (3, last), (99, last)):
        assert np.array_equal(result(cataract, keyframes, time), result(cataract, weights))
    ends = [shares_at(cataract, weights, 0)["iris"] for weights in (first, last)]
    assert shares_at(cataract, keyframes, 1.5)["iris"] == pytest.approx(0.75 * ends[0] + 0.25 * ends[1])


def test_a_random_blend_depends_on_its_seed_alone(cataract):
    one, again, other = (result(cataract, sn.RandomBlend(seed)) for seed in (1, 1, 2))
    assert np.array_equal(one, again) and worst(one, other) > 5
    assert np.array_equal(one, result(cataract, sn.RandomBlend(1).draw(cataract)))
    apart, together = (sn.RandomBlend(1, by_class=by_class).draw(cataract) for by_class in (True, False))
    assert apart["iris"] != apart["skin"] and together["iris"] == together["skin"]


def test_a_wandering_blend_has_no_jump(cataract):
    shares = np.array([shares_at(cataract, sn.RandomBlend(0, 1), time)["iris"] for time in np.arange(0, 3, 0.02)])
    assert abs(np.diff(shares, axis=0)).max() < 0.02 < 0.1 < np.ptp(shares, axis=0).max()


def test_a_small_change_of_weights_keeps_the_smoothed_past(cataract, backend):
    busy, weights = image(48, 64, 1, 60), {"case5013": 1, "case5316": 1.02}
    steady, changing = (
        sn.Stylizer(cataract, CLASSES, depth=2, weights=w, backend=backend)
        for w in (weights, weights | {"case5316": 1})
    )
    steady(*busy)
    changing(*busy)
    changing.weights = weights
    changed = changing(*FRAME)
    assert psnr(changed, steady(*FRAME)) > 50 > psnr(changed, sn.Stylizer(cataract, CLASSES, 1, 2, weights)(*FRAME))


def test_joined_styles_keep_their_statistics_and_fill_each_others_gaps(cataract):
    own = sn.Style.fit(*zip(image(200, 300, 4)), {3: "iris"}, rank=None)
    both = joined({"theirs": (cataract, "case5316"), "own": (own, None)})
    assert worst(result(both, "theirs"), result(cataract, "case5316")) <= 1
    assert np.array_equal(result(both, "own"), result(both, {"theirs": 1, "iris": "own"}))


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("a=2,b", {"a": 2, "b": 1}),
        ("a, iris=b*2+c", {"a": 1, "iris": {"b": 2, "c": 1}}),
        ("random", sn.RandomBlend()),
        ("random:seed=0,period=2,by_class=0", sn.RandomBlend(0, 2, False)),
        (
            "0: a; 2.5: iris=b; 4: random:seed=3",
            sn.Keyframes({0: {"a": 1}, 2.5: {"iris": {"b": 1}}, 4: sn.RandomBlend(3)}),
        ),
    ],
)
def test_weights_as_text(text, weights):
    assert spelling.weights(text) == weights == spelling.weights(spelling.format_weights(weights))


def test_mistakes_are_named_before_the_first_frame(cataract):
    for call, says in [
        (lambda: sn.Stylizer(cataract, weights=sn.Keyframes({0: "case5013", 9: "case1"})), "case1"),
        (lambda: sn.Stylizer(cataract, weights=sn.Keyframes({0: sn.RandomBlend(period=1)})), "themselves"),
        (lambda: sn.Stylizer(cataract, weights=sn.RandomBlend(period=1))(FRAME[0]), "time"),
        (lambda: sn.Keyframes({float("nan"): None}), "time"),
        (lambda: sn.RandomBlend(-1), "seed"),
        (lambda: spelling.weights("random:sed=1"), "sed"),
    ]:
        with pytest.raises(sn.InputError, match=says):
            call()
