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
from surreal_native.style.clinic import AffineMap, Clinic
from surreal_native.style.codecs import CODECS
from surreal_native.style.covariances import Exact, Factored
from surreal_native.style.statistics import LevelStatistics, StyleStatistics

VERSIONS = (1, 2)  # the second adds a clinic, and is written only for a style that has one
METADATA_KEY = "surreal_style"
BUNDLED = Path(__file__).parent / "bundled"
STYLES = {path.stem: path for path in sorted(BUNDLED.glob("*.style"))}
AUTO = "auto"  # the cataract style, as a default that nobody has asked for


class Incompatible(Exception):
    """A file that is whole, but not for this SurReal."""


def save(style: StyleStatistics, path: str | PathLike[str]) -> None:
    tensors: dict[str, NDArray[Any]] = {}
    for index, name in enumerate([*style.classes, WHOLE]):
        tensors[f"{index}.pixels"] = style.pixels[name].astype(np.int64)
        for level, own in enumerate(style.statistics[name], 1):
            for part, values in {"means": own.means, **vars(own.covariances)}.items():
                tensors[f"{index}.{level}.{part}"] = np.ascontiguousarray(values, np.float32)
    metadata = {
        "version": 2 if style.clinic else 1,
        "codec": style.codec,
        "codec_sha256": CODECS[style.codec].sha256,
        "rank": style.rank,
        "classes": style.classes,
        "images": style.images,
        "groups": dict(style.groups),
        "credit": style.credit,
        "errors": dict(style.errors),
    }
    if style.clinic:
        metadata["clinic"] = style.clinic.to_json()
        for name, by_depth in style.clinic.maps.items():
            for depth, levels in enumerate(by_depth, 1):
                for level, fixed in enumerate(levels, 1):
                    for part, values in fixed._asdict().items():
                        key = f"{style.classes.index(name)}.{level}.depth{depth}.{part}"
                        tensors[key] = np.ascontiguousarray(values, np.float32)
    with replacing(Path(path).expanduser()) as partial:
        partial.write_bytes(safetensors.numpy.save(tensors, {METADATA_KEY: json.dumps(metadata)}))


def is_bundled(style: object) -> bool:
    return isinstance(style, str) and (style in STYLES or style == AUTO)


def load(style: str | PathLike[str]) -> StyleStatistics:
    path = STYLES["cataract" if style == AUTO else str(style)] if is_bundled(style) else Path(style).expanduser()
    if not path.is_file():
        raise InputError(f"there is no style {str(style)!r}: name a .style file, or one of: {', '.join(STYLES)}")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {})[METADATA_KEY])
            check_compatible(path, metadata)
            return assemble(metadata, {name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except Incompatible as error:
        raise InputError(str(error)) from None
    except (safetensors.SafetensorError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a SurReal style, or is damaged ({type(error).__name__}: {error})") from None


def check_compatible(path: Path, metadata: dict[str, Any]) -> None:
    if metadata["version"] not in VERSIONS:
        raise Incompatible(
            f"{path} has format version {metadata['version']!r}, and this reads 1 and 2: upgrade SurReal"
        )
    if metadata["codec"] not in CODECS or metadata["codec_sha256"] != CODECS[metadata["codec"]].sha256:
        raise Incompatible(
            f"{path} was fitted with {metadata['codec']!r} weights that this SurReal lacks: fit it again"
        )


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

    def fixed_maps(index: int, depth: int) -> list[AffineMap]:
        prefixes = {f"{index}.{level}.depth{depth}": width for level, width in enumerate(codec.widths[:depth], 1)}
        return [AffineMap(tensor(f"{x}.gain", n, n), tensor(f"{x}.offset", n)) for x, n in prefixes.items()]

    codec = CODECS[metadata["codec"]]
    clinic = None
    if metadata["version"] == 2:
        mapped = {index: name for index, name in enumerate(classes) if f"{index}.1.depth1.gain" in tensors}
        depths = range(1, len(codec.widths) + 1)
        maps = {name: [fixed_maps(index, depth) for depth in depths] for index, name in mapped.items()}
        clinic = Clinic(**metadata["clinic"], maps=maps)
    pixels, statistics = {}, {}
    for index, name in enumerate([*classes, WHOLE]):
        pixels[name] = tensor(f"{index}.pixels", len(images))
        if pixels[name].min() < 0 or not pixels[name].any():
            raise ValueError(f"class {name} has no pixels")
        statistics[name] = [level_statistics(f"{index}.{level}", width) for level, width in enumerate(codec.widths, 1)]
    errors = {name: float(error) for name, error in metadata.get("errors", {}).items()}
    credit = str(metadata["credit"])
    return StyleStatistics(
        codec.name, metadata["rank"], classes, images, groups, credit, pixels, statistics, errors, clinic
    )
