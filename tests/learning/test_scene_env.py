import runpy
from pathlib import Path

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")
EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/own_environment.py"))
NAME = "sofa_plugin.learning.gym:SurReal/Scene-v0"
OPTIONS = {"scene": EXAMPLE["createScene"], "action_space": 3, "state": EXAMPLE["place"], "size": (48, 36)}
OPTIONS |= {"act": EXAMPLE["act"], "reward": EXAMPLE["reward"], "terminated": EXAMPLE["arrived"], "randomize": True}


@pytest.mark.filterwarnings("ignore:.*Box observation space")
def test_it_passes_gymnasiums_check():
    from gymnasium.utils.env_checker import check_env

    with gymnasium.make(NAME, observation=["stylized", "mask", "state"], **OPTIONS) as environment:
        check_env(environment.unwrapped)
        one, again, other = (environment.reset(seed=seed)[0]["stylized"] for seed in (1, 1, 2))
    assert np.array_equal(one, again) and not np.array_equal(one, other)


@pytest.mark.parametrize("mode", ["sync", pytest.param("async", marks=pytest.mark.slow)])
def test_vector_environments_end_their_episodes(mode):
    environments = gymnasium.make_vec(NAME, 2, mode, observation="state", **OPTIONS)
    environments.reset(seed=0)
    ends = [environments.step(np.float32([[-1, 0, 0], [0, 0, 0]]))[2] for _ in range(25)]
    environments.close()
    assert np.sum(ends, 0).tolist() == [1, 0]
