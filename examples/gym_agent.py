"""Play the capsulorhexis with random actions."""

import gymnasium

with gymnasium.make("sofa_plugin.learning.gym:SurReal/Capsulorhexis-v0", observation="stylized") as environment:
    image, info = environment.reset(seed=1)
    for _ in range(10):
        image, reward, terminated, truncated, info = environment.step(environment.action_space.sample())
    print("An observation has the shape", image.shape, "and the score is", info["sheet"]["score"])
