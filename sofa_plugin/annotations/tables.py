"""Class tables: CSV as spreadsheets save it, JSON, a preset's name, or SOURCE=CLASS,..."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from sofa_plugin.annotations.classes import PRESETS, Entries, Source, as_source, plain, spelled
from sofa_plugin.spelling import pairs
from surreal_native import InputError

MAX_BYTES = 2**20
COLUMNS = {
    "value": "value|gr[ae]y|intensity",
    "id": "id|index|number",
    "target": "target|to",
    "colour": "colou?r|rgb|hex",
    "red": "r|red",
    "green": "g|green",
    "blue": "b|blue",
    "name": "name|label|title|source|category|from",
    "class": "class",
}


def is_inline(text: str) -> bool:
    return "=" in text and not (len(text) < 256 and Path(text).expanduser().is_file())


def read_table(text: str) -> Entries:
    path = Path(text).expanduser()
    if text.lower() in PRESETS:
        return PRESETS[text.lower()]
    if is_inline(text):
        return entries_of("--classes", ([as_source(source), name] for source, name in pairs(text)))
    if not path.is_file():
        raise InputError(
            f"there is no class table {path}: name a CSV or JSON file, {', '.join(PRESETS)}, or 1=iris,..."
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large for a class table, which has at most {MAX_BYTES:,} bytes")
    try:
        content = path.read_text("utf-8-sig")
        rows = json_rows(json.loads(content)) if path.suffix.lower() == ".json" else csv_rows(content)
        return entries_of(str(path), list(rows))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8, or as JSON") from None
    except (json.JSONDecodeError, csv.Error, RecursionError, TypeError) as error:
        raise InputError(f"{path} is not a class table that can be read: {error}") from None


def entries_of(where: str, rows: Iterable[Sequence[Source]]) -> Entries:
    """A row is values and colours, and then a class; or a name, and then its class."""
    entries: Entries = {}
    for row in rows:
        pixels, names = [x for x in row if not isinstance(x, str)], [plain(x) for x in row if isinstance(x, str)]
        if not names or len(names) > 2 or len(row) < 2:
            shown = ", ".join(map(spelled, row))
            raise InputError(f"{where}: the row {shown!r} needs a value or a colour, and a class; name the columns")
        if any(max(pixel) > 255 for pixel in pixels if isinstance(pixel, tuple)):
            raise InputError(f"{where}: the colour of {names[0]} has a part above 255")
        for source, name in [*((pixel, names[0]) for pixel in pixels), *pairwise(names)]:
            if entries.setdefault(source, name) != name:
                raise InputError(f"{where} gives {spelled(source)} to both {entries[source]} and {name}")
    if not entries:
        raise InputError(f"{where} names no class")
    return entries


def column_of(heading: str) -> str | None:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    if words[-1:] in (["color"], ["colour"]) or {"rgb", "hex"} & set(words):
        return "colour"
    return next((kind for kind, pattern in COLUMNS.items() if any(re.fullmatch(pattern, w) for w in words)), None)


def named_row(cells: Iterable[tuple[str, Any]]) -> list[Source]:
    """From headings and their cells. Other columns, such as notes, are left out."""
    found: dict[str | None, Source] = {}
    for heading, cell in cells:
        kind, source = column_of(heading), as_source("" if cell is None else str(cell))
        if kind in ("name", "class", "target") and not isinstance(source, str):  # as in a column "label" of numbers
            kind = "id" if isinstance(source, int) else "colour"
        if kind == "colour" and re.fullmatch("[0-9a-f]{6}", plain(str(cell))):
            source = as_source(f"#{plain(str(cell))}")
        elif kind == "colour" and isinstance(source, str):
            continue  # a word, for the reader
        if source != "":
            found.setdefault(kind, source)
    if {"red", "green", "blue"} <= found.keys():
        found["colour"] = as_source("{red} {green} {blue}".format(**{str(k): v for k, v in found.items()}))
    if "id" in found:  # beside a value, it only counts the rows
        found.setdefault("value", found["id"])
    for kind in ("value", "colour"):
        if isinstance(found.get(kind), str):
            raise TypeError(f"{found[kind]!r} is no {kind}; write 3, #ff8000 or 255 128 0")
    names = [found[kind] for kind in ("name", "class", "target") if kind in found]
    return [*(found[kind] for kind in ("value", "colour") if kind in found), *names[:1], *names[1:][-1:]]


def bare_row(cells: Iterable[str]) -> list[Source]:
    """Without headings, three numbers are a colour, and four are a value and a colour."""
    sources = [as_source(cell) for cell in cells if cell.strip()]
    numbers = [source for source in sources if isinstance(source, int)]
    if len(numbers) not in (3, 4):
        return sources
    return [*numbers[:-3], (numbers[-3], numbers[-2], numbers[-1]), *(x for x in sources if not isinstance(x, int))]


def csv_rows(content: str) -> Iterator[list[Source]]:
    def split(delimiter: str) -> list[list[str]]:
        rows = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=True)
        return [row for row in rows if sum(bool(cell.strip()) for cell in row) > 1]  # less is a title or a remark

    rows = max(map(split, ";\t,"), key=len)
    # Above the first row with a value or a colour, the header is the row that names the most kinds of column.
    start = next((i for i, row in enumerate(rows) if any(not isinstance(as_source(cell), str) for cell in row)), None)
    header = max(
        rows[: 1 if start is None else start], key=lambda row: len({*map(column_of, row)} - {None}), default=[]
    )
    if len({*map(column_of, header)} - {None}) < 2:
        yield from map(bare_row, rows[start:])
        return
    for row in rows[rows.index(header) + 1 :]:
        if row != header:
            yield named_row(zip(header, row))


def json_rows(table: Any) -> Iterator[list[Source]]:
    """{"1": "iris"}, {"iris": 1}, {"iris": [255, 0, 0]}, {"tool": [5, 6]}, names by value, or records."""
    for wrapper in ("classes", "categories", "labels"):
        if isinstance(table, dict) and isinstance(table.get(wrapper), list | dict):
            table = table[wrapper]
    if not isinstance(table, dict | list):
        raise TypeError("it is neither a list nor an object")
    rows = list(table.items() if isinstance(table, dict) else enumerate(table))
    coloured = not any(isinstance(x, int) or (isinstance(x, list) and len(x) != 3) for _, x in rows)
    for key, value in rows:
        if isinstance(value, list) and not (coloured and isinstance(value[0], int)):
            yield from ([as_source(str(one)), as_source(str(key))] for one in value)
        elif not isinstance(value, dict):
            yield [as_source(str(key)), as_source(str(value))]
        else:
            yield named_row([*value.items(), *([("name", key)] if isinstance(key, str) else [])])
