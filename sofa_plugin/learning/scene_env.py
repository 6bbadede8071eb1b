"""Any scene as a Gymnasium environment, of which the user gives the action, the reward and the end."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sofa_plugin.config import stacked
from sofa_plugin.datasets.randomization import draw_appearance
from sofa_plugin.datasets.table import Table
from sofa_plugin.learning.observations import Observer, gymnasium
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec
from surreal_native import InputError
from surreal_native.backend.arrays import as_size

FPS = 30


class SimulatedEnv(gymnasium.Env[Any, Any]):  # type: ignore[misc]
    """What the environments share: a new simulation for each episode, and what an agent sees of it."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}  # noqa: RUF012

    def __init__(
        self,
        scene: SceneSpec,
        observation: str | Sequence[str],
        size: tuple[int, int],
        render_mode: str | None,
        arguments: Mapping[str, Any] | None,
        annotations: str | None,
        randomize: bool,
        settings: Mapping[str, Any],
    ) -> None:
        if "seed" in settings:
            raise InputError(f"the seed must be given to reset(), got seed={settings['seed']!r} here")
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be rgb_array or None, got {render_mode!r}")
        self.render_mode = render_mode
        self._scene, self._size, self._randomize = scene, as_size(size), randomize
        self._observer = Observer(observation, self._size, Table.load(annotations) if annotations else None)
        self._arguments = dict(arguments or {})
        self._settings = stacked(self._default_settings(), settings)
        self._simulation: Simulation | None = None

    @property
    def simulation(self) -> Simulation:
        """That of the current episode."""
        if self._simulation is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._simulation

    def render(self) -> Any:
        """The camera's image, if there is a `render_mode`."""
        if not self.render_mode:
            return None
        frame = self.simulation.draw() if self._observer.kinds == ["state"] else self.simulation.attachment.frame
        return getattr(frame, "stylized" if "stylized" in self._observer.kinds else "raw").copy()

    def close(self) -> None:
        """Closes the episode's simulation."""
        if self._simulation:
            self._simulation.close()
        self._simulation = None

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None) -> Simulation:
        """Loads the scene anew, with a seed of its own that is drawn from this `seed` on."""
        super().reset(seed=seed)
        self.close()
        self._simulation = simulation = self._load(int(self.np_random.integers(2**31)), options or {})
        if self._randomize:
            simulation.attachment.change(**draw_appearance(simulation.seed, simulation.settings))
        self._observer.begin(simulation)
        return simulation

    def _default_settings(self) -> dict[str, Any]:
        """Where no observation needs stylizing, that is made as cheap as it can be."""
        return {} if "stylized" in self._observer.kinds else {"alpha": 0, "depth": 1, "optics": None}

    def _load(self, seed: int, options: Mapping[str, Any]) -> Simulation:
        arguments = {**self._arguments, **options}
        return Simulation(self._scene, self._size, seed, **{"fps": FPS, **self._settings}, arguments=arguments)


class SceneEnv(SimulatedEnv):
    """Any scene, a .scn file too. You say what an action does, what is rewarded, and when an episode ends.

    Each of your functions gets the episode's `Simulation`, whose `root` is the scene. For an episode of limited length,
    pass `max_episode_steps` to `gymnasium.make("sofa_plugin.learning.gym:SurReal/Scene-v0", ...)`.

    Args:
        scene: as for `Simulation`.
        action_space: a Gymnasium space, or a number n for n values from −1 to 1.
        act: `act(simulation, action)` changes the scene before a step.
        reward: `reward(simulation)` gives that of the step just made.
        terminated: `terminated(simulation)` says whether the episode is over. By default it never is.
        observation: "stylized", "raw", "depth", "mask" or "state"; or a list of those, for a dictionary of them.
        state: `state(simulation)` gives the numbers of the observation "state", as many each time.
        begin: `begin(simulation, rng)` prepares each episode, with random numbers that follow `reset`'s seed.
        size: the observation's width and height.
        render_mode: "rgb_array" or None.
        arguments: for the scene, and Data by their paths. `reset(options=...)` adds to them for one episode.
        annotations: the table that gives a mask its classes, as for a data set. Without one, it holds the label ids.
        randomize: whether each episode has a view, a light and colours of its own.
        settings: any of the `Settings`, and options of the run such as `data` and `fps`. A step is one frame.

    Example:
        >>> from sofa_plugin.learning.gym import SceneEnv
        >>> def act(simulation, action):
        ...     simulation.procedure.hold(simulation.procedure.hands["main"].tip + action)
        >>> def reward(simulation):
        ...     return -simulation.procedure.hands["main"].tip[2]
        >>> with SceneEnv("organ", 3, act, reward, size=(32, 24)) as environment:
        ...     image, info = environment.reset(seed=1)
        ...     image, reward, terminated, truncated, info = environment.step(environment.action_space.sample())
        >>> image.shape
        (24, 32, 3)
    """

    def __init__(
        self,
        scene: SceneSpec,
        action_space: Any,
        act: Callable[[Simulation, Any], object],
        reward: Callable[[Simulation], float],
        terminated: Callable[[Simulation], bool] | None = None,
        *,
        observation: str | Sequence[str] = "stylized",
        state: Callable[[Simulation], ArrayLike] | None = None,
        begin: Callable[[Simulation, np.random.Generator], object] | None = None,
        size: tuple[int, int] = (160, 120),
        render_mode: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        annotations: str | None = None,
        randomize: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(scene, observation, size, render_mode, arguments, annotations, randomize, settings)
        if isinstance(action_space, int) and action_space > 0:
            action_space = gymnasium.spaces.Box(-1, 1, (action_space,), np.float32)
        if not isinstance(action_space, gymnasium.Space):
            raise InputError(f"action_space must be a Gymnasium space or a number of values, got {action_space!r}")
        if "state" in self._observer.kinds and not state:
            raise InputError('the observation "state" needs a function: pass state=lambda simulation: [...]')
        self._act, self._reward, self._terminated, self._state, self._prepare = act, reward, terminated, state, begin
        length = 0
        if state and "state" in self._observer.kinds:
            with self._load(0, {}) as simulation:
                if begin:
                    begin(simulation, np.random.default_rng(0))
                length = np.size(state(simulation))
        self.action_space, self.observation_space = action_space, self._observer.space(length)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Loads the scene anew, with a seed of its own that is drawn from this `seed` on."""
        simulation = self._begin(seed, options)
        if self._prepare:
            self._prepare(simulation, self.np_random)
        return self._observer(simulation, self._state), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Returns the observation, the reward, whether the episode is over, False, and an empty `info`."""
        simulation = self.simulation
        if isinstance(space := self.action_space, gymnasium.spaces.Box):
            action = np.asarray(action, space.dtype)
            if action.shape != space.shape or not np.isfinite(action).all():
                raise InputError(f"an action must be finite numbers of the shape {space.shape}, got {action.tolist()}")
        self._act(simulation, action)
        simulation.step()
        observation = self._observer(simulation, self._state)  # first, so that the reward can use the frame
        return (
            observation,
            float(self._reward(simulation)),
            bool(self._terminated and self._terminated(simulation)),
            False,
            {},
        )
