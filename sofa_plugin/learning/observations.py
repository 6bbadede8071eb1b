"""What an agent sees of a simulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sofa_plugin.datasets.table import Table
from sofa_plugin.simulator.simulation import Simulation
from surreal_native import InputError, UnavailableError

try:
    import gymnasium as gymnasium
except ImportError:
    raise UnavailableError("this needs Gymnasium: pip install gymnasium, or install SurReal's extra [gym]") from None

KINDS = ("stylized", "raw", "depth", "mask", "state")
LARGEST = 1e9


class Observer:
    """One kind gives an array, and a list of kinds a dictionary. `table` gives a mask its classes."""

    def __init__(self, observation: str | Sequence[str], size: tuple[int, int], table: Table | None) -> None:
        self._alone = isinstance(observation, str)
        self.kinds: list[Any] = list(observation) if isinstance(observation, list | tuple) else [observation]
        if not self.kinds or any(kind not in KINDS for kind in self.kinds):
            raise InputError(f"observation must be {', '.join(KINDS)} or a list of those, got {observation!r}")
        self._shape, self._table = size[::-1], table

    def space(self, state_length: int) -> Any:
        image = gymnasium.spaces.Box(0, 255, (*self._shape, 3), np.uint8)
        spaces = {
            "stylized": image,
            "raw": image,
            "depth": gymnasium.spaces.Box(0, LARGEST, self._shape, np.float32),
            "mask": gymnasium.spaces.Box(0, 65535, self._shape, np.uint16),
            "state": gymnasium.spaces.Box(-LARGEST, LARGEST, (state_length,), np.float32),
        }
        return spaces[self.kinds[0]] if self._alone else gymnasium.spaces.Dict({x: spaces[x] for x in self.kinds})

    def begin(self, simulation: Simulation) -> None:
        if self._table and "mask" in self.kinds:
            simulation.layers = self._table.layers(simulation.labels)

    def __call__(self, simulation: Simulation, state: Any) -> Any:
        """For the state alone, nothing is drawn. `state(simulation)` gives that."""
        frame: Any = simulation.draw() if self.kinds != ["state"] else None
        seen = {}
        for kind in self.kinds:
            if kind == "state":
                seen[kind] = np.array(state(simulation), np.float32).ravel().clip(-LARGEST, LARGEST)
            elif kind == "depth":
                seen[kind] = np.nan_to_num(frame.depth, posinf=0).clip(0, LARGEST)
            elif kind == "mask" and self._table:
                seen[kind] = self._table.annotate(frame.labels, frame.layers, frame.legend, frame.phase)[0].astype(
                    np.uint16
                )
            else:
                seen[kind] = getattr(frame, "labels" if kind == "mask" else kind).copy()
        return seen[self.kinds[0]] if self._alone else seen
