"""Which patient gives how many frames of which phase, and to which split. Nothing here runs the scene."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.datasets.splits import split_of
from surreal_native import InputError

type Phase = str | None  # None in a scene without a procedure
MAX_PATIENTS = 200_000
FEWEST_PATIENTS = 10  # unless the recipe says otherwise, so that the usual splits come out right


@dataclass(frozen=True)
class Episode:
    """One patient's operation."""

    seed: int
    split: str
    frames: Mapping[Phase, int]

    @property
    def count(self) -> int:
        return sum(self.frames.values())


def gap(recipe: Recipe) -> int:
    """The least distance between two of an episode's frames, in frames at its rate."""
    return max(math.ceil(recipe.every * recipe.fps - 1e-6), 1)


def usable(seconds: float, fps: float) -> int:
    """The frames that a phase surely has, wherever between two of them it begins."""
    return max(math.floor(seconds * fps + 1e-6) - 1, 1)


def wanted_phases(recipe: Recipe, durations: Mapping[Phase, float]) -> list[Phase]:
    """A name may be cut short, as the scene's own argument may."""
    known = [phase for phase in durations if phase]
    wanted = set()
    for name in recipe.phases:
        found = [name] if name in known else [x for x in known if x.lower().startswith(name.lower().replace("-", "_"))]
        if len(found) != 1:
            raise InputError(f"there is no phase {name!r}; the scene has {', '.join(known) or 'none'}")
        wanted.update(found)
    return [phase for phase in durations if phase in wanted or not wanted]


def capacity(recipe: Recipe, durations: Mapping[Phase, float]) -> int:
    """The most frames that one patient gives: as many of each phase as fit the shortest, or else one in all."""
    phases = wanted_phases(recipe, durations)
    return max(min(usable(durations[phase], recipe.fps) for phase in phases) // gap(recipe) * len(phases), 1)


def deal(frames: int, phases: Sequence[Phase], first: int) -> dict[Phase, int]:
    """Round the phases, from the `first`."""
    share, rest = divmod(frames, len(phases))
    counts = {phase: share + ((index - first) % len(phases) < rest) for index, phase in enumerate(phases)}
    return {phase: count for phase, count in counts.items() if count}


def plan(recipe: Recipe, durations: Mapping[Phase, float], alike: bool = False) -> list[Episode]:
    """The counts of any two patients, and of any two phases, differ by at most one.

    Runs that may be `alike` are one patient, whose split is that of the seed 0.
    """
    phases, most = wanted_phases(recipe, durations), capacity(recipe, durations)
    needed = math.ceil(recipe.count / most)
    alone = alike and not recipe.draw(recipe.seed)
    patients = min(recipe.patients or (1 if alone else max(needed, FEWEST_PATIENTS)), recipe.count)
    if patients > MAX_PATIENTS:
        raise InputError(f"a data set has at most {MAX_PATIENTS:,} patients, got {patients:,}: make several, by --seed")
    if patients < needed:
        longer = "a longer --duration, " if None in phases else ""
        raise InputError(
            f"{recipe.every:g} s apart, a patient gives at most {most} frames that are balanced over the phases: "
            f"take {needed} patients, {longer}or a smaller --every or --count"
        )
    splits = (split_of(0 if alike else recipe.seed + index, recipe.splits) for index in range(patients))
    share, rest = divmod(recipe.count, patients)
    return [
        Episode(recipe.seed + index, split, deal(share + (index < rest), phases, index * share + min(index, rest)))
        for index, split in enumerate(splits)
    ]


def moments(count: int, frames: int, offset: float) -> Iterator[int]:
    """Evenly over a phase's frames. With one `offset`, from 0 to 1, for all phases, the gap holds between them too."""
    return (math.floor((index + offset) * frames / count) for index in range(count))
