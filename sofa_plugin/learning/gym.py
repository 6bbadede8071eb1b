"""The capsulorhexis as a Gymnasium environment. Importing this registers it as SurReal/Capsulorhexis-v0."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sofa_plugin.config.settings import stacked
from sofa_plugin.frames.frame import Frame
from sofa_plugin.simulator.simulation import Simulation
from surreal_native import InputError, UnavailableError
from surreal_native.backend.arrays import RGBImage, as_size

try:
    import gymnasium
except ImportError:
    raise UnavailableError("this needs Gymnasium: pip install gymnasium, or install SurReal's extra [gym]") from None

PHASE = {"phase": "capsulorhexis", "last": "capsulorhexis", "scripted": False}
FPS = 30
STRIDE = 0.3  # how far an action of 1 moves the tip's goal, in millimetres
START, ARRIVING = (0, 0, -2.5), 15  # above the middle of the lens, and the steps that the tip is given to get there
BOUNDS = (-6, -6, -8), (6, 6, 0)


class CapsulorhexisEnv(gymnasium.Env[RGBImage, NDArray[np.float32]]):  # type: ignore[misc]
    """Tear a round opening of 5 to 6 mm in the capsule.

    An action is x, y and z from −1 to 1, which move the tip, and a fourth number that presses if it is above 0. An
    observation is the microscope's image. A reward is the change of the score, so an episode's add up to its score.
    It ends when the tear closes. `info` has the score `sheet`, the `tip`, and the `goal` that the tip makes for.

    Args:
        observation: "stylized" or "raw".
        arguments: for the scene, such as a patient's traits. `reset(options=...)` adds to them for one episode.
        settings: any of the `Settings`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}  # noqa: RUF012

    def __init__(
        self,
        observation: str = "stylized",
        size: tuple[int, int] = (160, 120),
        render_mode: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        if observation not in ("stylized", "raw"):
            raise InputError(f"observation is stylized or raw, not {observation!r}")
        if "seed" in settings:
            raise InputError("give the seed to reset()")
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode is rgb_array or None, not {render_mode!r}")
        self.render_mode, self._stream, self._size = render_mode, observation, as_size(size)
        self._arguments = dict(arguments or {})
        # The scene's own camera blurs too much for a small image.
        look = (
            {"optics": {"blur": self._size[1] / 720, "grain": 1}}
            if observation == "stylized"
            else {"alpha": 0, "depth": 1, "optics": None}
        )
        self._settings = stacked(look, settings)
        self.observation_space = gymnasium.spaces.Box(0, 255, (*self._size[::-1], 3), np.uint8)
        self.action_space = gymnasium.spaces.Box(-1, 1, (4,), np.float32)
        self._simulation: Simulation | None = None

    @property
    def simulation(self) -> Simulation:
        if self._simulation is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._simulation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[RGBImage, dict[str, Any]]:
        """Each episode has a new patient, drawn from the `seed` on."""
        super().reset(seed=seed)
        self.close()
        patient, arguments = int(self.np_random.integers(2**31)), self._arguments | (options or {}) | PHASE
        self._simulation = Simulation("cataract", self._size, patient, fps=FPS, arguments=arguments, **self._settings)
        self._goal, self._score = np.array(START, float), 0.0
        self.simulation.procedure.hold(self._goal)
        for _ in range(ARRIVING):
            self.simulation.step()
        return self._observe()

    def step(self, action: ArrayLike) -> tuple[RGBImage, float, bool, bool, dict[str, Any]]:
        simulation, move = self.simulation, np.asarray(action, float)
        if move.shape != (4,) or not np.isfinite(move).all():
            raise InputError(f"an action is four numbers from -1 to 1, not {action!r}")
        self._goal = np.clip(self._goal + STRIDE * move[:3].clip(-1, 1), *BOUNDS)
        simulation.procedure.hold(self._goal, move[3] > 0)
        simulation.step()
        observation, info = self._observe()
        before, self._score = self._score, info["sheet"]["score"]
        return observation, self._score - before, simulation.procedure.finished, False, info

    def render(self) -> Any:
        frame: Frame | None = self.simulation.attachment.frame
        return getattr(frame, self._stream).copy() if self.render_mode else None

    def close(self) -> None:
        if self._simulation:
            self._simulation.close()
        self._simulation = None

    def _observe(self) -> tuple[RGBImage, dict[str, Any]]:
        frame = self.simulation.draw()
        tip = np.array(frame.instruments["main"].tip) if "main" in frame.instruments else self._goal.copy()
        info = {"sheet": self.simulation.procedure.score_sheet(), "tip": tip, "goal": self._goal.copy()}
        return getattr(frame, self._stream).copy(), info


gymnasium.register("SurReal/Capsulorhexis-v0", f"{__name__}:CapsulorhexisEnv", max_episode_steps=20 * FPS)
