"""Play the capsulorhexis with random actions."""

import gymnasium

name = "sofa_plugin.learning.gym:SurReal/Cataract-v0"
with gymnasium.make(name, phase="capsulorhexis", observation="stylized") as environment:
    image, info = environment.reset(seed=1)
    for _ in range(10):
        image, reward, terminated, truncated, info = environment.step(environment.action_space.sample())
    print("An observation has the shape", image.shape, "and the score is", info["sheet"]["score"])
