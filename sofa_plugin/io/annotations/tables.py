"""Class tables: CSV as spreadsheets save it, JSON, CVAT's and LabelMe's lists, a preset, or SOURCE=CLASS,..."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from sofa_plugin.config.text import pairs
from sofa_plugin.io.annotations.classes import PRESETS, Entries, Source, as_source, format_source, is_background, plain
from surreal_native import InputError

type Tables = str | PathLike[str] | Mapping[Any, str] | Sequence[Tables]

MAX_BYTES = 2**20
COLUMNS = {  # a heading is of the first kind that has one of its words
    "note": "notes?|comments?|remarks?|description|count|pixels|area|frequency|percent(age)?|of",
    "value": "value|gr[ae]y|intensity|pixel",
    "id": "id|index|idx|number|code",
    "target": "target|to",
    "red": "r|red",
    "green": "g|green",
    "blue": "b|blue",
    "colour": "colou?r",
    "name": "name|label|title|source|category|from|structure|tissue",
    "class": "class",
}
NUMBERED_LINE = re.compile(r"(\d{1,9})(?: *[:=] *| +)([^\W\d][^,;:\t]*)")  # 1 iris, or 1: iris
LABEL_MAP_LINE = re.compile(r"([^:]+):\s*(\d+\s*,\s*\d+\s*,\s*\d+)?\s*:[^:]*:[^:]*")  # name:r,g,b:parts:actions


class AmbiguousTable(ValueError):
    """Says what can be read in two ways, and what to change."""


def as_tables(classes: Tables) -> list[str]:
    """Each as it is written on the command line."""
    if isinstance(classes, Mapping):
        return [",".join(f"{format_source(source)}={name}" for source, name in classes.items())] if classes else []
    if isinstance(classes, str | PathLike):
        return [str(classes)]
    return [text for table in classes for text in as_tables(table)]


def is_inline(text: str) -> bool:
    return "=" in text and not (len(text) < 256 and Path(text).expanduser().is_file())


def read_table(text: str) -> Entries:
    path = Path(text).expanduser()
    if text.lower() in PRESETS:
        return PRESETS[text.lower()]
    if is_inline(text):
        return entries_of("--classes", ([as_source(source), name] for source, name in pairs(text)))
    if not path.is_file():
        advice = f"name a CSV or JSON file, {', '.join(PRESETS)}, or 1=iris,..."
        raise InputError(f"there is no class table {path}: {advice}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large for a class table, which has at most {MAX_BYTES:,} bytes")
    try:
        content = path.read_text("utf-8-sig")
        rows = json_rows(json.loads(content)) if path.suffix.lower() == ".json" else text_rows(content)
        return entries_of(str(path), list(rows))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8, or as JSON") from None
    except AmbiguousTable as error:
        raise InputError(f"{path} is ambiguous: {error}") from None
    except (json.JSONDecodeError, csv.Error, RecursionError, TypeError) as error:
        raise InputError(f"{path} is not a class table that can be read: {error}") from None


def entries_of(where: str, rows: Iterable[Sequence[Source]]) -> Entries:
    """A row is values and colours, and then a class; or a name, and then its class."""
    entries: Entries = {}
    for row in rows:
        pixels, names = [x for x in row if not isinstance(x, str)], [plain(x) for x in row if isinstance(x, str)]
        if not names or len(names) > 2 or len(row) < 2:
            shown = ", ".join(map(format_source, row))
            raise InputError(f"{where}: the row {shown!r} needs a value or a colour, and a class; name the columns")
        if any(max(pixel) > 255 for pixel in pixels if isinstance(pixel, tuple)):
            raise InputError(f"{where}: the colour of {names[0]} has a part above 255")
        for source, name in [*((pixel, names[0]) for pixel in pixels), *pairwise(names)]:
            if entries.setdefault(source, name) != name:
                raise InputError(f"{where} gives {format_source(source)} to both {entries[source]} and {name}")
    if not entries:
        raise InputError(f"{where} names no class")
    return entries


def column_of(heading: str) -> str | None:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    if {"rgb", "bgr", "hex"} & set(words) or re.search("colou?r( code)?$", " ".join(words)):
        return "colour"
    return next((kind for kind, pattern in COLUMNS.items() if any(re.fullmatch(pattern, w) for w in words)), None)


def read_cell(heading: str, cell: Any) -> tuple[str | None, Source]:
    """The kind of its column, and what it holds."""
    text = plain("" if cell is None else str(cell))
    kind, source = column_of(heading), as_source(text)
    if kind in ("name", "class", "target") and not isinstance(source, str):  # as in a column "label" of numbers
        return "id" if isinstance(source, int) else "colour", source
    if kind != "colour":
        return kind, source
    source = as_source(f"#{text}") if re.fullmatch("[0-9a-f]{6}", text) else source
    if isinstance(source, tuple) and "bgr" in heading.lower():
        return kind, (source[2], source[1], source[0])
    return "note" if isinstance(source, str) else kind, source  # a word is for the reader


def agreed(kind: str, columns: Mapping[str, Source]) -> Source:
    """What the columns of one kind say. Of names, the one with the plain heading counts; numbers have to agree."""
    for heading, source in columns.items():
        if kind in ("name", "class", "target") and plain(heading) == kind:
            return source
    if len(set(columns.values())) > 1:
        heading = "value" if kind == "id" else kind
        raise AmbiguousTable(
            f"the columns {' and '.join(map(repr, columns))} could each be the {heading}, and differ"
            f" ({', '.join(map(format_source, columns.values()))}): keep one, under the heading {heading!r}"
        )
    return next(iter(columns.values()))


def named_row(cells: Iterable[tuple[str, Any]]) -> list[Source]:
    """From headings and their cells. Other columns, such as notes, are left out."""
    columns: dict[str | None, dict[str, Source]] = defaultdict(dict)
    for heading, cell in cells:
        kind, source = read_cell(heading, cell)
        if source != "":
            columns[kind][f"{heading} " if heading in columns[kind] else heading] = source  # a heading may repeat
    notes, unknown = columns.pop("note", {}), columns.pop(None, {})
    if "value" in columns:
        columns.pop("id", None)  # beside a value, it only counts the rows
    elif "id" in columns:
        columns["id"] |= {heading: x for heading, x in unknown.items() if heading and isinstance(x, int)}
    if not columns.keys() & {"value", "id", "colour", "red"}:
        columns["id"] = {heading: x for heading, x in unknown.items() if heading and not isinstance(x, str)}
    if not columns.keys() & {"name", "class", "target"}:
        for rest in (unknown, notes):
            columns["name"] = columns["name"] or {heading: x for heading, x in rest.items() if isinstance(x, str)}
    found = {str(kind): agreed(str(kind), sources) for kind, sources in columns.items() if sources}
    if {"red", "green", "blue"} <= found.keys():
        found["colour"] = as_source("{red} {green} {blue}".format(**found))
    if "id" in found:
        found["value"] = found["id"]
    for kind in ("value", "colour"):
        if isinstance(found.get(kind), str):
            raise TypeError(f"{found[kind]!r} is no {kind}; write 3, #ff8000 or 255 128 0")
    names = [found[kind] for kind in ("name", "class", "target") if kind in found]
    return [*(found[kind] for kind in ("value", "colour") if kind in found), *names[:1], *names[1:][-1:]]


def bare_row(cells: Iterable[str]) -> list[Source]:
    """Without headings, three numbers are a colour, and four are a value and a colour."""
    sources = [as_source(cell) for cell in cells if cell.strip()]
    numbers = [source for source in sources if isinstance(source, int)]
    names = [source for source in sources if isinstance(source, str)]
    if len(numbers) not in (0, 1, 3, 4) or 1 < len(names) < len(sources):
        row = ", ".join(map(format_source, sources))
        advice = "give the columns headings, such as value, colour, name, class and comment"
        raise AmbiguousTable(f"the row {row!r} has several {'names' if len(names) > 1 else 'numbers'}: {advice}")
    if len(numbers) < 3:
        return sources
    return [*numbers[:-3], (numbers[-3], numbers[-2], numbers[-1]), *(x for x in sources if not isinstance(x, int))]


def text_rows(content: str) -> Iterator[list[Source]]:
    lines = [line for line in map(str.strip, content.splitlines()) if line and not line.startswith("#")]
    if any(map(LABEL_MAP_LINE.fullmatch, lines)):
        return label_map_rows([label_of(line) for line in lines])
    if lines and all(numbered := [NUMBERED_LINE.fullmatch(line) for line in lines]):
        return ([int(match[1]), match[2]] for match in numbered if match)
    if lines and not re.search("[,;\t]", content):
        return list_rows(lines)
    return csv_rows(content)


def label_of(line: str) -> tuple[str, str | None]:
    if not (match := LABEL_MAP_LINE.fullmatch(line)):
        raise TypeError(f"the line {line!r} is not like iris:200,30,0::")
    return match[1], match[2]


def label_map_rows(labels: Sequence[tuple[str, str | None]]) -> Iterator[list[Source]]:
    """CVAT's labelmap.txt. Indexed masks count its lines from the background, but a grey must not pass for one."""
    colours = [as_source(colour or "") for _, colour in labels]
    greys_agree = all((n, n, n) not in colours or colours[n] == (n, n, n) for n in range(len(labels)))
    indexed = is_background(labels[0][0]) and greys_agree
    for value, ((name, _), colour) in enumerate(zip(labels, colours)):
        if colour:
            yield [colour, name]
        if indexed:
            yield [value, name]


def list_rows(names: Sequence[str]) -> Iterator[list[Source]]:
    """A name on each line, as in LabelMe's class_names.txt. Only a background shows where the values start."""
    names = [name for name in names if name != "__ignore__"]  # LabelMe's -1
    if names and not is_background(names[0]):
        raise AmbiguousTable(f"{names[0]!r} could be value 0 or 1: start with background, or write rows such as 1,iris")
    return ([value, name] for value, name in enumerate(names))


def csv_rows(content: str) -> Iterator[list[Source]]:
    def split(delimiter: str) -> list[list[str]]:
        rows = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=True)
        return [row for row in rows if sum(bool(cell.strip()) for cell in row) > 1]  # less is a title or a remark

    def kinds(row: list[str]) -> set[str | None]:
        return {*map(column_of, row)} - {None}

    rows = max(map(split, ";\t,"), key=len)
    # Above the first row with a value or a colour, the header is the row that names the most kinds of column.
    start = next((i for i, row in enumerate(rows) if any(not isinstance(as_source(cell), str) for cell in row)), None)
    header = max(rows[: 1 if start is None else start], key=lambda row: len(kinds(row)), default=[])
    if len(kinds(header)) < 2:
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
            yield named_row([*value.items(), *([("label", key)] if isinstance(key, str) else [])])
