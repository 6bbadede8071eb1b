"""A practice attempt: what the user did, and all else that it takes to do the same again."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sofa_plugin.config.privacy import public_arguments, public_scene
from sofa_plugin.io.folder import claim
from surreal_native import InputError, replacing
from surreal_native.backend.arrays import as_number, as_whole_number

if TYPE_CHECKING:
    from sofa_plugin import Simulation

VERSION = 2


@dataclass(frozen=True)
class Attempt:
    version: int
    scene: str
    arguments: dict[str, Any]
    seed: int
    fps: float
    frames: int
    score: dict[str, Any]
    inputs: list[list[Any]]
    dt: float | None = None  # version 1 has none

    @classmethod
    def of(cls, simulation: "Simulation") -> Self:
        procedure = simulation.procedure
        arguments = public_arguments(simulation.name, simulation.arguments)
        run = public_scene(simulation.name), arguments, simulation.seed, simulation.fps
        return cls(VERSION, *run, simulation.number + 1, procedure.score_sheet(), procedure.inputs, simulation.first_dt)

    def replay(self, simulation: "Simulation") -> None:
        """In a new simulation of its scene, arguments, seed and rate."""
        # In version 1, the scene's step was shortened to fit a whole number of times between two frames.
        simulation.dt = self.dt or 1 / (self.fps * max(1, math.ceil(1 / (self.fps * simulation.dt) - 1e-4)))
        simulation.procedure.replay(self.inputs)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = json.loads(path.read_bytes())
            if content["version"] not in (1, VERSION):
                raise ValueError(f"it has version {content['version']}, and this SurReal reads up to {VERSION}")
            attempt = cls(**content)
            as_whole_number("seed", attempt.seed, 0)
            as_whole_number("frames", attempt.frames, 1), as_number("fps", attempt.fps, 0.01, 1000)
            if attempt.version > 1:
                as_number("dt", attempt.dt, 1e-9, 1e6)
            if not isinstance(attempt.arguments, dict) or not isinstance(attempt.inputs, list):
                raise TypeError("its arguments or its inputs are damaged")
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise InputError(f"{path} is not an attempt that surreal view --practice saved: {error}") from None
        return attempt

    def save(self, folder: Path) -> Path:
        """Under a new name."""
        path = claim(folder, "attempt-{:03d}.json")
        with replacing(path) as partial:
            partial.write_text(json.dumps(asdict(self)) + "\n")
        return path
