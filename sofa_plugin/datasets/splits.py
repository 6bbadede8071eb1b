"""Which split a patient belongs to. Its seed alone decides, so data sets with the same shares can be joined."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate

USUAL = ("train", "val", "test")
SHUFFLED = (0, 8, 9, 4, 2, 6, 1, 7, 3, 5)  # so that the first three patients fill the three usual splits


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
