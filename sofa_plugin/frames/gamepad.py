"""A gamepad, as a scene sees it."""

import json
from dataclasses import asdict, dataclass
from typing import Self


@dataclass(frozen=True)
class Gamepad:
    """Its state in one step. The sticks are directions in the scene, each up to 1 long."""

    sticks: dict[str, list[float]]  # by hand
    rises: dict[str, float]  # by hand: 1 lifts the tip, and -1 lowers it
    triggers: dict[str, float]  # by hand, from 0 to 1
    dry: bool  # whether the pedal is lifted off altogether

    def to_event(self) -> str:
        return f"gamepad {json.dumps(asdict(self))}"

    @classmethod
    def from_event(cls, event: str) -> Self:
        return cls(**json.loads(event.removeprefix("gamepad ")))
