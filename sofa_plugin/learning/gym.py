"""Training tasks as Gymnasium environments. Importing this registers them, with names such as SurReal/Task-v0."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sofa_plugin.learning.observations import gymnasium
from sofa_plugin.learning.scene_env import FPS, SimulatedEnv
from sofa_plugin.learning.scene_env import SceneEnv as SceneEnv
from sofa_plugin.procedures import Task
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec
from surreal_native import InputError, as_number

ARRIVING = 15  # the steps that the tip is given to get to its start


def task_state(simulation: Simulation) -> list[float]:
    task: Any = simulation.procedure
    return [*task.state().values()]


class TaskEnv(SimulatedEnv):
    """The main instrument of any scene with a `Procedure`, such as a `Task`. The scene takes the argument `scripted`.

    An action is x, y and z from −1 to 1, which move the tip's goal, and a fourth number that presses if it is above 0.
    A reward is the change of the score, so an episode's add up to its score. A step is 1/30 s, and an episode ends
    with the last phase. `info` has the score `sheet`, the `tip`, and the `goal` that the tip makes for.

    Args:
        scene: as for `Simulation`.
        observation: "stylized", "raw", "depth", "mask" or "state"; or a list of those, for a dictionary of them.
        size: the observation's width and height.
        render_mode: "rgb_array" or None.
        arguments: for the scene. `reset(options=...)` adds to them for one episode.
        stride: how far an action of 1 moves the goal, in scene units.
        start: where the tip is taken in the half second before an episode. By default it stays where it is.
        bounds: the least and the greatest x, y and z of the goal.
        controls: "main", or "all". Then an action goes on with four numbers for the second hand, one for the pedal and
            one that takes a spare instrument, as far as the task has those.
        annotations: the table that gives a mask its classes, as for a data set. Without one, it holds the label ids.
        randomize: whether each episode has a view, a light and colours of its own.
        settings: any of the `Settings`.

    Attributes:
        state_names: what each number of the observation "state" is.

    Example:
        >>> from sofa_plugin.learning.gym import TaskEnv
        >>> with TaskEnv("cataract", size=(32, 24), arguments={"phase": "phaco"}) as environment:
        ...     image, info = environment.reset(seed=1)
        ...     image, reward, terminated, truncated, info = environment.step([0, 1, 0, 1])
        >>> image.shape
        (24, 32, 3)
    """

    def __init__(
        self,
        scene: SceneSpec,
        observation: str | Sequence[str] = "stylized",
        size: tuple[int, int] = (160, 120),
        render_mode: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        *,
        stride: float = 1,
        start: ArrayLike | None = None,
        bounds: tuple[ArrayLike, ArrayLike] = (-1e5, 1e5),
        controls: str = "main",
        annotations: str | None = None,
        randomize: bool = False,
        **settings: Any,
    ) -> None:
        if controls not in ("main", "all"):
            raise InputError(f"controls must be main or all, got {controls!r}")
        super().__init__(scene, observation, size, render_mode, arguments, annotations, randomize, settings)
        self._stride = as_number("stride", stride, 1e-9, 1e5)
        self._start = start
        self._bounds: tuple[Any, Any] = bounds
        self._hands, self._extras = ["main"], list[str]()
        self.state_names: list[str] = []
        if controls == "all" or "state" in self._observer.kinds:
            self._look_at_the_task(controls)
        self.observation_space = self._observer.space(len(self.state_names))
        self.action_space = gymnasium.spaces.Box(-1, 1, (4 * len(self._hands) + len(self._extras),), np.float32)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Loads the scene anew, with a seed of its own that is drawn from this `seed` on."""
        simulation = self._begin(seed, options)
        self._score = 0.0
        task: Any = simulation.procedure
        self._goals = {"main": np.array(task.instruments["main"].tip)}
        self._goals |= {name: task.pose.to_scene(task.hands[name].tip) for name in self._hands[1:]}
        if (start := self._start_of(task.phase)) is not None:
            self._goals["main"] = np.array(start, float)
        for name, goal in self._goals.items():
            task.hold(goal, False, name)
        for _ in range(0 if start is None else ARRIVING):
            simulation.step()
        return self._observe()

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Returns the observation, the reward, whether the task is finished, False, and the `info`."""
        task: Any = self.simulation.procedure
        try:
            numbers = np.asarray(action, float)
        except (TypeError, ValueError):
            numbers = np.array(np.nan)
        if numbers.shape != self.action_space.shape or not np.isfinite(numbers).all():
            raise InputError(f"an action must be {self.action_space.shape[0]} numbers from -1 to 1, got {action!r}")
        moves, extras = np.split(numbers.clip(-1, 1), [4 * len(self._hands)])
        for name, move in zip(self._hands, moves.reshape(-1, 4)):
            self._goals[name] = np.clip(self._goals[name] + self._stride * move[:3], *self._bounds)
            task.hold(self._goals[name], move[3] > 0, name)
        for name, number in zip(self._extras, extras.tolist()):
            if name == "pedal":
                task.set_pedal((number + 1) / 2 * task.pedal_positions)
            else:
                task.take([None, *task.spare_tools][math.ceil(max(number, 0) * len(task.spare_tools))])
        self.simulation.step()
        observation, info = self._observe()
        reward = info["sheet"]["score"] - self._score
        self._score = info["sheet"]["score"]
        return observation, reward, task.finished, False, info

    def _load(self, seed: int, options: Mapping[str, Any]) -> Simulation:
        return super()._load(seed, {**options, "scripted": False})

    def _look_at_the_task(self, controls: str) -> None:
        with self._load(0, {}) as simulation:
            task = simulation.procedure
            if not isinstance(task, Task):
                raise InputError("the state and all controls need a scene whose procedure is a Task")
            self.state_names = list(task.state())
            if controls == "all":
                self._hands = list(task.hands)
                self._extras = [
                    x for x, has in {"pedal": task.pedal_positions, "tool": task.spare_tools}.items() if has
                ]

    def _start_of(self, phase: str) -> ArrayLike | None:
        return self._start

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        task, goal = self.simulation.procedure, self._goals["main"]
        held = task.instruments.get("main")
        info = {"sheet": task.score_sheet(), "tip": np.array(held.tip if held else goal), "goal": goal.copy()}
        return self._observer(self.simulation, task_state), info


class CataractEnv(TaskEnv):
    """One phase of the cataract operation on a new patient, or without a `phase`, all of it.

    It takes what `TaskEnv` does, but for the scene. `reset(options={"phase": ...})` chooses another phase for one
    episode. After the incision, the tip starts above the middle of the lens. An action of 1 moves its goal by 0.3 mm.

    Example:
        >>> import gymnasium
        >>> with gymnasium.make("sofa_plugin.learning.gym:SurReal/Cataract-v0", observation="state") as environment:
        ...     state, info = environment.reset(seed=1, options={"phase": "phaco"})
        >>> [phase["name"] for phase in info["sheet"]["phases"]]
        ['phacoemulsification']
    """

    def __init__(self, *args: Any, phase: str | None = None, **options: Any) -> None:
        self._phase = phase
        defaults: dict[str, Any] = {"stride": 0.3, "bounds": ((-9, -9, -8), (9, 9, 0)), "annotations": "cataract"}
        super().__init__("cataract", *args, **defaults | options)

    def _default_settings(self) -> dict[str, Any]:
        own = {"optics": {"blur": self._size[1] / 720, "grain": 1}}  # the scene's own blur is for a large image
        return super()._default_settings() or own

    def _load(self, seed: int, options: Mapping[str, Any]) -> Simulation:
        given = {**self._arguments, **options}
        phase = given.get("phase", self._phase)
        return super()._load(seed, {"phase": phase, "last": phase, **given} if phase else given)

    def _start_of(self, phase: str) -> ArrayLike | None:
        return (0, 0, -2.5) if self._start is None and phase != "incision" else self._start


class CapsulorhexisEnv(CataractEnv):
    """A `CataractEnv` whose phase is the capsulorhexis: tear a round opening of 5 to 6 mm.

    Example:
        >>> import gymnasium
        >>> with gymnasium.make("sofa_plugin.learning.gym:SurReal/Capsulorhexis-v0", size=(32, 24)) as environment:
        ...     image, info = environment.reset(seed=1)
        >>> info["goal"].tolist()
        [0.0, 0.0, -2.5]
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"phase": "capsulorhexis", "bounds": ((-6, -6, -8), (6, 6, 0)), **options})


gymnasium.register("SurReal/Scene-v0", f"{__name__}:SceneEnv")
gymnasium.register(
    "SurReal/Retraction-v0",
    f"{__name__}:TaskEnv",
    max_episode_steps=5 * FPS,
    kwargs={"scene": "organ", "stride": 3, "start": (30, -55, 30), "bounds": ((-70, -70, -13), (70, 50, 80))},
)
gymnasium.register("SurReal/Task-v0", f"{__name__}:TaskEnv")
gymnasium.register("SurReal/Cataract-v0", f"{__name__}:CataractEnv", max_episode_steps=120 * FPS)
gymnasium.register("SurReal/Capsulorhexis-v0", f"{__name__}:CapsulorhexisEnv", max_episode_steps=20 * FPS)
