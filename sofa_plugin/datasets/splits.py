"""Which split a patient belongs to. Its seed alone decides, so data sets with the same shares can be joined."""

import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Any

from surreal_native import InputError
from surreal_native.backend.arrays import as_number

SPLIT = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)
USUAL = ("train", "val", "test")
SHUFFLED = (0, 8, 9, 4, 2, 6, 1, 7, 3, 5)  # so that the first three patients fill the three usual splits


def as_splits(what: str, splits: Any) -> dict[str, float]:
    if not isinstance(splits, Mapping):
        raise InputError(f"{what} must map names to shares, got {splits!r}")
    for name in splits:
        if not SPLIT.fullmatch(str(name)):
            raise InputError(f"a split's name must be a plain word, as it names folders, got {name!r}")
    shares = {name: as_number(f"the split {name}", share, 0, 1e9) for name, share in splits.items()}
    if not any(shares.values()):
        raise InputError(f"at least one split must have a share above 0, got {splits!r}")
    return {name: share for name, share in shares.items() if share}


def in_order(shares: Mapping[str, float]) -> list[str]:
    """However the user listed them."""
    return sorted(shares, key=lambda name: (USUAL.index(name) if name in USUAL else len(USUAL), name))


def split_of(seed: int, shares: Mapping[str, float]) -> str:
    """By the seed's digits in reverse, as a fraction: any ten seeds in a row fall into ten different tenths."""
    digits = "".join(str(SHUFFLED[int(digit)]) for digit in reversed(str(seed)))
    names = in_order(shares)
    ends = list(accumulate(Fraction(str(shares[name])) for name in names))
    place = Fraction(f"0.{digits}") * ends[-1]
    return next(name for name, end in zip(names, ends) if place < end)
