"""A practice attempt: what the user did, and all else that it takes to do the same again."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Protocol, Self

import msgspec
from msgspec import Meta

from sofa_plugin.config.privacy import public_arguments, public_scene
from sofa_plugin.io.folder import claim
from sofa_plugin.io.json import plain
from sofa_plugin.procedures.procedure import Procedure
from surreal_native import InputError, replacing

VERSION = 3  # since which the cataract operation has complications


class RunningScene(Protocol):
    """What an attempt needs of a `Simulation`."""

    name: str
    arguments: dict[str, Any]
    seed: int
    fps: float
    number: int
    dt: float
    first_dt: float

    @property
    def procedure(self) -> Procedure: ...


@dataclass(frozen=True)
class Attempt:
    """One try at a task, as `surreal view --practice` saves it and `surreal record --replay` repeats it.

    Attributes:
        version: of the file's format.
        scene: the scene's name, or "(withheld)" for a file of your own.
        arguments: the scene's, with "(withheld)" for any that may name a file.
        seed: the simulation's.
        fps: its frames a simulated second.
        frames: how many frames the attempt lasted.
        score: the score sheet.
        inputs: the procedure's.
        dt: the time step, in seconds. Version 1 has none.

    Example:
        >>> import sofa_plugin
        >>> from sofa_plugin.procedures import Attempt
        >>> with sofa_plugin.Simulation("cataract", (64, 36)) as simulation:
        ...     simulation.procedure.hold([0, 0, -2.6])
        ...     simulation.step()
        ...     path = Attempt.of(simulation).save("out")
        >>> Attempt.load(path).inputs
        [[0, 'main', 0.0, 0.0, -2.6, False]]
    """

    version: int
    scene: str
    arguments: dict[str, Any]
    seed: Annotated[int, Meta(ge=0)]
    fps: Annotated[float, Meta(ge=0.01, le=1000)]
    frames: Annotated[int, Meta(ge=1)]
    score: dict[str, Any]
    inputs: list[list[Any]]
    dt: Annotated[float, Meta(ge=1e-9, le=1e6)] | None = None

    @classmethod
    def of(cls, simulation: RunningScene) -> Self:
        """What has been done in this simulation since its start or its last reset."""
        return cls(
            version=VERSION,
            scene=public_scene(simulation.name),
            arguments=public_arguments(simulation.name, simulation.arguments),
            seed=simulation.seed,
            fps=simulation.fps,
            frames=simulation.number + 1,
            score=simulation.procedure.score_sheet(),
            inputs=list(simulation.procedure.inputs),
            dt=simulation.first_dt,
        )

    def replay(self, simulation: RunningScene) -> None:
        """Has a new simulation, of the same scene, arguments, seed and rate, repeat the attempt as it steps."""
        if self.dt is None:  # version 1 shortened the scene's step to fit a whole number of times between two frames
            steps_a_frame = max(1, math.ceil(1 / (self.fps * simulation.dt) - 1e-4))
            simulation.dt = 1 / (self.fps * steps_a_frame)
        else:
            simulation.dt = self.dt
        simulation.procedure.replay(self.inputs)

    def doubt(self, sheet: Mapping[str, Any]) -> str | None:
        """What to tell the user, if its replay, which ended with this score sheet, may not be what they did."""
        if self.scene == "cataract" and self.version < VERSION:
            return (
                "the attempt was made with the mechanics and the score of an earlier release, so the score of its "
                f"replay may differ: it was {self.score.get('score')!r:.5}"
            )
        if self.score != json.loads(json.dumps(sheet, default=plain)):
            return "the replay does not score as the attempt did: that was edited, or made by another build"
        return None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Reads an attempt's file, of this release or an earlier one."""
        try:
            content = json.loads(Path(path).expanduser().read_bytes())
            version = msgspec.convert(content, dict).get("version")
            if version not in range(1, VERSION + 1):
                raise ValueError(f"its version must be from 1 to {VERSION}, got {version!r}")
            attempt = msgspec.convert(content, cls)
            if attempt.version > 1 and attempt.dt is None:
                raise ValueError("it has no dt")
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise InputError(f"{path} is not an attempt that surreal view --practice saved: {error}") from None
        return attempt

    def save(self, folder: str | PathLike[str]) -> Path:
        """Writes it to the first free name, such as attempt-001.json, in this folder. Returns the file's path."""
        content = json.dumps(asdict(self), default=plain) + "\n"
        path = claim(folder, "attempt-{:03d}.json")
        with replacing(path) as partial:
            partial.write_text(content)
        return path
