"""The capsule's tear, and the mesh that opens along it. Neither needs SOFA."""

import cmath
import math

import numpy as np
import pytest

from sofa_plugin.scenes.eye.meshes import lattice
from sofa_plugin.scenes.eye.rhexis import Rhexis
from sofa_plugin.scenes.eye.tear import Tear, areas


def with_a_flap(radius=2.7, taut=0):
    rhexis = Rhexis(taut)
    for place in (*np.linspace(0, radius, 20), *radius * np.exp(1j * np.linspace(0, 0.4, 8))):
        rhexis.cut(complex(place))
    return rhexis


def lead(rhexis, angle, radius=2.7, bulge=0):
    """One grasp, from which the tip goes so far round a circle."""
    rhexis.release()
    rhexis.grasp(start := rhexis.behind(0.5))
    for turn in np.arange(0, angle, 0.03):
        rhexis.pull(cmath.rect(radius, cmath.phase(start) + turn), bulge)


def test_a_folded_flap_tears_along_the_tips_circle_at_half_its_speed():
    rhexis = with_a_flap()
    start = cmath.phase(rhexis.behind(0.5))
    lead(rhexis, 2)
    assert cmath.phase(rhexis.front) == pytest.approx(start + 1, abs=0.05)
    assert abs(rhexis.front) == pytest.approx(2.7, abs=0.08)


@pytest.mark.parametrize("radius", [2, 2.4, 2.9])
def test_with_new_grasps_it_closes_into_that_circle(radius):
    rhexis = with_a_flap(radius)
    for _ in range(12):
        lead(rhexis, 2, radius)
    diameter, roundness, centre = rhexis.opening
    assert diameter == pytest.approx(2 * radius, abs=0.15) and roundness > 0.9 and abs(centre) < 0.1


def test_one_long_grasp_or_a_shallow_chamber_sends_it_outward():
    long, shallow = with_a_flap(), with_a_flap()
    lead(long, 6)
    lead(shallow, 2.2, bulge=0.8)
    assert abs(long.front) > 3.4 and shallow.running


@pytest.mark.parametrize("taut", [1j, -1, -1j])
def test_where_the_zonule_is_taut_a_flap_that_keeps_to_the_ring_runs_out(taut):
    rhexis = with_a_flap(taut=taut)
    for _ in range(12):
        if not rhexis.running:
            lead(rhexis, 2)
    assert rhexis.running and 0 < cmath.phase(rhexis.front / taut) < 1.2


def test_nothing_tears_without_a_flap_a_grasp_or_tension():
    short, missed, slack = Rhexis(), with_a_flap(), with_a_flap()
    for place in (0j, 0.5 + 0j):
        short.cut(place)
    for rhexis, grasp, tip in ((short, 0.1, 2j), (missed, -2, 2j), (slack, 1.5, 2)):
        length = rhexis.length
        rhexis.grasp(complex(grasp))
        rhexis.pull(complex(tip), 0)
        assert rhexis.length == length


def test_a_needle_does_not_cut_the_whole_circle():
    rhexis = with_a_flap()
    for turn in np.linspace(0.4, 7, 200):
        rhexis.cut(cmath.rect(2.7, turn))
    assert rhexis.length < 4.3 and not rhexis.loop


@pytest.mark.parametrize(("way", "comes_back"), [(-1 - 0.9j, True), (1 - 0.5j, False)])
def test_an_outward_pull_runs_it_out_and_only_a_backward_one_brings_it_back(way, comes_back):
    """The real part of `way` is onward, and its imaginary part outward."""
    rhexis = with_a_flap()
    rhexis.grasp(tip := rhexis.behind(0.5))
    while not rhexis.running:
        tip += 0.05 * (rhexis.onward + 0.7 * rhexis.front / abs(rhexis.front))
        rhexis.pull(tip, 0)
    rhexis.release()
    rhexis.grasp(tip := rhexis.behind(0.7))
    while rhexis.running and not rhexis.lost:
        tip += 0.05 * (way.real * rhexis.onward + way.imag * rhexis.front / abs(rhexis.front))
        rhexis.pull(tip, 0)
    assert rhexis.lost != comes_back


@pytest.mark.parametrize("seed", range(5))
def test_a_tear_round_any_circle_frees_that_disc(seed):
    rng = np.random.default_rng(seed)
    radius, centre = rng.uniform(1.8, 3.2), rng.uniform(-0.5, 0.5, 2)
    tear = Tear(*lattice(4.5, 0.32), 0.32, 4.1)
    for turn in rng.random() + rng.choice([-1, 1]) * np.linspace(0, 6.6, 120):
        tear.follow(centre + radius * np.array([np.cos(turn), np.sin(turn)]))
    sizes, nodes, flap = areas(tear.points, tear.triangles), tear.nodes(), tear.flap()
    assert sizes.min() > 0 and sizes[flap].sum() == pytest.approx(math.pi * radius**2, rel=0.08)
    assert not np.intersect1d(nodes[flap], nodes[~flap]).size


def test_a_shaky_hand_leaves_no_tear_stuck():
    for seed in range(40):
        rng, tear = np.random.default_rng(seed), Tear(*lattice(4.5, 0.32), 0.32, 4.1)
        for turn in np.linspace(0, 7.5, 200):
            tear.follow(2.75 * np.array([np.cos(turn), np.sin(turn)]) + rng.normal(0, 0.2, 2))
        assert tear.loop
