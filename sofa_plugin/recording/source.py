"""What a recorder needs to know of whatever makes its frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from sofa_plugin.config.settings import Settings
from sofa_plugin.frames.labels import Label


@dataclass(frozen=True)
class Run:
    """What is being simulated, and how it is cut into frames."""

    scene: str
    arguments: Mapping[str, Any]
    size: tuple[int, int]
    fps: float
    stereo: float | None = None
    dt: float = 0
    backend: str = "auto"
    scored: bool = False  # whether the scene has a procedure


class Source(Protocol):
    """A `Simulation` is one, and so is what `attach` returns."""

    @property
    def run(self) -> Run: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def labels(self) -> Sequence[Label]: ...
