"""Which class each value, colour or name in someone's annotations stands for."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from sofa_plugin.config.text import items

type Colour = tuple[int, int, int]
type Source = int | Colour | str
type Entries = dict[Source, str]

IGNORE = "ignore"
VOC_VOID = (224, 224, 192)  # the colour of 255, with which Pascal VOC outlines objects
NO_CLASS = {"", IGNORE, "ignored", "background", "void", "unlabeled", "unlabelled"}

# The 36 values of CaDISv2. It has no class for the sclera, which its cornea is the nearest to.
CADIS_NAMES = items("""
    pupil, surgical tape, hand, eye retractors, iris, skin, cornea, hydrodissection cannula, viscoelastic cannula,
    capsulorhexis cystotome, rycroft cannula, bonn forceps, primary knife, phacoemulsifier handpiece, lens injector,
    i/a handpiece, secondary knife, micromanipulator, i/a handpiece handle, capsulorhexis forceps,
    rycroft cannula handle, phacoemulsifier handpiece handle, capsulorhexis cystotome handle,
    secondary knife handle, lens injector handle, suture needle, needle holder, charleux cannula,
    primary knife handle, vitrectomy handpiece, mendez ring, marker, hydrodissection cannula handle,
    troutman forceps, cotton, iris hooks
""")
CADIS_TISSUES = {"surgical tape": "skin", "hand": IGNORE, "eye retractors": "speculum", "cornea": "sclera"}
# Cataract-1K's cornea is a disc under the pupil, so what is left of it is the iris. It has no skin and no sclera.
CATARACT_1K_TISSUES = {"cornea": "iris", "cornea1": "iris", "pupil1": "pupil", "lens": "pupil"}
CATARACT_1K_INSTRUMENTS = items("""
    slit knife, incision knife, gauge, spatula, capsulorhexis cystotome, capsulorhexis forceps, katena forceps,
    phacoemulsification tip, irrigation-aspiration, lens injector
""")
PRESETS: dict[str, Entries] = {
    "cadis": dict([*enumerate(CADIS_NAMES), *CADIS_TISSUES.items(), *((n, "instrument") for n in CADIS_NAMES[7:])]),
    "cataract-1k": dict([*CATARACT_1K_TISSUES.items(), *((name, "instrument") for name in CATARACT_1K_INSTRUMENTS)]),
}


def plain(name: str) -> str:
    """So that letter case, spacing and the way accents are stored make no difference."""
    return " ".join(unicodedata.normalize("NFC", name).lower().split())


def as_known(names: Iterable[str]) -> dict[str, str]:
    """From the plain form of these names to the names themselves. Of two that are alike, the later counts."""
    return {plain(name): name for name in names}


def is_background(name: str) -> bool:
    return plain(name).strip("_") in NO_CLASS


def as_source(text: str) -> Source:
    """3 is a value; #ff8000, (255, 128, 0) and 255 128 0 are colours; the rest are names."""
    text = plain(text)
    if re.fullmatch(r"[+-]?\d{1,9}([.,]0+)?", text):
        return int(re.split("[.,]", text)[0])
    if re.fullmatch("#[0-9a-f]{6}", text):
        red, green, blue = bytes.fromhex(text[1:])
        return red, green, blue
    if match := re.fullmatch(r"(?:rgb)?[(\[]? ?(\d+)[ ,;]+(\d+)[ ,;]+(\d+) ?[)\]]?", text):
        return int(match[1]), int(match[2]), int(match[3])
    return text


def format_source(source: Source) -> str:
    return "#{:02x}{:02x}{:02x}".format(*source) if isinstance(source, tuple) else str(source)


class Classes:
    """A value or a colour has a name, and a name is its own class unless a table gives it another.

    A later table replaces an earlier one's entries, and renames its classes.

    Attributes:
        entries: of all tables.
        met: the names whose entries have applied.
    """

    def __init__(self, tables: Iterable[Mapping[Source, str]]) -> None:
        self._tables = [{source: plain(name) for source, name in table.items()} for table in tables]
        self.entries = {source: name for table in self._tables for source, name in table.items()}
        self.met: set[Source] = set()

    def of_name(self, name: str) -> str:
        """A shape may be named by a value, too."""
        source = as_source(name)
        if isinstance(source, str) or source not in self.entries:
            return self._renamed(plain(name), 0)
        return self._of(source)

    def _of(self, source: Source) -> str:
        last = max(index for index, table in enumerate(self._tables) if source in table)
        return self._renamed(self.entries[source], last)

    def _renamed(self, name: str, first: int) -> str:
        names = [name]
        for table in self._tables[first:]:
            self.met.update(table.keys() & names)
            names += [table[earlier] for earlier in names if earlier in table][:1]
        return IGNORE if is_background(names[-1]) else names[-1]

    def of_pixel(self, pixel: int | Colour) -> str | None:
        """A grey is both a value and a colour. Without an entry, black and void are ignored, and the rest are None."""
        same: list[Source] = [pixel]
        if isinstance(pixel, int):
            same.append((pixel, pixel, pixel))
        elif len(set(pixel)) == 1:
            same.insert(0, pixel[0])
        if known := [self._of(source) for source in same if source in self.entries]:
            return known[0]
        return IGNORE if 0 in same or pixel == VOC_VOID else None

    @property
    def in_masks(self) -> list[str]:
        """The classes that values and colours have."""
        return [self._of(source) for source in self.entries if not isinstance(source, str)]
