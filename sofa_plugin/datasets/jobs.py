"""What a worker does for a data set, on this machine or on a cluster."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from sofa_plugin.config.streams import IN_DATASETS
from sofa_plugin.datasets import yolo
from sofa_plugin.datasets.digests import scene_digest
from sofa_plugin.datasets.layout import MANIFEST, Layout
from sofa_plugin.datasets.plan import Episode
from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.datasets.sample import Sample
from sofa_plugin.datasets.sampling import Probe, Sampler
from sofa_plugin.datasets.table import Table
from sofa_plugin.io.background import Background
from sofa_plugin.io.json import plain
from sofa_plugin.io.streams import encode_stream
from surreal_native import InputError, replacing


def probe(recipe: Recipe) -> Probe:
    with Sampler(recipe, recipe.seed) as sampler:
        return sampler.probe()


@dataclass(frozen=True)
class Writer:
    """Called with an episode, it writes that episode's files."""

    recipe: Recipe
    table: Table
    layout: Layout

    def __call__(self, episode: Episode) -> None:
        if not (self.layout.folder / MANIFEST).is_file():
            raise InputError(f"this worker does not see {self.layout.folder}: all machines must share that folder")
        scene = {"scene_digest": scene_digest(self.recipe, episode.seed)}
        with (
            Sampler(self.recipe, episode.seed, self.table) as sampler,
            replacing(self.layout.episode(episode.seed)) as hidden,
            hidden.open("w") as records,
            closing(Background()) as encoder,
        ):
            for sample in sampler.samples(episode):
                records.write(json.dumps(sample.record | scene, default=plain) + "\n")
                encoder.submit(partial(self._save, sample))

    def files(self, sample: Sample) -> Iterator[tuple[str, bytes]]:
        for stream, image in sample.images.items():
            yield stream, encode_stream(IN_DATASETS[stream], image, self.layout.jpeg)
        if "yolo" in self.recipe.export:
            yield "yolo", yolo.label_file(sample, list(self.table.classes)).encode()

    def _save(self, sample: Sample) -> None:
        for stream, content in self.files(sample):
            path = self.layout.image(stream, sample.record)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as hidden:
                hidden.write_bytes(content)
