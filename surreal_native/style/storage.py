"""The `.style` file: one safetensors file, described in docs/formats.md."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from surreal_native.backend.classes import WHOLE
from surreal_native.errors import InputError
from surreal_native.files import replacing
from surreal_native.style.codecs import CODECS
from surreal_native.style.covariances import Exact, Factored
from surreal_native.style.statistics import LevelStatistics, StyleStatistics

VERSION = 1
METADATA_KEY = "surreal_style"
BUNDLED = Path(__file__).parent / "bundled"


def save(style: StyleStatistics, path: str | PathLike[str]) -> None:
    tensors: dict[str, NDArray[Any]] = {}
    for index, name in enumerate([*style.classes, WHOLE]):
        tensors[f"{index}.pixels"] = style.pixels[name].astype(np.int64)
        for level, own in enumerate(style.statistics[name], 1):
            for part, values in {"means": own.means, **vars(own.covariances)}.items():
                tensors[f"{index}.{level}.{part}"] = np.ascontiguousarray(values, np.float32)
    metadata = {
        "version": VERSION,
        "codec": style.codec,
        "codec_sha256": CODECS[style.codec].sha256,
        "rank": style.rank,
        "classes": style.classes,
        "images": style.images,
        "groups": dict(style.groups),
        "credit": style.credit,
        "errors": dict(style.errors),
    }
    with replacing(Path(path).expanduser()) as partial:
        partial.write_bytes(safetensors.numpy.save(tensors, {METADATA_KEY: json.dumps(metadata)}))


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.style"))}


def load(style: str | PathLike[str]) -> StyleStatistics:
    path = bundled()[style] if isinstance(style, str) and style in bundled() else Path(style).expanduser()
    if not path.is_file():
        raise InputError(f"there is no style {str(style)!r}: name a .style file, or one of: {', '.join(bundled())}")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {})[METADATA_KEY])
            check_compatible(path, metadata)
            return assemble(metadata, {name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except InputError:
        raise
    except (safetensors.SafetensorError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a SurReal style, or is damaged ({type(error).__name__}: {error})") from None


def check_compatible(path: Path, metadata: dict[str, Any]) -> None:
    if metadata["version"] != VERSION:
        raise InputError(f"{path} has format version {metadata['version']!r} and this is {VERSION}: upgrade SurReal")
    if metadata["codec"] not in CODECS or metadata["codec_sha256"] != CODECS[metadata["codec"]].sha256:
        raise InputError(f"{path} was fitted with {metadata['codec']!r} weights that this SurReal lacks: fit it again")


def assemble(metadata: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> StyleStatistics:
    classes, images = tuple(map(str, metadata["classes"])), tuple(map(str, metadata["images"]))
    groups = {group: tuple(members) for group, members in metadata["groups"].items()}
    if not all(members and set(members) <= set(images) for members in groups.values()):
        raise ValueError("a group names an image that is not there")

    def tensor(name: str, *shape: int) -> NDArray[Any]:
        if tensors[name].shape != shape or not np.isfinite(tensors[name]).all():
            raise ValueError(f"tensor {name} is not a finite array of shape {shape}")
        return tensors[name]

    def level_statistics(prefix: str, channels: int) -> LevelStatistics:
        means = tensor(f"{prefix}.means", len(images), channels)
        if metadata["rank"] is None:
            return LevelStatistics(means, Exact(tensor(f"{prefix}.covariances", len(images), channels, channels)))
        rank = channels if metadata["rank"] == "adaptive" else metadata["rank"]
        z = tensor(f"{prefix}.z", len(images), rank)
        y, x = tensor(f"{prefix}.y", channels, rank), tensor(f"{prefix}.x", channels, rank)
        return LevelStatistics(means, Factored(z, y, x))

    codec = CODECS[metadata["codec"]]
    pixels, statistics = {}, {}
    for index, name in enumerate([*classes, WHOLE]):
        pixels[name] = tensor(f"{index}.pixels", len(images))
        if pixels[name].min() < 0 or not pixels[name].any():
            raise ValueError(f"class {name} has no pixels")
        statistics[name] = [level_statistics(f"{index}.{level}", width) for level, width in enumerate(codec.widths, 1)]
    errors = {name: float(error) for name, error in metadata.get("errors", {}).items()}
    credit = str(metadata["credit"])
    return StyleStatistics(codec.name, metadata["rank"], classes, images, groups, credit, pixels, statistics, errors)
