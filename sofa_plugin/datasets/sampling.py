"""Runs one patient's operation, and labels the frames that the plan asks for."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from sofa_plugin.config import RunOptions
from sofa_plugin.config.settings import styles_in
from sofa_plugin.datasets import plan
from sofa_plugin.datasets.digests import scene_digest, sources_digest
from sofa_plugin.datasets.randomization import Range, draw_appearance
from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.datasets.sample import Sample, make_sample
from sofa_plugin.datasets.table import Table
from sofa_plugin.errors import SceneError
from sofa_plugin.experiments.parameters import arguments_in, camera_in, settings_in
from sofa_plugin.simulator.capture import node_paths
from sofa_plugin.simulator.movements import is_relative
from sofa_plugin.simulator.simulation import Simulation
from surreal_native import InputError, RandomBlend
from surreal_native.style.model import as_style

SECONDS = 6  # of a scene without a script
TRIED = 12  # of a list of choices


@dataclass(frozen=True)
class Probe:
    """What the first patient tells about all."""

    table: Table
    durations: Mapping[plan.Phase, float]
    alike: bool  # whether two episodes may well have the very same scene
    sample: Sample
    sources: Mapping[str, str]  # what, beside the recipe, decides the frames; and the style's credit


def open_simulation(recipe: Recipe, seed: int, drawn: Mapping[str, Any]) -> Simulation:
    options = {name: getattr(recipe, name) for name in RunOptions.names()}
    options |= {"flow": "flow" in recipe.save, "arguments": {**recipe.arguments, **arguments_in(drawn)}}
    options |= {"poses": "poses" in recipe.save} | camera_in(drawn)
    settings = {**recipe.settings, "smoothing": 0, "record": False, "restore": "restored" in recipe.save}
    return Simulation(recipe.scene, seed=seed, **options, **settings)


def without(appearance: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The names are those of settings, or of their parts, as in light.warmth."""
    return {
        name: {part: x for part, x in own.items() if f"{name}.{part}" not in names} if isinstance(own, dict) else own
        for name, own in appearance.items()
        if name not in names
    }


class Sampler:
    """Close it when it is done. Without a `table`, it takes the recipe's."""

    def __init__(self, recipe: Recipe, seed: int, table: Table | None = None) -> None:
        self._recipe, self._seed = recipe, seed
        self._drawn = recipe.draw(seed)
        self._simulation = simulation = open_simulation(recipe, seed, self._drawn)
        try:
            if not simulation.settings.scope and any(name.partition(".")[0] == "scope" for name in recipe.vary):
                raise InputError("to vary the scope, the data set needs one: add --scope laparoscope")
            self._randomized = not simulation.seeded if recipe.randomize is None else recipe.randomize
            simulation.attachment.maker.look.seed = seed  # the frames' own seeds are for their grain
            self._appearance = draw_appearance(seed, simulation.settings) if self._randomized else {}
            if recipe.camera is not None and recipe.randomize is None and not is_relative(recipe.camera):
                self._appearance.pop("viewpoint", None)  # the user has said where the camera is
            simulation.attachment.change(**self._appearance)
            self._base, self._number = simulation.settings, 0
            self._starts = {self._phase: 0}  # the frame at which each phase began
            self.table = table or self._choose_table()
            simulation.layers = self.table.layers(simulation.labels)
        except BaseException:
            simulation.close()
            raise

    def close(self) -> None:
        self._simulation.close()

    @property
    def durations(self) -> dict[plan.Phase, float]:
        procedure = self._simulation.attachment.procedure
        scripted: dict[plan.Phase, float] = dict(procedure.durations.items()) if procedure else {}
        if scripted and (duration := self._recipe.duration):
            starts = accumulate(scripted.values(), initial=0)
            begun = [
                (x, start) for x, start in zip(scripted, starts) if not start or duration - start > 1 / self._recipe.fps
            ]
            return {phase: min(scripted[phase], duration - start) for phase, start in begun}
        # Another episode would show the same again, so the one goes on for as long as it takes.
        alone = not (self._simulation.seeded or self._randomized or self._drawn or self._recipe.patients)
        needed = (self._recipe.count * plan.gap(self._recipe) + 1) / self._recipe.fps
        return scripted or {None: self._recipe.duration or (max(SECONDS, needed) if alone else SECONDS)}

    def probe(self) -> Probe:
        """It also tries each choice, and both ends of each range, so that a mistake shows before the work."""
        recipe, simulation = self._recipe, self._simulation
        for index in range(min(max(map(len, recipe.vary.values()), default=0), TRIED)):
            values = {name: own[min(index, len(own) - 1)] for name, own in recipe.vary.items()}
            self._vary(values, 0)
            if any(index < len(recipe.vary[name]) for name in self._drawn):
                open_simulation(recipe, self._seed, values).close()
        styles = [as_style(x) for x in styles_in(recipe.settings.get("style", simulation.attachment.style))]
        least = min(plan.gap(recipe), 1 if simulation.flow else math.inf) / recipe.fps
        if simulation.dt > least * 1.001:
            raise InputError(
                f"the scene steps by {simulation.dt:g} s, so frames {least:g} s apart would repeat: "
                f"take a smaller --dt, or a {'lower --fps' if simulation.flow else 'larger --every'}"
            )
        sources = {
            "scene_digest": scene_digest(recipe, self._seed),
            "sources_digest": sources_digest(recipe),
            "style_digest": " ".join(style.digest for style in styles),
            "style_credit": " ".join(dict.fromkeys(style.credit for style in styles if style.credit)),
        }
        ranges = any(isinstance(recipe.vary[name], Range) for name in self._drawn)
        alike = not (simulation.seeded or "viewpoint" in self._appearance or ranges)
        return Probe(self.table, self.durations, alike, self._sample(""), sources)

    def samples(self, episode: plan.Episode) -> Iterator[Sample]:
        """A phase begins where the scene says so. Steps between the frames are not drawn."""
        recipe, offset = self._recipe, np.random.default_rng([self._seed, 8]).random()
        left, durations = dict(episode.frames), self.durations
        end = sum(plan.usable(seconds, recipe.fps) + 3 for seconds in durations.values())
        for phase, seconds in durations.items():
            frames, count = plan.usable(seconds, recipe.fps), left.pop(phase, 0)
            if count > max(frames // plan.gap(recipe), 1):
                raise InputError(f"this patient's {phase} is too short for {count} frames: take more --patients")
            while count and phase not in self._starts:
                if self._number > end:
                    raise SceneError(f"the script has not reached the phase {phase} in its time")
                self._step()
            for moment in plan.moments(count, frames, offset):
                while self._number < self._starts[phase] + moment:
                    self._step()
                yield self._sample(episode.split)
        if left:
            raise InputError(f"this patient has no phase {next(iter(left))}: choose --phases that all have")

    @property
    def _phase(self) -> plan.Phase:
        procedure = self._simulation.attachment.procedure
        return procedure.phase if procedure and procedure.duration else None

    def _step(self) -> None:
        self._simulation.step()
        self._number += 1
        self._starts.setdefault(self._phase, self._number)

    def _choose_table(self) -> Table:
        recipe, labels = self._recipe, self._simulation.labels
        if recipe.annotations is None and recipe.scene != "cataract":
            return Table.of_labels(labels, self._base)
        table = Table.load(recipe.annotations or "cataract")
        table.require_matches(labels, node_paths(self._simulation.root), self._base.groups)
        if not self._simulation.arguments.keys() & {"phase", "last", "scripted"}:  # which leave phases out
            table.require_phases([phase for phase in self.durations if phase])
        return table

    def _vary(self, values: Mapping[str, Any], number: int) -> None:
        attachment = self._simulation.attachment
        changes = settings_in(values, self._base, attachment.style)
        settings = self._base.updated(**changes, seed=(self._seed << 24) + number)
        at_random = settings.weights is None and "weights" not in changes
        attachment.use(settings.updated(weights=RandomBlend()) if at_random else settings)
        attachment.maker.forget()

    def _sample(self, split: str) -> Sample:
        simulation, number = self._simulation, self._number
        values = self._recipe.draw(self._seed, number)
        self._vary(values, number)
        frame, following = simulation.draw(), None
        if simulation.flow:
            self._step()
            following = simulation.draw()
        varied = {name: self._recipe.shown(name, value) for name, value in (self._drawn | values).items()}
        origin = {"split": split, "seed": self._seed, "frame": number, "varied": varied}
        origin |= {"randomized": without(self._appearance, varied)} if self._appearance else {}
        return make_sample(origin, frame, following, simulation.labels, self.table, self._recipe.streams)
