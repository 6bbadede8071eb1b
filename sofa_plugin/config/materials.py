"""What a surface is made of: the bundled materials, and the setting that gives them to a scene's models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from sofa_plugin.config.schema import require_among, require_fields
from surreal_native import InputError, as_number
from surreal_native.vision.optics import amount, check_amounts


@dataclass(frozen=True)
class Material:
    """A procedural surface. It needs no texture coordinates, and stays fixed to its mesh as that deforms or is cut.

    Colours are red, green and blue from 0 to 1, as they look under white light. Amounts run from 0, for none, to 2.

    Attributes:
        name: also the class of the labels that have it, unless the setting `classes` gives another.
        colour: of most of it.
        patches: the colour of its blotches and streaks.
        blood: the colour of its vessels.
        vessels: how thick and dense they are.
        lobes: how much it is divided into rounded lobules, as fat is.
        fibres: how much it is drawn out in one direction, as muscle is.
        relief: the height of its bumps.
        wetness: the strength of its highlights.
        metal: from 0 to 1: how much it mirrors its surroundings, instead of having a colour.
        size: of its features, as a factor from 0.01 to 100 on what suits the size of its mesh.

    Example:
        >>> import sofa_plugin
        >>> kidney = sofa_plugin.Material.like("liver", name="kidney", colour=(0.55, 0.25, 0.27), vessels=1)
        >>> with sofa_plugin.Simulation("organ", (64, 48), materials={"/Organ": kidney}) as simulation:
        ...     simulation.labels[0].class_name
        'kidney'
    """

    name: str
    colour: Sequence[float] = (0.7, 0.4, 0.35)
    patches: Sequence[float] = (0.8, 0.6, 0.5)
    blood: Sequence[float] = (0.55, 0.08, 0.1)
    vessels: float = amount(2)
    lobes: float = amount(2)
    fibres: float = amount(2)
    relief: float = amount(2, 1)
    wetness: float = amount(2, 1)
    metal: float = amount(1)
    size: float = 1

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"a material's name must be a word, got {self.name!r}")
        check_amounts(self)
        as_number("size", self.size, 0.01, 100)
        for part in ("colour", "patches", "blood"):
            given = getattr(self, part)
            if not isinstance(given, list | tuple | np.ndarray) or len(given) != 3:
                raise InputError(f"{part} must be red, green and blue from 0 to 1, got {given!r}")
            object.__setattr__(self, part, tuple(as_number(part, value, 0, 1) for value in given))

    @classmethod
    def like(cls, bundled: str, /, **changes: Any) -> Self:
        """One of the bundled materials, with some of its attributes changed."""
        require_among("material", [bundled], MATERIALS)
        require_fields("attribute of a material", changes, cls)
        return replace(MATERIALS[bundled], **changes)  # type: ignore[return-value]

    def __str__(self) -> str:
        return self.name


MATERIALS = {
    material.name: material
    for material in (
        Material("liver", (0.37, 0.16, 0.16), (0.45, 0.27, 0.28), (0.3, 0.11, 0.14), 0.2, relief=0.6, size=0.8),
        Material("gallbladder", (0.56, 0.62, 0.58), (0.86, 0.76, 0.6), (0.6, 0.13, 0.15), 1.1, relief=0.6, size=1.6),
        Material("bowel", (0.9, 0.56, 0.5), (0.94, 0.7, 0.6), (0.72, 0.2, 0.22), 0.65, relief=0.7),
        Material("fat", (1, 0.8, 0.42), (0.97, 0.64, 0.42), (0.75, 0.22, 0.14), 0.4, 1, relief=0.8),
        Material("muscle", (0.55, 0.13, 0.12), (0.76, 0.42, 0.37), (0.35, 0.04, 0.06), 0.3, fibres=1.5),
        Material(
            "peritoneum",
            (0.8, 0.48, 0.45),
            (0.9, 0.72, 0.6),
            (0.62, 0.17, 0.2),
            0.9,
            fibres=0.3,
            relief=0.5,
            wetness=0.3,
        ),
        Material("steel", (0.72, 0.72, 0.74), (0.62, 0.6, 0.6), relief=0.1, metal=1),
        Material("plastic", (0.13, 0.13, 0.14), (0.19, 0.18, 0.18), relief=0.05, wetness=0.5, metal=0.25),
    )
}
CAVITY = "/Cavity"  # the node of what a laparoscope adds behind a scene
IN_THE_CAVITY = {
    f"{CAVITY}/Wall": Material.like("peritoneum", size=0.3),
    f"{CAVITY}/Fat": Material.like("fat", size=0.85),
    f"{CAVITY}/Bowel": Material.like("bowel", size=0.5),
}


def material_of(given: str | Material) -> Material:
    return MATERIALS[given] if isinstance(given, str) else given


def as_material(given: Any) -> str | Material:
    """A mapping has a material's attributes, and perhaps the bundled one that it is `like`."""
    if isinstance(given, str | Path):
        given = read_material(str(given))
    if isinstance(given, Mapping):
        own = {name: value for name, value in given.items() if name != "like"}
        require_fields("attribute of a material", own, Material)
        return Material.like(given["like"], **own) if "like" in given else Material(own.pop("name", None), **own)
    if not isinstance(given, Material):
        require_among("material", [given], MATERIALS)
    return given


def as_materials(name: str, given: Any) -> dict[str, str | Material]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(pattern, str) and pattern for pattern in given):
        raise InputError(f"{name} must map paths to materials, as in {{'/Liver': 'liver'}}, got {given!r}")
    return {pattern: as_material(material) for pattern, material in given.items()}


def read_material(given: str) -> Any:
    """The name of a bundled material stays as it is, and a TOML file is read."""
    if not given.lower().endswith(".toml"):
        return given
    try:
        return as_material(msgspec.toml.decode(Path(given).expanduser().read_text("utf-8-sig")))
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(f"{given} is no material: {error}") from None
