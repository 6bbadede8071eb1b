"""From the values in a label map to the classes of a style."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from surreal_native.backend.arrays import LabelMap
from surreal_native.errors import InputError

type ClassMap = NDArray[np.int32]  # each pixel's class, or -1

WHOLE = "*"  # the whole image, which a style keeps like one more class
MAX_CLASSES = 255


def as_classes(classes: Mapping[int, str]) -> dict[int, str]:
    if not isinstance(classes, Mapping):
        raise InputError(f"classes must map label values to class names, as in {{1: 'iris'}}, got {classes!r}")
    for value, name in classes.items():
        if not (isinstance(value, Integral) and -(2**63) <= int(value) < 2**63 and isinstance(name, str) and name):
            raise InputError(
                f"classes must map label values to class names, as in {{1: 'iris'}}, got {value!r}: {name!r}"
            )
    return {int(value): name for value, name in classes.items()}


class ClassTable(NamedTuple):
    """Label values in rising order, and the position of each one's class in a list of names."""

    values: NDArray[np.int64]
    classes: NDArray[np.int32]

    @classmethod
    def of(cls, classes: Mapping[int, str], names: Sequence[str]) -> Self:
        """Values whose class is not among `names` are left out."""
        positions = {name: index for index, name in enumerate(names)}
        values = sorted(value for value, name in classes.items() if name in positions)
        return cls(np.array(values, np.int64), np.array([positions[classes[value]] for value in values], np.int32))

    def lookup(self, labels: LabelMap) -> ClassMap:
        if not self.values.size:
            return np.full(labels.shape, -1, np.int32)
        if labels.dtype in (np.uint8, np.uint16) and labels.size > 2**17:  # several times faster
            return self.lookup(np.arange(2**16)).take(labels)
        index = np.searchsorted(self.values, labels).clip(max=self.values.size - 1)
        return np.where(self.values[index] == labels, self.classes[index], np.int32(-1))
