"""Training tasks as Gymnasium environments. Importing this registers SurReal/Task-v0 and SurReal/Capsulorhexis-v0."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sofa_plugin.config.settings import stacked
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec
from surreal_native import InputError, UnavailableError, as_number
from surreal_native.backend.arrays import RGBImage, as_size

try:
    import gymnasium
except ImportError:
    raise UnavailableError("this needs Gymnasium: pip install gymnasium, or install SurReal's extra [gym]") from None

FPS = 30
ARRIVING = 15  # the steps that the tip is given to get to its start


class TaskEnv(gymnasium.Env[RGBImage, NDArray[np.float32]]):  # type: ignore[misc]
    """The main instrument of any scene with a `Procedure`, such as a `Task`. The scene takes the argument `scripted`.

    An action is x, y and z from −1 to 1, which move the tip's goal, and a fourth number that presses if it is above 0.
    An observation is the camera's image, (height, width, 3) `uint8`. A reward is the change of the score, so an
    episode's add up to its score. A step is 1/30 s, and an episode ends with the last phase. `info` has the score
    `sheet`, the `tip`, and the `goal` that the tip makes for.

    Args:
        scene: as for `Simulation`.
        observation: "stylized" or "raw".
        size: the observation's width and height.
        render_mode: "rgb_array" or None.
        arguments: for the scene. `reset(options=...)` adds to them for one episode.
        stride: how far an action of 1 moves the goal, in scene units.
        start: where the tip is taken in the half second before an episode. By default it stays where it is.
        bounds: the least and the greatest x, y and z of the goal.
        settings: any of the `Settings`.

    Example:
        >>> from sofa_plugin.learning.gym import TaskEnv
        >>> with TaskEnv("cataract", size=(32, 24), arguments={"phase": "phaco"}) as environment:
        ...     image, info = environment.reset(seed=1)
        ...     image, reward, terminated, truncated, info = environment.step([0, 1, 0, 1])
        >>> image.shape
        (24, 32, 3)
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}  # noqa: RUF012
    fixed_arguments: Mapping[str, Any] = {"scripted": False}

    def __init__(
        self,
        scene: SceneSpec,
        observation: str = "stylized",
        size: tuple[int, int] = (160, 120),
        render_mode: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        *,
        stride: float = 1,
        start: ArrayLike | None = None,
        bounds: tuple[ArrayLike, ArrayLike] = (-1e5, 1e5),
        **settings: Any,
    ) -> None:
        if observation not in ("stylized", "raw"):
            raise InputError(f"observation must be stylized or raw, got {observation!r}")
        if "seed" in settings:
            raise InputError(f"the seed must be given to reset(), got seed={settings['seed']!r} here")
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be rgb_array or None, got {render_mode!r}")
        self.render_mode = render_mode
        self._scene = scene
        self._stream = observation
        self._size = as_size(size)
        self._arguments = dict(arguments or {})
        self._stride = as_number("stride", stride, 1e-9, 1e5)
        self._start = start
        self._bounds: tuple[Any, Any] = bounds
        self._settings = stacked(self._default_settings(), settings)
        self._simulation: Simulation | None = None
        self.observation_space = gymnasium.spaces.Box(0, 255, (*self._size[::-1], 3), np.uint8)
        self.action_space = gymnasium.spaces.Box(-1, 1, (4,), np.float32)

    @property
    def simulation(self) -> Simulation:
        """That of the current episode."""
        if self._simulation is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._simulation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[RGBImage, dict[str, Any]]:
        """Loads the scene anew, with a seed of its own that is drawn from this `seed` on."""
        super().reset(seed=seed)
        self.close()
        episode = int(self.np_random.integers(2**31))
        arguments = {**self._arguments, **(options or {}), **self.fixed_arguments}
        self._simulation = Simulation(self._scene, self._size, episode, fps=FPS, arguments=arguments, **self._settings)
        procedure = self._simulation.procedure
        self._score = 0.0
        start: Any = procedure.instruments["main"].tip if self._start is None else self._start
        self._goal: NDArray[np.float64] = np.array(start, float)
        procedure.hold(self._goal)
        if self._start is not None:
            for _ in range(ARRIVING):
                self._simulation.step()
        return self._observe()

    def step(self, action: ArrayLike) -> tuple[RGBImage, float, bool, bool, dict[str, Any]]:
        """Returns the observation, the reward, whether the task is finished, False, and the `info`."""
        simulation = self.simulation
        move = np.asarray(action, float)
        if move.shape != (4,) or not np.isfinite(move).all():
            raise InputError(f"an action must be four numbers from -1 to 1, got {action!r}")
        self._goal = np.clip(self._goal + self._stride * move[:3].clip(-1, 1), *self._bounds)
        simulation.procedure.hold(self._goal, move[3] > 0)
        simulation.step()
        observation, info = self._observe()
        reward = info["sheet"]["score"] - self._score
        self._score = info["sheet"]["score"]
        return observation, reward, simulation.procedure.finished, False, info

    def render(self) -> Any:
        """The last observation, if there is a `render_mode`."""
        frame = self.simulation.attachment.frame
        return getattr(frame, self._stream).copy() if self.render_mode else None

    def close(self) -> None:
        """Closes the episode's simulation."""
        if self._simulation:
            self._simulation.close()
        self._simulation = None

    def _default_settings(self) -> dict[str, Any]:
        """A raw observation needs no stylizing, so that is made as cheap as it can be."""
        return {"alpha": 0, "depth": 1, "optics": None} if self._stream == "raw" else {}

    def _observe(self) -> tuple[RGBImage, dict[str, Any]]:
        frame = self.simulation.draw()
        tip = np.array(frame.instruments["main"].tip) if "main" in frame.instruments else self._goal.copy()
        info = {"sheet": self.simulation.procedure.score_sheet(), "tip": tip, "goal": self._goal.copy()}
        return getattr(frame, self._stream).copy(), info


class CapsulorhexisEnv(TaskEnv):
    """Tear a round opening of 5 to 6 mm in the capsule of a new patient. An episode ends when the tear closes.

    It is a `TaskEnv` of the cataract scene, and takes the same `observation`, `size`, `render_mode`, `arguments` and
    settings. The tip starts above the middle of the lens, and an action of 1 moves its goal by 0.3 mm.

    Example:
        >>> import gymnasium
        >>> with gymnasium.make("sofa_plugin.learning.gym:SurReal/Capsulorhexis-v0", size=(32, 24)) as environment:
        ...     image, info = environment.reset(seed=1)
        >>> info["goal"].tolist()
        [0.0, 0.0, -2.5]
    """

    fixed_arguments = {"phase": "capsulorhexis", "last": "capsulorhexis", "scripted": False}  # noqa: RUF012

    def __init__(self, *args: Any, **options: Any) -> None:
        options = {"stride": 0.3, "start": (0, 0, -2.5), "bounds": ((-6, -6, -8), (6, 6, 0)), **options}
        super().__init__("cataract", *args, **options)

    def _default_settings(self) -> dict[str, Any]:
        if self._stream == "raw":
            return super()._default_settings()
        return {"optics": {"blur": self._size[1] / 720, "grain": 1}}  # the scene's own blur is for a large image


gymnasium.register("SurReal/Task-v0", f"{__name__}:TaskEnv")
gymnasium.register("SurReal/Capsulorhexis-v0", f"{__name__}:CapsulorhexisEnv", max_episode_steps=20 * FPS)
