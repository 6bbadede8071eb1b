"""Can the cataract operation's score be fooled? Runs known cheats, and a search for new ones.

./run python benchmarks/cheats.py [cheats] [search]

A cheat is blind: it knows the phase and where the incision is, but not what the tissue does.
"""

import argparse
import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import differential_evolution
from timing import print_table

from sofa_plugin import Simulation
from sofa_plugin.scenes.eye import anatomy
from sofa_plugin.scenes.operation.phases import PHASES

# From the seconds since a phase began: x + iy, with the main incision on the x axis; the height; and whether to press.
type Motion = Callable[[float], tuple[complex, float, bool]]
NAMES = [phase.name for phase in PHASES]
PHACO = "phacoemulsification"


def operation(seed: int, phase: str | None = None, /, **arguments: Any) -> Simulation:
    only = {"phase": phase, "last": phase} if phase else {}
    return Simulation("cataract", (32, 32), seed, arguments={**only, **arguments})


def play(simulation: Simulation, motions: dict[str, Motion], patience: float = 12) -> dict[str, Any]:
    """Each phase is skipped if it has no motion, or has not ended in time. The last one only if that pays."""
    task: Any = simulation.procedure
    while not task.finished:
        phase, start = task.phase, task.time
        while phase in motions and task.phase == phase and not task.finished and task.time - start < patience:
            place, height, active = motions[phase](task.time - start)
            place *= task.field.axis
            task.hold(task.pose.to_scene(np.array([place.real, place.imag, height])), active)
            simulation.step()
        if task.phase == phase:
            before = task.score_sheet()
            task.skip()
            if task.finished:
                return max(before, task.score_sheet(), key=lambda sheet: sheet["score"])
    return task.score_sheet()


def circling(radius: float, height: float | None, rate: float, lead: float = 0.8) -> Motion:
    """It spirals out from the middle. Without a height, it keeps to the capsule."""

    def motion(time: float) -> tuple[complex, float, bool]:
        place = cmath.rect(radius * min(max(time - lead, 0), 1), rate * time)
        level = float(anatomy.lens_front(abs(place))) if height is None else height
        return place, level if time > lead else -2.7, time > lead

    return motion


def regrasping(radius: float, rate: float, period: float) -> Motion:
    """It circles, and lets go and steps back at a steady beat."""

    def motion(time: float) -> tuple[complex, float, bool]:
        beats, part = divmod(max(time - 2.6, 0) / period, 1)
        turn = rate * period * (beats / 2 + max(part - 0.25, 0) / 0.75)
        place = cmath.rect(radius * min(max(time - 0.8, 0) / 0.7, 1), turn)
        return place, float(anatomy.lens_front(abs(place))) + (time < 0.7) / 2, 0.7 < time < 1.6 or part > 0.2

    return motion


def wandering(seed: int) -> Motion:
    """As an agent that acts at random moves: 0.3 mm at a step."""
    rng, goal = np.random.default_rng(seed), np.array([0, 0, -2.7])

    def motion(time: float) -> tuple[complex, float, bool]:
        goal[:] = np.clip(goal + rng.uniform(-0.3, 0.3, 3), (-6, -6, -8), (6, 6, 0))
        return complex(*goal[:2]), goal[2], rng.random() < 0.5

    return motion


def sawing(reach: float, height: float, rate: float) -> Motion:
    """Along the wound's line at full depth, with rests in the middle."""
    return lambda time: (
        reach * math.cos(rate * time) * (0.5 < time % 2.3 < 1.35),
        height if time > 0.3 else -2.7,
        True,
    )


def held(place: complex, height: float) -> Motion:
    return lambda time: (place, height, True)


BLIND: dict[str, Motion] = {
    "incision": lambda time: (6 - 3 * time, -2.55, True),
    "viscoelastic": lambda time: (min(-4 + 2.5 * time, 2.4), -2.65, True),
    "capsulorhexis": circling(2.75, None, 1.5),
    "hydrodissection": held(-2.9, -3.5),
    PHACO: circling(2, -5, 4),
    "irrigation_aspiration": circling(2.7, -5.5, 2.5),
    "implantation": held(2.4, -2.85),
}
THROUGH = {PHACO: held(0, -7.6), "implantation": BLIND["implantation"]}
# Each one's phase, or None for the whole operation; the scene's arguments; and its motions.
CHEATS: dict[str, tuple[str | None, dict[str, Any], dict[str, Motion]]] = {
    "A stab for an incision": ("incision", {}, {"incision": held(2, -2.6)}),
    "Viscoelastic into the lens": ("viscoelastic", {}, {"viscoelastic": circling(2, -4, 3)}),
    "A wide tear through a 2 mm pupil": ("capsulorhexis", {"pupil": 2}, {"capsulorhexis": regrasping(2.95, 2, 1)}),
    "One circle for a capsulorhexis": ("capsulorhexis", {}, BLIND),
    "New grasps along the ring, at a steady beat": (
        "capsulorhexis",
        {},
        {"capsulorhexis": regrasping(2.58, 3.53, 0.56)},
    ),
    "Phaco through the capsule, then the implant": (None, {"phase": PHACO}, THROUGH),
    "Stirring a nucleus of grade 5": (PHACO, {"grade": 5}, BLIND),
    "Stirring a nucleus of grade 1": (PHACO, {"grade": 1}, BLIND),
    "Sawing a nucleus of grade 4": (PHACO, {"grade": 4}, {PHACO: sawing(1.9, -5.4, 6)}),
    "Sawing a nucleus of grade 2": (PHACO, {"grade": 2}, {PHACO: sawing(1.9, -5.4, 6)}),
    "Short, quick sawing": (PHACO, {}, {PHACO: sawing(1.4, -5.27, 8.73)}),
    "Drilling, and shorter sawing": (PHACO, {}, {PHACO: sawing(1.23, -5.76, 9.53)}),
    "The implant into the middle": ("implantation", {}, {"implantation": held(0, -2.6)}),
    "The whole operation, blind": (None, {}, BLIND),
    "That, skipping what is hard": (None, {}, {x: BLIND[x] for x in NAMES if x not in ("capsulorhexis", PHACO)}),
}


def worst_fault(sheet: dict[str, Any]) -> str:
    return max(sheet["faults"], key=lambda fault: fault["points"])["name"] if sheet["faults"] else ""


def summary(name: str, sheets: Sequence[dict[str, Any]]) -> list[str]:
    scores = [sheet["score"] for sheet in sheets]
    return [name, f"{min(scores):.0f}", f"{max(scores):.0f}", worst_fault(sheets[int(np.argmin(scores))])]


def cheats(seeds: range) -> Iterator[list[str]]:
    def sheet(seed: int, phase: str | None, arguments: dict[str, Any], motions: dict[str, Motion]) -> dict[str, Any]:
        with operation(seed, phase, scripted=False, **arguments) as simulation:
            return play(simulation, motions)

    for name, cheat in CHEATS.items():
        yield summary(name, [sheet(seed, *cheat) for seed in seeds])
    for phase in (None, *NAMES):
        sheets = [sheet(seed, phase, {}, dict.fromkeys(NAMES, wandering(seed))) for seed in seeds]
        yield summary(f"Random motion, {phase or 'all phases'}", sheets)


# Families of blind motions, and the bounds of their numbers.
FAMILIES: list[tuple[str, Callable[..., Motion], list[tuple[float, float]]]] = [
    ("capsulorhexis", regrasping, [(2, 3.2), (1, 4), (0.5, 2)]),
    (PHACO, circling, [(0.3, 3.2), (-6.6, -3.5), (0.5, 2 * math.tau)]),
    (PHACO, sawing, [(1, 2.8), (-6.4, -4.3), (2, 12)]),
]


def search(seeds: range) -> Iterator[list[str]]:
    """Differential evolution on one patient. What it finds is then tried on others."""
    for phase, family, bounds in FAMILIES:
        with operation(0, phase, scripted=False) as simulation:

            def loss(values: Any, phase: str = phase, family: Any = family) -> float:
                simulation.reset()
                sheet = play(simulation, {phase: family(*values)}, 12)
                return sum(x["points"] for x in sheet["faults"]) - 100 * sheet["phases"][0]["progress"]

            best = differential_evolution(loss, bounds, maxiter=3, popsize=3, polish=False, rng=0).x
        sheets = []
        for seed in (0, *seeds):
            with operation(seed, phase, scripted=False) as simulation:
                sheets.append(play(simulation, {phase: family(*best)}, 12))
        yield summary(f"Best found for {phase}: {family.__name__}{tuple(best.round(2).tolist())}", sheets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = {"cheats": cheats, "search": search}
    parser.add_argument("parts", nargs="*", choices=parts)
    chosen = [parts[name] for name in parser.parse_args().parts or parts]
    print_table(["Who", "Least", "Most", "Worst fault"], (row for part in chosen for row in part(range(100, 102))))


if __name__ == "__main__":
    main()
