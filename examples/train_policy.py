"""Train a policy for the organ task by the cross-entropy method, and compare it with a random one.

It takes about a minute on two cores. Pass a number of generations to change that.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import gymnasium
import numpy as np

FEATURES = ("edge_x", "edge_y", "edge_z", "holding")
POPULATION, ELITE = 16, 4


def play(weights: Any, seed: int) -> float:
    """The score of a policy with five weights, or without weights of random actions."""
    with gymnasium.make("sofa_plugin.learning.gym:SurReal/Retraction-v0", observation="state") as environment:
        columns = [environment.unwrapped.state_names.index(name) for name in FEATURES]
        environment.action_space.seed(seed)
        state, info = environment.reset(seed=seed)
        for _ in range(120):
            *edge, holding = state[columns]
            if weights is None:
                action = environment.action_space.sample()
            elif holding:
                action = np.append(weights[:3], 1)
            else:  # it presses within some distance of the edge
                action = np.append(weights[3] * np.array(edge) / 10, 6 + 3 * weights[4] - np.linalg.norm(edge))
            state, _, finished, _, info = environment.step(action.clip(-1, 1))
            if finished:
                break
        return float(info["sheet"]["score"])


if __name__ == "__main__":
    rng, mean, spread = np.random.default_rng(0), np.zeros(5), np.ones(5)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for generation in range(int(sys.argv[1]) if sys.argv[1:] else 6):
            tried = rng.normal(mean, spread, (POPULATION, 5))
            scores = np.array(list(pool.map(play, tried, [generation] * POPULATION)))
            best = tried[scores.argsort()[-ELITE:]]
            mean, spread = best.mean(0), 0.5 * (spread + best.std(0))
            print(f"generation {generation}: mean score {scores.mean():.0f}, best {scores.max():.0f}")
        unseen = range(100, 106)
        for name, weights in (("trained", mean), ("random", None)):
            print(f"{name}: {np.mean(list(pool.map(play, [weights] * len(unseen), unseen))):.0f} on new seeds")
