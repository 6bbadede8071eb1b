"""Runs a scene with every combination of some parameters, and tabulates what it measures."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Real
from typing import Any

from sofa_plugin.errors import SceneError
from sofa_plugin.experiments.parameters import arguments_in, camera_in, settings_in
from sofa_plugin.experiments.workers import Failure, Workers
from sofa_plugin.frames import Frame
from sofa_plugin.io.metrics import numbers_of
from sofa_plugin.simulator.simulation import Simulation
from sofa_plugin.simulator.sources import SceneSpec, located
from surreal_native import InputError, as_whole_number

type Measure = Callable[[Frame], Mapping[str, float]]
MAX_RUNS = 100_000


def sweep(
    parameters: Mapping[str, Iterable[Any]],
    scene: SceneSpec = "cataract",
    *,
    seeds: Iterable[int] = (0,),
    frames: int | None = None,
    measure: Measure | None = None,
    workers: int | None = None,
    ray: str | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """Runs a scene with every combination of some parameters, on several processes.

    Args:
        parameters: the values of settings (alpha), of their parts (degrade.light) and of the scene's arguments (grade).
        scene: a bundled scene's name, a .scn or .py file, or a `createScene(root)` function.
        seeds: each combination runs once with each of these.
        frames: of each run; by default the whole procedure, or 180.
        measure: gives more columns for a frame, as {name: number}.
        workers: how many processes; by default one a core.
        ray: the address of a Ray cluster to find them on.
        **options: for `Simulation`.

    Returns:
        A row for each combination and seed, in order, as `pandas.DataFrame` takes them. It has the parameters, the
        seed, the means of the visibility and of `measure` over the frames, and the numbers on the score sheet. A run
        that keeps failing has None for those, and the reason under "error".

    Example:
        >>> import sofa_plugin
        >>> bright, dim = sofa_plugin.sweep({"degrade.light": [1, 0.3]}, "organ", frames=1, size=(64, 48), workers=1)
        >>> bright["visibility"] > dim["visibility"]
        True
    """
    for name, values in {**parameters, "seeds": seeds}.items():
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"{name} needs a list of values, got {values!r}")
    varied = {**parameters, "seed": seeds}
    axes = {name: list(itertools.islice(values, MAX_RUNS + 1)) for name, values in varied.items()}
    if not 0 < math.prod(map(len, axes.values())) <= MAX_RUNS:
        raise InputError(f"a sweep has 1 to {MAX_RUNS:,} runs: each parameter needs a value, and not too many")
    arguments_in(parameters)
    frames = frames if frames is None else as_whole_number("frames", frames, 1)
    rows = [dict(zip(axes, values)) for values in itertools.product(*axes.values())]
    job = partial(run, located(scene), frames, measure, options)
    with Workers(workers, ray, len(rows)) as pool:
        results = {index: result for (index, _), result in pool.map(job, enumerate(rows))}
    outcomes = [results[index] for index in range(len(rows))]
    if all(isinstance(outcome, Failure) for outcome in outcomes):
        raise SceneError(f"every run failed, the first because {outcomes[0].reason}") from outcomes[0].error
    measured = [{"error": x.reason} if isinstance(x, Failure) else x for x in outcomes]
    columns = dict.fromkeys([*(name for values in measured for name in values if name != "error"), "error"])
    return [row | columns | values for row, values in zip(rows, measured)]


def run(
    scene: SceneSpec, frames: int | None, measure: Measure | None, options: dict[str, Any], task: tuple[int, Any]
) -> dict[str, Any]:
    values = dict(task[1])
    seed, arguments = values.pop("seed"), {**(options.get("arguments") or {}), **arguments_in(values)}
    options = options | {"seed": seed, "arguments": arguments} | camera_in(values)
    with Simulation(scene, **options) as simulation:
        attachment = simulation.attachment
        attachment.change(**settings_in(values, simulation.settings, attachment.style))
        series: dict[str, list[float]] = defaultdict(list)
        for frame in simulation.frames(frames or simulation.length):
            numbers = numbers_of(frame.visibility)
            if frame.restored_visibility:
                numbers |= numbers_of(frame.restored_visibility, "restored_")
            for name, number in {**numbers, **(measure(frame) if measure else {})}.items():
                if name in task[1]:
                    raise InputError(f"{name} names both a parameter and a measurement: rename the measurement")
                series[name].append(float(number))
        sheet = attachment.procedure.score_sheet() if attachment.procedure else {}
    means = {name: math.fsum(numbers) / len(numbers) for name, numbers in series.items()}
    return {name: value for name, value in sheet.items() if value is None or isinstance(value, Real)} | means
