"""Frames for PyTorch: from recordings, from data sets, or simulated on demand.

An item is a dictionary: "image" is float32 (3, H, W) from 0 to 1, "mask" is int64 (H, W), and "phase" is a name.
"""

import itertools
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from sofa_plugin.datasets.plan import Episode, capacity, deal, wanted_phases
from sofa_plugin.datasets.reader import DataSet
from sofa_plugin.datasets.recipe import Recipe
from sofa_plugin.datasets.sampling import Sampler
from sofa_plugin.datasets.table import Table
from sofa_plugin.experiments.workers import VISIBLE, cores, gpus, limit_threads
from sofa_plugin.recording.reader import Recording
from surreal_native import UnavailableError

try:
    import torch
    from torch.utils.data import Dataset, IterableDataset, get_worker_info
except ImportError:
    raise UnavailableError("this needs PyTorch: pip install torch, or install SurReal's extra [torch]") from None

type Item = dict[str, Any]
type Transform = Callable[[Item], Any]
type Folder = str | PathLike[str]


def as_item(values: Mapping[str, Any], transform: Transform | None) -> Any:
    """What `DataLoader` can stack: images with their channels first, and what each frame has one of."""
    item: Item = {"phase": values["phase"] or "", "time": values["time"]}
    for name, value in values.items():
        if isinstance(value, np.ndarray) and value.ndim == 3:
            planes = torch.from_numpy(np.ascontiguousarray(value.transpose(2, 0, 1)))
            item[name] = planes / 255 if value.dtype == np.uint8 else planes
        elif isinstance(value, np.ndarray):
            item[name] = torch.from_numpy(value.astype(np.int64 if value.dtype.kind == "u" else value.dtype))
        elif name in ("seed", "frame"):
            item[name] = value
    return transform(item) if transform else item


class RecordedFrames(Dataset[Any]):
    """The frames of recordings, one after another. "mask" is there if they have labels.

    Args:
        folders: those of one or more recordings.
        streams: more images for each item, such as raw or depth.
        annotations: a table or a preset for the masks; they hold the label ids otherwise.

    Example:
        >>> import sofa_plugin
        >>> from sofa_plugin.learning.data import RecordedFrames
        >>> made = sofa_plugin.record("organ", "out/organ", frames=2, size=(64, 48), save=["labels"])
        >>> RecordedFrames("out/organ")[1]["image"].shape
        torch.Size([3, 48, 64])
    """

    def __init__(
        self,
        folders: Folder | Sequence[Folder],
        streams: Collection[str] = (),
        annotations: Folder | None = None,
        transform: Transform | None = None,
    ) -> None:
        self.recordings = [Recording(x) for x in ([folders] if isinstance(folders, str | PathLike) else folders)]
        self.table = None if annotations is None else Table.load(annotations)
        self._streams, self._transform = [streams] if isinstance(streams, str) else streams, transform
        self._starts = np.cumsum([0, *(recording.count("stylized") for recording in self.recordings)])
        self._labelled = bool(self.table) or any("labels" in x.streams for x in self.recordings)
        for recording in self.recordings:
            if self.table:
                self.table.require_matches(recording.labels, ())

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, index: int) -> Any:
        index = range(len(self))[index]
        which = int(np.searchsorted(self._starts, index, "right")) - 1
        recording = self.recordings[which]
        frame = recording[index - self._starts[which]]
        values: Item = {"image": frame.stylized, "phase": frame.phase, "time": frame.time, "frame": frame.index}
        values |= {stream: recording.image(stream, frame.index) for stream in self._streams}
        if self.table:
            values["mask"] = self.table.annotate(frame.labels, {}, recording.labels, frame.phase)[0]
            values["phase"] = self.table.phases.get(values["phase"], values["phase"])
        elif self._labelled:
            values["mask"] = frame.labels
        return as_item(values, self._transform)


class DataSetFrames(Dataset[Any]):
    """What `surreal dataset` wrote. The arguments are those of `DataSet`.

    Example:
        >>> import sofa_plugin
        >>> made = sofa_plugin.make_dataset("out/organs", scene="organ", count=1, size=(64, 48), duration=0.2)
        >>> from sofa_plugin.learning.data import DataSetFrames
        >>> DataSetFrames("out/organs", "train")[0]["mask"].dtype
        torch.int64
    """

    def __init__(
        self,
        folder: Folder,
        split: str | None = None,
        streams: Collection[str] | None = ("image", "mask"),
        transform: Transform | None = None,
    ) -> None:
        self.frames, self._transform = DataSet(folder, split, streams), transform

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: int) -> Any:
        return as_item(self.frames[index], self._transform)


class SimulatedFrames(IterableDataset[Any]):
    """Frames without end, one patient after another, from a recipe's `seed` on. Its count and splits play no part.

    No two of a DataLoader's workers, or of the processes of distributed training, get the same patient.

    Args:
        recipe: a Recipe or a TOML file. `entries` change it, or make one. With `patients`, it ends after so many.

    Example:
        >>> from sofa_plugin.learning.data import SimulatedFrames
        >>> next(iter(SimulatedFrames(scene="organ", size=(64, 48))))["image"].shape
        torch.Size([3, 48, 64])
    """

    def __init__(self, recipe: Recipe | Folder | None = None, transform: Transform | None = None, **entries: Any):
        self.recipe, self._transform = Recipe.of(recipe, entries), transform
        grouped = torch.distributed.is_available() and torch.distributed.is_initialized()
        self._rank, self._ranks = (
            (torch.distributed.get_rank(), torch.distributed.get_world_size()) if grouped else (0, 1)
        )
        # A rank's workers keep to its GPU; a lone process's take all in turn. Counting so leaves CUDA fit for a fork.
        self._gpus = gpus(torch.cuda.device_count())
        if self._gpus and self._ranks > 1:
            local = torch.cuda.current_device() if torch.cuda.is_initialized() else os.environ.get("LOCAL_RANK")
            self._gpus = [self._gpus[int(self._rank if local is None else local) % len(self._gpus)]]

    def __iter__(self) -> Iterator[Any]:
        recipe, worker = self.recipe, get_worker_info()
        own, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        if worker:
            limit_threads(max(cores() // (workers * self._ranks), 1))
            if self._gpus:
                os.environ[VISIBLE] = self._gpus[own % len(self._gpus)]
        first, step = self._rank * workers + own, self._ranks * workers
        for index in itertools.islice(itertools.count(), first, recipe.patients, step):
            with Sampler(recipe, recipe.seed + index) as sampler:
                durations = sampler.durations
                frames = deal(capacity(recipe, durations), wanted_phases(recipe, durations), index)
                for sample in sampler.samples(Episode(recipe.seed + index, "", frames)):
                    yield as_item(sample.record | sample.images, self._transform)
