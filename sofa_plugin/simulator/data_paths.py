"""Any of a scene's Data, by a path such as /Liver/FEM.youngModulus."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sofa_plugin.frames.labels import listed
from surreal_native import InputError


def is_data_path(name: str) -> bool:
    return name.startswith("/")


def set_data(root: Any, values: Mapping[str, Any]) -> None:
    """On the embedded host's handle of the root, before SOFA's init."""
    for path, value in values.items():
        data = find_data(root, path)
        if isinstance(value, tuple | list) and len(value) == 2 and np.size(data.value) == 1:
            raise InputError(f"{path} has one value, got the two {value!r}; a decimal needs a point, not a comma")
        try:
            data.value = value
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} cannot be {value!r}: {error}") from None


def find_data(root: Any, path: str) -> Any:
    owner_path, dot, name = path.rpartition(".")
    if not dot:
        raise InputError(f"a Data's path must end in its name, as in /Liver/FEM.youngModulus, got {path!r}")
    owner = root
    for part in filter(None, owner_path.split("/")):
        within = [*getattr(owner, "children", ()), *getattr(owner, "objects", ())]
        found = next((thing for thing in within if thing.getName() == part), None)
        if found is None:
            names = listed([thing.getName() for thing in within if "Surreal" not in thing.getName()], 30)
            raise InputError(f"{path}: {owner.getPathName() or '/'} has no {part!r}; it has {names or 'nothing'}")
        owner = found
    if (data := owner.findData(name)) is None:
        raise InputError(f"{path}: a {owner.getClassName()} has no Data named {name!r}")
    return data
